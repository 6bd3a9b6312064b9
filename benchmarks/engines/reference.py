"""termspace.reference: the same search in plain Python. It has no saved form."""

from collections.abc import Iterable, Sequence
from typing import Any

from benchmarks.engines import Engine
from termspace.reference import ReferenceIndex


class Adapter(Engine):
    label = "plain Python"
    distribution = "termspace"

    def build(self, texts: Iterable[str], threads: int = 1) -> None:
        self.index = ReferenceIndex(texts)

    def save(self) -> None:
        raise NotImplementedError("the reference index lives in memory only")

    open = save

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        return [self.index.search(query, k, weighting="bm25") for query in queries]

    def ids(self, batch: Any) -> list[list[int]]:
        return [[document for document, _ in hits] for hits in batch]
