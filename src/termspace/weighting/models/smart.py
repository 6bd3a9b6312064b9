"""The SMART family of TF-IDF weightings."""

import math
import re
from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.checks import check_number
from termspace._base.lazy import lazy
from termspace.weighting._sums import logarithms
from termspace.weighting.model import Factors, Weighting
from termspace.weighting.terms import Statistic, Terms, divide

Log = Callable[[Floats], Floats]

TERM_FREQUENCY: dict[str, Callable[[Terms, Log], Floats]] = {
    "n": lambda t, log: t.tf,
    "l": lambda t, log: 1.0 + log(t.tf),
    "a": lambda t, log: 0.5 + 0.5 * t.tf / t.max_tf,
    "b": lambda t, log: np.ones_like(t.tf),
    "L": lambda t, log: (1.0 + log(t.tf)) / (1.0 + log(t.length / t.distinct)),
    "d": lambda t, log: 1.0 + log(1.0 + log(t.tf)),
}
DOCUMENT_FREQUENCY: dict[str, Callable[[Terms, Log], Floats]] = {
    "n": lambda t, log: np.ones_like(t.tf),
    "t": lambda t, log: log(t.collection.documents / t.df),
    "p": lambda t, log: log(np.maximum(1.0, (t.collection.documents - t.df) / t.df)),
}
PIVOTED_STATISTIC: dict[str, Statistic] = {"u": "distinct", "b": "size"}
DEFAULT_SLOPE = 0.2  # of u and b

_SCHEME = re.compile(r"[nlabLd][ntp][ncub]\.[nlabLd][ntp][ncub]")
_OTHER_DIALECTS = {
    "Salton and Buckley's": ("btn", "bna", "xfp", "ntp", "xc", "nc"),
    "gensim's": ("ntlabLd", "nnlabLd", "xnfp", "nntp", "xncub", "nncub"),
}


class Letters(NamedTuple):
    """One side's weights before normalisation. Equal ones share the documents' norms."""

    tf: str
    df: str
    base: float

    def log(self, values: Floats) -> Floats:
        natural = logarithms(values)
        return natural if self.base == math.e else natural / math.log(self.base)

    def local(self, terms: Terms) -> Floats:
        return TERM_FREQUENCY[self.tf](terms, self.log)

    def idf(self, terms: Terms) -> Floats:
        return DOCUMENT_FREQUENCY[self.df](terms, self.log)

    def weights(self, terms: Terms) -> Floats:
        return self.local(terms) if self.df == "n" else self.local(terms) * self.idf(terms)


class Smart(Weighting):
    """A scheme `ddd.qqq`: term frequency, document frequency and norm, for documents and queries.

    The letters are those of Manning, Raghavan and Schuetze, Introduction to Information Retrieval,
    section 6.4. A pivoted divisor (Singhal, Buckley and Mitra, 1996) is
    `(1 - slope) * pivot + slope * old`, where the pivot is by default the mean of `old`.
    """

    scheme: str
    _: KW_ONLY
    slope: float | None = None
    pivot: float | None = None
    log_base: float = math.e

    def __post_init__(self) -> None:
        if not isinstance(self.scheme, str):
            raise TypeError(f"a scheme is a string such as 'lnc.ltc', not {self.scheme!r}")
        if not _SCHEME.fullmatch(self.scheme):
            raise ValueError(_explain_scheme(self.scheme))
        vars(self)["log_base"] = check_number("log_base", self.log_base, 1, above=True)
        always_pivoted = self.scheme[2] in "ub" or self.scheme[6] in "ub"
        if self.slope is not None:
            vars(self)["slope"] = check_number("slope", self.slope, 0, 1)
            if not always_pivoted and self.scheme[2] != "c":
                raise ValueError(f"a slope needs the norm c, u or b, and {self.scheme} has none")
        if self.pivot is not None:
            vars(self)["pivot"] = check_number("pivot", self.pivot, 0, above=True)
            if self.slope is None and not always_pivoted:
                raise ValueError("a pivot needs a slope, or the norm u or b")

    @lazy
    def document_letters(self) -> Letters:
        return Letters(self.scheme[0], self.scheme[1], self.log_base)

    @lazy
    def query_letters(self) -> Letters:
        return Letters(self.scheme[4], self.scheme[5], self.log_base)

    def query_weights(self, terms: Terms) -> Floats:
        return self._weigh(terms, self.query_letters, self.scheme[6], None)

    def document_weights(self, terms: Terms) -> Floats:
        return self._weigh(terms, self.document_letters, self.scheme[2], self.slope)

    def query_factors(self, terms: Terms) -> Factors:
        return self._factors(terms, self.query_letters, self.scheme[6], None)

    def document_factors(self, terms: Terms) -> Factors:
        return self._factors(terms, self.document_letters, self.scheme[2], self.slope)

    def _factors(self, terms: Terms, letters: Letters, norm: str, slope: float | None) -> Factors:
        divisors = 1.0 if norm == "n" else self._divisors(terms, letters, norm, slope)
        return Factors(letters.local(terms), letters.idf(terms), divisors)

    def _weigh(self, terms: Terms, letters: Letters, norm: str, slope: float | None) -> Floats:
        if norm == "n":
            return letters.weights(terms)
        if norm == "c" and slope is None and letters.tf != "L":
            return terms.normalised(letters.weights)
        return divide(letters.weights(terms), self._divisors(terms, letters, norm, slope))

    def _divisors(self, terms: Terms, letters: Letters, norm: str, slope: float | None) -> Floats:
        if norm == "c" and letters.tf == "L" and slope is None:
            # L is l over one figure for each vector, and the norms of l are much quicker to find.
            mean_tf = terms.length / terms.distinct
            return terms.norm(letters._replace(tf="l").weights) / (1.0 + letters.log(mean_tf))
        if norm == "c":
            old = terms.norm(letters.weights)
            if slope is None:
                return old
            pivot = self.pivot or terms.collection.mean_norm(letters.weights)
        else:
            old = getattr(terms, PIVOTED_STATISTIC[norm])
            slope = DEFAULT_SLOPE if self.slope is None else self.slope
            pivot = self.pivot or terms.collection.mean(PIVOTED_STATISTIC[norm])
        return (1.0 - slope) * pivot + slope * old


def _explain_scheme(scheme: str) -> str:
    message = (
        f"{scheme!r} is not a SMART scheme: write ddd.qqq, as in 'lnc.ltc', each side being "
        "a term frequency (n, l, a, b, L, d), a document frequency (n, t, p) "
        "and a norm (n, c, u, b)"
    )
    sides = scheme.split(".")
    for dialect, letters in _OTHER_DIALECTS.items():
        tables = [dict(zip(letters[at], letters[at + 1], strict=True)) for at in (0, 2, 4)]
        if all(len(side) == 3 and all(map(dict.__contains__, tables, side)) for side in sides):
            ours = ["".join(map(dict.__getitem__, tables, side)) for side in sides]
            if ours != sides:
                return f"{message}. If it is in {dialect} letters, ours are '{ours[0]}.{ours[-1]}'"
    return message
