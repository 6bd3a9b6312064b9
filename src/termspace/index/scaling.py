"""The methods of `Index` that work beyond one index in memory."""

from termspace.index.searching import Searching


class Scaling(Searching):
    pass
