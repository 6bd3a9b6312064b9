"""Counts to weights: one short file for each model."""

from termspace.weighting.bm25 import BM25
from termspace.weighting.dirichlet import Dirichlet
from termspace.weighting.dot_product import DotProduct
from termspace.weighting.model import Factors, Weighting
from termspace.weighting.names import DEFAULT, resolve
from termspace.weighting.pivoted import Pivoted
from termspace.weighting.sklearn_tfidf import SklearnTfidf
from termspace.weighting.smart import Smart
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
