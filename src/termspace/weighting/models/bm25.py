"""Okapi BM25 and its variants."""

from collections.abc import Callable

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.checks import check_number
from termspace.weighting.model import Factors, Weighting
from termspace.weighting.terms import Terms

IDF: dict[str, Callable[[float, Floats], Floats]] = {
    "lucene": lambda n, df: np.log((n + 1.0) / (df + 0.5)),
    "robertson": lambda n, df: np.log(np.maximum(1.0, (n - df + 0.5) / (df + 0.5))),
    "atire": lambda n, df: np.log(n / df),
    "bm25l": lambda n, df: np.log((n + 1.0) / (df + 0.5)),
    "bm25+": lambda n, df: np.log((n + 1.0) / df),
}
DEFAULT_DELTA = {"bm25l": 0.5, "bm25+": 1.0}


def length_factor(terms: Terms, slope: float) -> Floats:
    """1 - slope + slope * length / average length."""
    return (1.0 - slope) + (slope / terms.collection.average_length) * terms.length


class BM25(Weighting):
    """`qtf * idf * saturated tf`, where with B = 1 - b + b * length / average length, the last is

    lucene, robertson:  tf / (tf + k1 B)
    atire:              (k1 + 1) tf / (tf + k1 B)
    bm25+:              the same, plus delta
    bm25l:              (k1 + 1) (tf / B + delta) / (k1 + tf / B + delta)

    Only matched terms earn delta.
    """

    k1: float = 1.2
    b: float = 0.75
    variant: str = "lucene"
    delta: float | None = None

    def __post_init__(self) -> None:
        vars(self).update(k1=check_number("k1", self.k1, 0), b=check_number("b", self.b, 0, 1))
        if self.variant not in IDF:
            raise ValueError(f"variant must be one of {', '.join(IDF)}, not {self.variant!r}")
        if self.delta is not None:
            vars(self)["delta"] = check_number("delta", self.delta, 0)
            if self.variant not in DEFAULT_DELTA:
                raise ValueError(f"only the variants {' and '.join(DEFAULT_DELTA)} have a delta")

    def idf(self, terms: Terms) -> Floats:
        return IDF[self.variant](terms.collection.documents, terms.df)

    def query_weights(self, terms: Terms) -> Floats:
        return terms.tf * self.idf(terms)

    def document_weights(self, terms: Terms) -> Floats:
        factor = length_factor(terms, self.b)
        delta = DEFAULT_DELTA.get(self.variant, 0.0) if self.delta is None else self.delta
        if self.variant == "bm25l":
            shifted = terms.tf / factor + delta
            return (self.k1 + 1.0) * shifted / (self.k1 + shifted)
        saturated = terms.tf / (terms.tf + self.k1 * factor)
        if self.variant in ("lucene", "robertson"):
            return saturated
        return (self.k1 + 1.0) * saturated + delta

    def query_factors(self, terms: Terms) -> Factors:
        return Factors(terms.tf, self.idf(terms))

    def document_factors(self, terms: Terms) -> Factors:
        """The normaliser is tf + k1 B, the only place where length enters in most variants."""
        normaliser = terms.tf + self.k1 * length_factor(terms, self.b)
        return Factors(self.document_weights(terms) * normaliser, 1.0, normaliser)
