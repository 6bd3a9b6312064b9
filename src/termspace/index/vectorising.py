"""The methods of `Index` that take and give vectors, and cluster them."""

from termspace.index.searching import Searching
from termspace.vectors import export
from termspace.weighting import Weighting


class Vectorising(Searching):
    def matrix(self, weighting: Weighting | str | None = None) -> export.Matrix:
        """The documents' weights as a SciPy CSR array, with its columns' terms and rows' ids."""
        state = self._state
        return export.matrix(state.collection, state.settings.model(weighting))
