"""Near-duplicates: all the pairs at or above a cosine, a stream of them, or their groups."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from termspace._base.arrays import Array, Numbers, Scores
from termspace._base.checks import check_integer
from termspace._base.machine import memory_limit
from termspace.errors import TooManyPairsError
from termspace.search.searcher import Searcher
from termspace.similarity._all_pairs import Prober
from termspace.similarity._forest import Forest
from termspace.similarity._prefixes import originals
from termspace.similarity.cosine import cosine_weighting, least_cosine
from termspace.similarity.frames import Columnar
from termspace.similarity.self_join import SelfJoin, ranked_rows
from termspace.weighting import Weighting

MAX_PAIRS = 100_000_000
PEAK_BYTES_PER_PAIR = 48
ESTIMATED_FROM = 1_000_000  # pairs; fewer are counted in an instant
_BATCH = 1 << 16


@dataclass(frozen=True, eq=False)
class Pairs(Columnar):
    """Arrays of ids and cosines; `left` was added before `right`. It iterates as triples.

    As a frame, it has the columns `left`, `right` and `score`.
    """

    left: Array
    right: Array
    scores: Scores

    def __len__(self) -> int:
        return len(self.scores)

    def _columns(self) -> dict[str, Array]:
        return {"left": self.left, "right": self.right, "score": self.scores}

    def __iter__(self) -> Iterator[tuple[Any, Any, float]]:
        for first in range(0, len(self), _BATCH):
            columns = self.left, self.right, self.scores
            yield from zip(
                *(each[first : first + _BATCH].tolist() for each in columns), strict=True
            )


def default_max_pairs() -> int:
    """MAX_PAIRS, or what half of this process's memory holds."""
    return min(MAX_PAIRS, memory_limit() // 2 // PEAK_BYTES_PER_PAIR)


class Duplicates:
    def __init__(
        self,
        searcher: Searcher,
        threshold: float,
        weighting: Weighting | str | None,
        threads: int | None,
    ) -> None:
        self.collection, self.threads = searcher.collection, searcher.settings.threads_for(threads)
        self.weighting = cosine_weighting(weighting, searcher.settings)
        self.least = least_cosine(threshold)

    def _join(self) -> SelfJoin:
        rows = ranked_rows(self.collection, self.weighting, self.threads)
        return SelfJoin(rows, self.collection.snapshot.live, self.least)

    def _found(self, join: SelfJoin) -> Iterator[tuple[Numbers, Numbers, Scores]]:
        for earlier, later, scores in join.run(Prober.pairs, self.threads):
            if len(scores):
                one, other = join.index.documents[earlier], join.index.documents[later]
                yield np.minimum(one, other), np.maximum(one, other), scores

    def _named(self, left: Numbers, right: Numbers, scores: Scores) -> Pairs:
        ids = self.collection.snapshot.ids
        if self.collection.snapshot.id_kind is str and len(scores) > self.collection.documents:
            # One string for each document, however many pairs it is in.
            every = ids.take(np.arange(self.collection.snapshot.span, dtype=np.uint32))
            return Pairs(every[left], every[right], scores)
        return Pairs(ids.take(left), ids.take(right), scores)

    def stream(self) -> Iterator[Pairs]:
        for batch in self._found(self._join()):
            yield self._named(*batch)

    def pairs(self, max_pairs: int | None) -> Pairs:
        """Highest cosine first; then by left, and by right, in the order of adding."""
        limit = default_max_pairs() if max_pairs is None else max_pairs
        limit = min(check_integer("max_pairs", limit, 0), 2**32)
        return self._named(*_best_first(*self._held(limit)))

    def _held(self, limit: int) -> list[Array]:
        join = self._join()
        if join.expected_pairs > max(1.5 * limit, ESTIMATED_FROM):
            raise _too_many(f"about {float(f'{join.expected_pairs:.2g}'):,.0f}", limit)
        batches = [(np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0, np.float32))]
        count = 0
        for batch in self._found(join):
            batches.append(batch)
            count += len(batch[0])
            if count > limit:
                raise _too_many(f"at least {count:,}", limit)
        return [np.concatenate(column) for column in zip(*batches, strict=True)]

    def groups(self) -> list[list[Any]]:
        """The connected sets of two or more, and their members, in the order of adding."""
        labels = self._labels()
        members = np.flatnonzero(np.bincount(labels)[labels] > 1).astype(np.uint32)
        members = members[np.argsort(labels[members], kind="stable")]
        ids = self.collection.snapshot.ids.take(members).tolist()
        bounds = [*np.flatnonzero(labels[members] == members).tolist(), len(ids)]
        return [ids[first:last] for first, last in pairwise(bounds)]

    def _labels(self) -> Numbers:
        rows = ranked_rows(self.collection, self.weighting, self.threads)
        firsts = originals(rows.starts, rows.entries, self.least)
        numbers = np.arange(len(firsts), dtype=np.uint32)
        forest = Forest(len(numbers))
        forest.link(numbers, firsts)
        join = SelfJoin(rows, numbers[firsts == numbers], self.least, grouping=True)
        deque(join.run(Prober.unite, self.threads), 0)
        for prober in join.probers:
            forest.link(join.index.documents, join.index.documents[prober.forest.labels()])
        return forest.labels()


def _best_first(left: Numbers, right: Numbers, scores: Scores) -> tuple[Numbers, Numbers, Scores]:
    """Three sorts of plain integers, which together take a fraction of one `lexsort`."""
    order = np.arange(len(scores), dtype=np.uint32)
    for column in (right, left, ~scores.view(np.uint32)):
        keys = column[order].astype(np.uint64)
        keys <<= np.uint64(32)
        keys |= np.arange(len(keys), dtype=np.uint32)
        keys.sort()
        order = order[keys.astype(np.uint32)]
    return left[order], right[order], scores[order]


def _too_many(count: str, limit: int) -> TooManyPairsError:
    return TooManyPairsError(
        f"there are {count} pairs, and max_pairs is {limit:,}. Stream them with "
        "iter_near_duplicates, group them with duplicate_groups, or raise the threshold"
    )
