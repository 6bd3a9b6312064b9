"""bm25s, with its numba backend."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import bm25s

from benchmarks.engines import K1, B, Engine


class Adapter(Engine):
    label = distribution = "bm25s"
    library = bm25s

    def build(self, texts: Iterable[str]) -> None:
        tokens = self.library.tokenize(list(texts), stopwords=None, show_progress=False)
        self.index = self.library.BM25(k1=K1, b=B, backend="numba")
        self.index.index(tokens, show_progress=False)

    def save(self) -> None:
        self.index.save(self.folder, show_progress=False)

    def open(self) -> Self:
        self.index = self.library.BM25.load(self.folder)
        return self

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        k = min(k, self.index.scores["num_docs"])  # it refuses a larger k
        tokens = [query.split() for query in queries]
        return self.index.retrieve(tokens, k=k, n_threads=1, show_progress=False)

    def ids(self, batch: Any) -> list[list[int]]:
        return [ids[scores > 0].tolist() for ids, scores in zip(*batch, strict=True)]
