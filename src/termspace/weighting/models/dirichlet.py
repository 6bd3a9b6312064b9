"""Query likelihood with Dirichlet smoothing."""

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.checks import check_number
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

    def document_weights(self, terms: Terms) -> Floats:
        ratios = terms.tf * (terms.collection.tokens / self.mu) / terms.cf
        # log is twice as fast as log1p, and good to ten digits here, as no ratio is under 1 / mu.
        return np.log(1.0 + ratios) if self.mu <= 1e6 else np.log1p(ratios)

    def document_offsets(self, documents: Documents) -> Floats:
        return -np.log1p(documents.length / self.mu)
