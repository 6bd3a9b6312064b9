"""Hits as they travel from the workers: a few arrays for a whole chunk of queries."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Ints, Scores
from termspace.distributed.pages import Ask, ShardedHits
from termspace.scoring.scorer import Ranked
from termspace.search.hits import Batch, Hits
from termspace.segments.ids import Ids
from termspace.segments.snapshot import Snapshot


class Found(NamedTuple):
    """Query q found ids[starts[q]:starts[q + 1]], best first."""

    starts: Ints
    ids: Ids
    scores: Scores

    @staticmethod
    def of(snapshot: Snapshot, ranked: Ranked) -> "Found":
        ids = snapshot.ids.take(ranked.documents)
        packed: Any = ids
        if snapshot.id_kind is str:
            packed = Strings.encode(ids.tolist())
        elif not ids.view(np.uint64).max(initial=0) >> 32:
            packed = ids.astype(np.uint32)  # a third less to send
        return Found(ranked.starts, Ids(packed), ranked.scores)

    @staticmethod
    def concatenate(chunks: Sequence["Found"]) -> "Found":
        """The hits of consecutive chunks of queries."""
        sizes = np.concatenate([[0], *(np.diff(chunk.starts) for chunk in chunks)])
        ids = Ids.concatenate([chunk.ids for chunk in chunks])
        return Found(np.cumsum(sizes), ids, np.concatenate([chunk.scores for chunk in chunks]))

    @staticmethod
    def merge(groups: Sequence["Found"], k: int) -> "Found":
        """Each query's k best among groups of shards. Of equals, the earlier group's come first."""
        if len(groups) == 1:
            return groups[0]
        ids, scores = Found.concatenate(groups)[1:]
        sizes = np.stack([np.diff(group.starts) for group in groups]).astype(np.int64)
        queries = np.repeat(np.tile(np.arange(sizes.shape[1]), len(groups)), sizes.ravel())
        bits = (scores + np.float32(0)).view(np.int32)  # adding makes -0.0 into 0.0
        rising = bits ^ ((bits >> 31) & 0x7FFFFFFF)
        # Each group is a sorted run already, which a stable sort only has to merge.
        order = np.argsort((queries << 32) - rising, kind="stable")
        totals = sizes.sum(axis=0)
        kept = np.minimum(totals, min(k, len(scores)))
        starts = np.append(0, np.cumsum(kept))
        dropped_before = np.cumsum(totals) - totals - starts[:-1]
        best = order[np.arange(starts[-1]) + np.repeat(dropped_before, kept)]
        return Found(starts, ids.take(best), scores[best])

    def hits(self, query: int) -> tuple[Array, Scores]:
        first, last = self.starts[query : query + 2].tolist()
        values = self.ids.values
        if isinstance(values, Strings):
            ids = np.array(values.take(np.arange(first, last)).tolist(), object)
            return ids, self.scores[first:last]
        return values[first:last].astype(np.int64), self.scores[first:last]


class GatheredBatch(Batch):
    """The hits that workers found for one chunk of queries."""

    def __init__(
        self, queries: list[Any], found: Found, ask: Ask, options: Mapping[str, Any]
    ) -> None:
        self._queries, self._found, self._ask, self._options = queries, found, ask, options
        self._size = len(queries)

    def __iter__(self) -> Iterator[Hits]:
        starts, ids, scores = self._found
        if isinstance(ids.values, Strings):
            return map(self.__getitem__, range(self._size))
        each = zip(self._queries, starmap(slice, pairwise(starts.tolist())), strict=True)
        values, ask, options = ids.values.astype(np.int64), self._ask, self._options
        return (
            ShardedHits(values[span], scores[span], ask, query, options) for query, span in each
        )

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return super().__getitem__(at)
        at = range(self._size)[at]
        return ShardedHits(*self._found.hits(at), self._ask, self._queries[at], self._options)


class JoinedBatch(Batch):
    def __init__(self, batches: list[Batch]) -> None:
        """All but the last are of one size."""
        self._batches, self._size = batches, sum(map(len, batches))

    def __iter__(self) -> Iterator[Hits]:
        return chain.from_iterable(self._batches)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return super().__getitem__(at)
        batch, at = divmod(range(self._size)[at], len(self._batches[0]))
        return self._batches[batch][at]
