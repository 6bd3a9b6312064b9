"""The public face: `Index`, whose methods each call the package that does the work."""

from termspace.index.index import Index
from termspace.search.hits import Batch, Hit, Hits

__all__ = ["Batch", "Hit", "Hits", "Index"]
