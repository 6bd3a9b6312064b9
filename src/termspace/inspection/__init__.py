"""Looking inside an index: what a score is made of, and the statistics behind it."""

from termspace.inspection.explanation import Explanation, Side, TermScore
from termspace.inspection.statistics import (
    CollectionStatistics,
    DocumentStatistics,
    TermStatistics,
)

__all__ = [
    "CollectionStatistics",
    "DocumentStatistics",
    "Explanation",
    "Side",
    "TermScore",
    "TermStatistics",
]
