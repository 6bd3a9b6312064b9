"""The pivoted formula that Fang, Tao and Zhai analyse."""

from termspace._base.checks import check_number
from termspace.weighting.models.bm25 import IDF, by_length
from termspace.weighting.shapes import BuiltIn, Shape, TfIdf
from termspace.weighting.terms import Statistics


class Pivoted(BuiltIn):
    """`(1 + ln(1 + ln tf)) / (1 - s + s * length / average length) * qtf * ln((N + 1) / df)`."""

    slope: float = 0.2

    def __post_init__(self) -> None:
        vars(self)["slope"] = check_number("slope", self.slope, 0, 1)

    def query_shape(self, collection: Statistics) -> Shape:
        return Shape(TfIdf(idf=IDF["bm25+"]))

    def document_shape(self, collection: Statistics) -> Shape:
        return by_length(TfIdf("d"), self.slope, collection)
