"""Counts to weights: one short file for each model."""

from termspace.weighting.model import Factors, Weighting
from termspace.weighting.models.bm25 import BM25
from termspace.weighting.models.dirichlet import Dirichlet
from termspace.weighting.models.dot_product import DotProduct
from termspace.weighting.models.pivoted import Pivoted
from termspace.weighting.models.sklearn_tfidf import SklearnTfidf
from termspace.weighting.models.smart import Smart
from termspace.weighting.names import DEFAULT, resolve
from termspace.weighting.terms import Documents, Terms

__all__ = [
    "BM25",
    "DEFAULT",
    "Dirichlet",
    "Documents",
    "DotProduct",
    "Factors",
    "Pivoted",
    "SklearnTfidf",
    "Smart",
    "Terms",
    "Weighting",
    "resolve",
]
