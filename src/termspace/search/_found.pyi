from collections.abc import Iterator
from typing import Any, Self, TypeVar

from termspace._base.arrays import Array, Numbers, Scores
from termspace.scoring.scorer import Ranked

T = TypeVar("T")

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
    def each_hit(self, kind: type[T]) -> Iterator[T]: ...
    @classmethod
    def each_of(
        cls, searcher: Any, queries: list[Any], ranked: Ranked, scope: Any
    ) -> Iterator[Self]: ...
