"""No weighting at all."""

from termspace.weighting.shapes import BuiltIn


class DotProduct(BuiltIn):
    """The weights as they were given: the model of `Index.from_vectors`."""
