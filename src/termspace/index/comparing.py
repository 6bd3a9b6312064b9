"""The methods of `Index` that compare documents with each other."""

from termspace.index.searching import Searching


class Comparing(Searching):
    pass
