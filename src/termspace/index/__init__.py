"""The public face: `Index`, whose methods each call the package that does the work."""

from termspace.index.hits import Batch, Hit, Hits
from termspace.index.index import Index

__all__ = ["Batch", "Hit", "Hits", "Index"]
