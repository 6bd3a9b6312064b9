"""Results pages over shards. Each group of shards sends its leading hits and its counts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Array, Ints, Scores
from termspace.columns.facets import Facet, summed
from termspace.columns.gathered import Gathered
from termspace.search.fused import RemoteHits, placed_texts
from termspace.search.hits import Hits
from termspace.search.pages import Layout, merged_order
from termspace.search.searcher import Searcher
from termspace.segments.ids import Ids
from termspace.segments.rows import read_texts

# Calls a function with each group's searcher and some arguments, and gives the results in order.
Ask = Callable[..., list[Any]]


class Leading(NamedTuple):
    ids: Array
    scores: Scores
    columns: dict[str, Gathered]
    facets: dict[str, Facet]
    total: int | None  # if it came at no cost


class ShardedHits(RemoteHits):
    """Hits that ask the workers for a total, a column or texts, when those are read."""

    def __init__(
        self, ids: Array, scores: Scores, ask: Ask, query: Any, options: Mapping[str, Any]
    ) -> None:
        self.ids, self.scores, self._search = ids, scores, (ask, query, options)

    def with_ids(self, ids: Array, scores: Scores) -> Hits:
        return ShardedHits(ids, scores, *self._search)

    def _slice(self, span: slice) -> Hits:
        return self.with_ids(self.ids[span], self.scores[span])

    def _count(self) -> int:
        ask, query, options = self._search
        return sum(ask(_total, query, options))

    def gathered(self, name: str) -> Gathered:
        return Gathered.placed(len(self), self._search[0](_column_of, name, self.ids))

    def texts(self) -> list[Any]:
        return placed_texts(len(self), self._search[0](_texts_of, self.ids))


def pages(
    ask: Ask, queries: list[Any], k: int, layout: Layout, options: Mapping[str, Any]
) -> Iterable[Hits]:
    each = ask(_leading, queries, k and k + layout.offset, layout._replace(offset=0), options)
    for query, groups in zip(queries, zip(*each, strict=True), strict=True):
        ids, scores = (np.concatenate([group[at] for group in groups]) for at in (0, 1))
        rows = merged_order(layout, [group.columns for group in groups], scores, k)
        hits = ShardedHits(ids[rows], scores[rows], ask, query, options)
        facets = {name: summed([each.facets[name] for each in groups]) for name in layout.facets}
        vars(hits).update(offset=layout.offset, facets=facets)
        if None not in (totals := [group.total for group in groups]):
            vars(hits)["total"] = sum(totals)
        yield hits


# These run on the workers.


def _leading(
    searcher: Searcher, queries: Sequence[Any], k: int, layout: Layout, options: dict[str, Any]
) -> list[Leading]:
    found = []
    for hits in map(searcher.pager(k, options, layout), queries):
        columns = {name: hits.gathered(name).compacted() for name in layout.keys}
        found.append(Leading(hits.ids, hits.scores, columns, hits.facets, vars(hits).get("total")))
    return found


def _total(searcher: Searcher, query: Any, options: dict[str, Any]) -> int:
    return searcher.search(query, 0, **options).total


def _held(searcher: Searcher, ids: Array) -> tuple[Array, Ints]:
    """The numbers of those that are here, and their rows."""
    numbers = searcher.snapshot.locate(Ids.of(ids.tolist()))
    rows = np.flatnonzero(numbers >= 0)
    return numbers[rows].astype(np.uint32), rows


def _column_of(searcher: Searcher, name: str, ids: Array) -> tuple[Gathered, Ints]:
    numbers, rows = _held(searcher, ids)
    return searcher.gather(name, numbers).compacted(), rows


def _texts_of(searcher: Searcher, ids: Array) -> tuple[list[Any], Ints]:
    numbers, rows = _held(searcher, ids)
    return read_texts(searcher.snapshot, numbers), rows


def whole_column(searcher: Searcher, name: str) -> Gathered:
    return searcher.gather(name, searcher.snapshot.live).compacted()
