from collections.abc import Iterator
from typing import Any, Self

from termspace._base.arrays import Array, Numbers, Scores
from termspace.scoring.scorer import Ranked

class Found:
    searcher: Any
    numbers: Numbers
    ids: Array
    scores: Scores
    query: Any
    scope: Any
    def __init__(
        self, searcher: Any, numbers: Numbers, scores: Scores, query: Any, scope: Any = None
    ) -> None: ...
    @classmethod
    def each_of(
        cls, searcher: Any, queries: list[Any], ranked: Ranked, scope: Any
    ) -> Iterator[Self]: ...
