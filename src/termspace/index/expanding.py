"""The methods of `Index` that expand queries and give vectors."""

from termspace.index.searching import Searching


class Expanding(Searching):
    pass
