"""Exact, fast TF-IDF, BM25 and vector space search."""

from termspace.analysis import Analyzer
from termspace.errors import (
    AnalyzerMismatchError,
    ConflictError,
    CorruptIndexError,
    MissingExtraError,
    ReadError,
    TermspaceError,
    UnknownIdError,
)
from termspace.index import Batch, Hit, Hits, Index
from termspace.weighting import BM25, Dirichlet, Pivoted, SklearnTfidf, Smart, Weighting

__version__ = "0.1.0"

__all__ = [
    "BM25",
    "Analyzer",
    "AnalyzerMismatchError",
    "Batch",
    "ConflictError",
    "CorruptIndexError",
    "Dirichlet",
    "Hit",
    "Hits",
    "Index",
    "MissingExtraError",
    "Pivoted",
    "ReadError",
    "SklearnTfidf",
    "Smart",
    "TermspaceError",
    "UnknownIdError",
    "Weighting",
]
