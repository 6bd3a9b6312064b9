"""The TF-IDF of scikit-learn's TfidfVectorizer."""

import numpy as np

from termspace._base.arrays import Floats
from termspace.weighting._sums import logarithms
from termspace.weighting.model import Factors, Weighting
from termspace.weighting.terms import Terms

_ORDERS = {"l1": 1, "l2": 2}


class SklearnTfidf(Weighting):
    """`tf * (ln((1 + N) / (1 + df)) + 1)`, normalised; queries and documents alike."""

    sublinear_tf: bool = False
    smooth_idf: bool = True
    use_idf: bool = True
    binary: bool = False
    norm: str | None = "l2"

    def __post_init__(self) -> None:
        for name in ("sublinear_tf", "smooth_idf", "use_idf", "binary"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise TypeError(f"{name} must be True or False, not {getattr(self, name)!r}")
            vars(self)[name] = bool(getattr(self, name))
        if self.norm is not None and self.norm not in _ORDERS:
            raise ValueError(f"norm must be 'l1', 'l2' or None, not {self.norm!r}")

    def local(self, terms: Terms) -> Floats:
        if self.binary:
            return np.ones_like(terms.tf)
        return 1.0 + logarithms(terms.tf) if self.sublinear_tf else terms.tf

    def idf(self, terms: Terms) -> Floats:
        extra = float(self.smooth_idf)
        return np.log((terms.collection.documents + extra) / (terms.df + extra)) + 1.0

    def unnormalised(self, terms: Terms) -> Floats:
        return self.local(terms) * self.idf(terms) if self.use_idf else self.local(terms)

    def document_weights(self, terms: Terms) -> Floats:
        if self.norm is None:
            return self.unnormalised(terms)
        return terms.normalised(self.unnormalised, _ORDERS[self.norm])

    def query_weights(self, terms: Terms) -> Floats:
        return self.document_weights(terms)

    def document_factors(self, terms: Terms) -> Factors:
        norms = 1.0 if self.norm is None else terms.norm(self.unnormalised, _ORDERS[self.norm])
        return Factors(self.local(terms), self.idf(terms) if self.use_idf else 1.0, norms)

    def query_factors(self, terms: Terms) -> Factors:
        return self.document_factors(terms)
