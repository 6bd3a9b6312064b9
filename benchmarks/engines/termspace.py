"""termspace, through its public API."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import termspace as ts
from benchmarks.engines import Engine

WEIGHTINGS = {"BM25": "bm25", "default": ts.Smart("lnc.ltc", slope=0.75)}


class Adapter(Engine):
    label = distribution = "termspace"

    def __init__(
        self, folder: Path, weighting: Any = "bm25", threads: int = 1, stemmer: str | None = None
    ) -> None:
        super().__init__(folder)
        self.weighting, self.threads, self.stemmer = weighting, threads, stemmer

    def build(self, texts: Iterable[str], threads: int = 1) -> None:
        self.index = ts.Index(texts, analyzer=ts.Analyzer(stemmer=self.stemmer), threads=threads)

    def save(self) -> None:
        self.index.save(self.folder / "index")

    def open(self) -> None:
        self.index = ts.Index.open(self.folder / "index")

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        return self.index.search_batch(queries, k, weighting=self.weighting, threads=self.threads)

    def search(self, query: str, k: int) -> Any:
        return self.index.search(query, k, weighting=self.weighting)

    def ids(self, batch: Any) -> list[list[int]]:
        return [hits.ids.tolist() for hits in batch]
