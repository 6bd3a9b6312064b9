"""termspace, through its public API."""

from collections.abc import Iterable, Sequence
from inspect import signature
from pathlib import Path
from typing import Any, Self

import termspace as ts
from benchmarks.engines import Engine

# "tfidf" is spelt out, so that versions from before it had that name can be timed too.
WEIGHTINGS = {"BM25": "bm25", "tfidf": "lnc.ltc:slope=0.75"}

# The peers keep no positions. Nor do the versions of termspace that lack the option.
SETTINGS: dict[str, Any] = {"weighting": "bm25", "threads": 1}
if "positions" in signature(ts.Index).parameters:
    SETTINGS["positions"] = False


def new_index(texts: Iterable[str] = (), **options: Any) -> ts.Index:
    return ts.Index(texts, **SETTINGS | options)


class Adapter(Engine):
    label = distribution = "termspace"

    def __init__(self, folder: Path, threads: int = 1, **options: Any) -> None:
        """The options are those of `Index` for a build, or else of `Index.open`."""
        super().__init__(folder, threads)
        self.options = options

    def build(self, texts: Iterable[str]) -> None:
        self.index = new_index(texts, threads=self.threads, **self.options)

    def save(self) -> None:
        self.index.save(self.folder / "index")

    def open(self) -> Self:
        self.index = ts.Index.open(self.folder / "index", threads=self.threads, **self.options)
        return self

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        return [(hits.ids, hits.scores) for hits in self.index.search_batch(queries, k)]

    def search(self, query: str, k: int) -> Any:
        hits = self.index.search(query, k)
        return hits.ids, hits.scores
