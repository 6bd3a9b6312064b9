"""The SMART family of TF-IDF weightings."""

import math
import re
from dataclasses import KW_ONLY

from termspace._base.checks import check_number
from termspace._base.lazy import lazy
from termspace.weighting.shapes import BuiltIn, Idf, Shape, TfIdf
from termspace.weighting.terms import Statistic, Statistics

DOCUMENT_FREQUENCY = {"n": None, "t": Idf(), "p": Idf(odds=True)}
PIVOTED_STATISTIC: dict[str, Statistic] = {"u": "distinct", "b": "size"}
DEFAULT_SLOPE = 0.2  # of u and b

_SCHEME = re.compile(r"[nlabLd][ntp][ncub]\.[nlabLd][ntp][ncub]")
_OTHER_DIALECTS = {
    "Salton and Buckley's": ("btn", "bna", "xfp", "ntp", "xc", "nc"),
    "gensim's": ("ntlabLd", "nnlabLd", "xnfp", "nntp", "xncub", "nncub"),
}


class Smart(BuiltIn):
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
    def document_tfidf(self) -> TfIdf:
        return TfIdf(self.scheme[0], DOCUMENT_FREQUENCY[self.scheme[1]], self.log_base)

    @lazy
    def query_tfidf(self) -> TfIdf:
        return TfIdf(self.scheme[4], DOCUMENT_FREQUENCY[self.scheme[5]], self.log_base)

    def query_shape(self, collection: Statistics) -> Shape:
        return self._shape(self.query_tfidf, self.scheme[6], None, collection)

    def document_shape(self, collection: Statistics) -> Shape:
        return self._shape(self.document_tfidf, self.scheme[2], self.slope, collection)

    def _shape(self, tfidf: TfIdf, norm: str, slope: float | None, collection: Statistics) -> Shape:
        if norm == "n":
            return Shape(tfidf)
        if norm == "c":
            if slope is None:
                return Shape(tfidf, 2)
            pivot = self.pivot or collection.mean_norm(tfidf)
        else:
            slope = DEFAULT_SLOPE if self.slope is None else self.slope
            pivot = self.pivot or collection.mean(PIVOTED_STATISTIC[norm])
        return Shape(tfidf, PIVOTED_STATISTIC.get(norm, 2), (1.0 - slope) * pivot, slope)

    def _name(self) -> tuple[str, str]:
        return self.scheme, "scheme"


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
