"""The pivoted formula that Fang, Tao and Zhai analyse."""

from termspace._base.arrays import Floats
from termspace._base.checks import check_number
from termspace.weighting._sums import logarithms
from termspace.weighting.model import Factors, Weighting
from termspace.weighting.models.bm25 import IDF, length_factor
from termspace.weighting.terms import Terms


class Pivoted(Weighting):
    """`(1 + ln(1 + ln tf)) / (1 - s + s * length / average length) * qtf * ln((N + 1) / df)`."""

    slope: float = 0.2

    def __post_init__(self) -> None:
        vars(self)["slope"] = check_number("slope", self.slope, 0, 1)

    def local(self, terms: Terms) -> Floats:
        return 1.0 + logarithms(1.0 + logarithms(terms.tf))

    def idf(self, terms: Terms) -> Floats:
        return IDF["bm25+"](terms.collection.documents, terms.df)

    def query_weights(self, terms: Terms) -> Floats:
        return terms.tf * self.idf(terms)

    def document_weights(self, terms: Terms) -> Floats:
        return self.local(terms) / length_factor(terms, self.slope)

    def query_factors(self, terms: Terms) -> Factors:
        return Factors(terms.tf, self.idf(terms))

    def document_factors(self, terms: Terms) -> Factors:
        return Factors(self.local(terms), 1.0, length_factor(terms, self.slope))
