"""Okapi BM25 and its variants."""

from termspace._base.checks import check_number
from termspace.weighting.model import Factors
from termspace.weighting.shapes import BuiltIn, Idf, Saturation, Shape, TfIdf
from termspace.weighting.terms import Statistics, Terms

IDF = {
    "lucene": Idf(1.0, 0.5),  # ln((N + 1) / (df + 0.5))
    "robertson": Idf(0.5, 0.5, odds=True),  # ln((N - df + 0.5) / (df + 0.5)), or 0
    "atire": Idf(),  # ln(N / df)
    "bm25l": Idf(1.0, 0.5),
    "bm25+": Idf(1.0),  # ln((N + 1) / df)
}
DEFAULT_DELTA = {"bm25l": 0.5, "bm25+": 1.0}


def by_length(tfidf: TfIdf, slope: float, collection: Statistics) -> Shape:
    """Divided by 1 - slope + slope * length / average length."""
    return Shape(tfidf, "length", 1.0 - slope, slope / (collection.average_length or 1.0))


class BM25(BuiltIn):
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

    @property
    def _delta(self) -> float:
        return DEFAULT_DELTA.get(self.variant, 0.0) if self.delta is None else self.delta

    def query_shape(self, collection: Statistics) -> Shape:
        return Shape(TfIdf(idf=IDF[self.variant]))

    def document_shape(self, collection: Statistics) -> Shape:
        gain = 1.0 if self.variant in ("lucene", "robertson") else self.k1 + 1.0
        saturation = Saturation(self.k1, gain, self._delta, self.variant == "bm25l")
        return by_length(TfIdf(), self.b, collection)._replace(saturation=saturation)

    def document_factors(self, terms: Terms) -> Factors:
        """The normaliser is tf + k1 B, the only place where length enters in most variants."""
        relative = by_length(TfIdf(), self.b, terms.collection).divisors(terms)
        normaliser = terms.tf + self.k1 * relative
        return Factors(self.document_weights(terms) * normaliser, 1.0, normaliser)

    def _name(self) -> tuple[str, str]:
        names = {"lucene": "bm25", "robertson": "bm25-robertson", "atire": "bm25-atire"}
        return names.get(self.variant, self.variant), "variant"
