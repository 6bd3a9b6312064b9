"""The methods of `Index` that take and give vectors, and cluster them."""

from termspace.index.searching import Searching


class Vectorising(Searching):
    pass
