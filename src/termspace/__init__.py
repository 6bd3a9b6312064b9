"""Exact, fast TF-IDF, BM25 and vector space search.

Each name is imported on first use, so a program pays only for the features that it calls.
"""

from typing import TYPE_CHECKING

from termspace._base import lazy as _lazy
from termspace._base.version import __version__ as __version__

if TYPE_CHECKING:
    from termspace.analysis import Analyzer
    from termspace.errors import (
        AnalyzerMismatchError,
        ConflictError,
        CorruptIndexError,
        MissingExtraError,
        ReadError,
        TermspaceError,
        TooManyPairsError,
        UnknownIdError,
    )
    from termspace.expansion.synonyms import Synonyms
    from termspace.index import Index
    from termspace.integrations.joining import fuzzy_join
    from termspace.query.values import Bool, Fuzzy, Phrase, Prefix, parse
    from termspace.search.explanation import Explanation
    from termspace.search.fusion import fuse_ranks, fuse_scores
    from termspace.search.hits import Batch, Hit, Hits
    from termspace.search.searcher import Searcher
    from termspace.search.snippets import Snippet
    from termspace.search.statistics import (
        CollectionStatistics,
        DocumentStatistics,
        TermStatistics,
    )
    from termspace.similarity.clusters import Clusters
    from termspace.similarity.duplicates import Pairs
    from termspace.similarity.export import Matrix
    from termspace.similarity.joins import Matches
    from termspace.weighting import (
        BM25,
        Dirichlet,
        Documents,
        DotProduct,
        Factors,
        Pivoted,
        SklearnTfidf,
        Smart,
        Terms,
        Weighting,
    )

__all__ = [
    "BM25",
    "Analyzer",
    "AnalyzerMismatchError",
    "Batch",
    "Bool",
    "Clusters",
    "CollectionStatistics",
    "ConflictError",
    "CorruptIndexError",
    "Dirichlet",
    "DocumentStatistics",
    "Documents",
    "DotProduct",
    "Explanation",
    "Factors",
    "Fuzzy",
    "Hit",
    "Hits",
    "Index",
    "Matches",
    "Matrix",
    "MissingExtraError",
    "Pairs",
    "Phrase",
    "Pivoted",
    "Prefix",
    "ReadError",
    "Searcher",
    "SklearnTfidf",
    "Smart",
    "Snippet",
    "Synonyms",
    "TermStatistics",
    "Terms",
    "TermspaceError",
    "TooManyPairsError",
    "UnknownIdError",
    "Weighting",
    "fuse_ranks",
    "fuse_scores",
    "fuzzy_join",
    "parse",
]

_HOMES = {
    "analysis": ("Analyzer",),
    "errors": (
        "AnalyzerMismatchError",
        "ConflictError",
        "CorruptIndexError",
        "MissingExtraError",
        "ReadError",
        "TermspaceError",
        "TooManyPairsError",
        "UnknownIdError",
    ),
    "index": ("Index",),
    "integrations.joining": ("fuzzy_join",),
    "query.values": ("Bool", "Fuzzy", "Phrase", "Prefix", "parse"),
    "search.hits": ("Batch", "Hit", "Hits"),
    "search.searcher": ("Searcher",),
    "similarity.joins": ("Matches",),
    "search.explanation": ("Explanation",),
    "search.statistics": ("CollectionStatistics", "DocumentStatistics", "TermStatistics"),
    "search.snippets": ("Snippet",),
    "similarity.clusters": ("Clusters",),
    "similarity.duplicates": ("Pairs",),
    "similarity.export": ("Matrix",),
    "search.fusion": ("fuse_ranks", "fuse_scores"),
    "expansion.synonyms": ("Synonyms",),
    "weighting": (
        "BM25",
        "Dirichlet",
        "Documents",
        "DotProduct",
        "Factors",
        "Pivoted",
        "SklearnTfidf",
        "Smart",
        "Terms",
        "Weighting",
    ),
}

if not TYPE_CHECKING:  # or a misspelt name would pass a type check
    __getattr__ = _lazy.lazy_names(globals(), _HOMES)


def __dir__() -> list[str]:
    return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})
