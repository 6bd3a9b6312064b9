"""No weighting at all."""

from termspace._base.arrays import Floats
from termspace.weighting.model import Weighting
from termspace.weighting.terms import Terms


class DotProduct(Weighting):
    """The weights as they were given: the model of `Index.from_vectors`."""

    def query_weights(self, terms: Terms) -> Floats:
        return terms.tf

    def document_weights(self, terms: Terms) -> Floats:
        return terms.tf
