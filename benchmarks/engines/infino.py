"""infino: positions, no stored text, and the threads that it chooses. It reads +, - and quotes."""

from collections.abc import Iterable, Sequence
from tempfile import TemporaryDirectory
from typing import Any, Self

import infino
import pyarrow as pa

from benchmarks.engines import Engine

CACHE_BYTES = 1 << 32


class Adapter(Engine):
    label = distribution = "infino"

    def build(self, texts: Iterable[str]) -> None:
        rows = pa.table({"text": pa.array(list(texts), pa.large_utf8())})
        spec = infino.IndexSpec().fts("text", stored=False, positions=True)
        self.table = infino.connect(str(self.folder)).create_table("texts", rows.schema, spec)
        self.table.append(rows)
        self.table.optimize()

    def save(self) -> None:
        self.table.gc(0)

    def open(self) -> Self:
        """Without a cache it would read its files again for each query."""
        self._cache = TemporaryDirectory(dir=self.folder.parent)
        connection = infino.connect(
            str(self.folder), cache_dir=self._cache.name, cache_budget_bytes=CACHE_BYTES
        )
        self.table = connection.open_table("texts")
        return self

    def search(self, query: str, k: int) -> Any:
        return self.table.bm25_search("text", query, k)

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        return [self.search(query, k) for query in queries]

    def count(self, query: str) -> int:
        return self.table.count("text", query)
