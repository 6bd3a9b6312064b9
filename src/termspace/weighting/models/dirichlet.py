"""Query likelihood with Dirichlet smoothing."""

from typing import Any

import numpy as np

from termspace._base.arrays import Array, Floats, Scores
from termspace._base.checks import check_number
from termspace.weighting._shapes import likelihood_weights
from termspace.weighting.shapes import BuiltIn
from termspace.weighting.terms import Documents, Statistics, Terms


class Dirichlet(BuiltIn):
    """`sum of qtf * ln(1 + tf / (mu p)) + |q| * ln(mu / (length + mu))`, p being cf / tokens.

    Nothing is clamped, so it ranks as the true likelihood does; scores can be negative.
    """

    mu: float = 1000.0

    def __post_init__(self) -> None:
        vars(self)["mu"] = check_number("mu", self.mu, 0, above=True)

    def document_shape(self, collection: Statistics) -> None:
        return None  # each term has a table of its own

    def compiled(self, collection: Statistics) -> dict[str, Any]:
        return {"scale": collection.tokens / self.mu, "is_slight": self.mu > 1e6}

    def document_weights(self, terms: Terms) -> Floats:
        return likelihood_weights(terms.tf, terms.cf, self.compiled(terms.collection))

    def document_offsets(self, documents: Documents) -> Floats:
        return self._offsets(documents.length)

    def _offsets(self, lengths: Array) -> Floats:
        return -np.log1p(lengths / self.mu)

    def offsets_of(self, lengths: Array) -> Scores:
        """For a whole segment, in which whole lengths repeat."""
        if lengths.dtype.kind == "f" or (longest := int(lengths.max())) > len(lengths):
            return self._offsets(lengths).astype(np.float32)
        return self._offsets(np.arange(longest + 1)).astype(np.float32)[lengths]
