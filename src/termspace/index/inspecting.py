"""The methods of `Index` that explain scores and give statistics."""

from termspace.index.searching import Searching


class Inspecting(Searching):
    pass
