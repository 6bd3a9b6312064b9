"""Planning a collection's join with itself: its rows, where to cut them, and the threads' jobs."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from termspace._base.arrays import Array, Ints, Numbers
from termspace._base.batches import map_in_order
from termspace.similarity._all_pairs import Prober
from termspace.similarity._prefixes import ENTRY, Prefixes, fill_rows, row_sizes
from termspace.similarity.matrix import weighted_columns
from termspace.weighting import Weighting
from termspace.weighting.collection import Collection

T = TypeVar("T")

FILLED_TOGETHER = 1 << 16  # rows, whose ends stay in the cache
JOB_POSTINGS = 1 << 20  # bounds the pairs of a job, and the wait for Ctrl-C
SAMPLE_ROWS = 128
SAMPLE_PAIRS = 100_000
GOLDEN = (5**0.5 - 1) / 2
# Shares of the threshold that a row's unindexed norm may keep. The first leaves room for rounding.
DEPTHS = (1 - 1e-6, 0.85, 0.7, 0.55, 0.4, 0.2, 0)
INDEXING_STEPS = 30  # for each term of a prefix, in the time of visiting one posting


class RankedRows(NamedTuple):
    """Document d is entries[starts[d]:starts[d + 1]]; terms are numbered from the rarest.

    What can add nothing to a pair is left out: weights of 0, and the terms of one document.
    """

    starts: Ints
    entries: Array
    terms: int


def ranked_rows(collection: Collection, weighting: Weighting, threads: int) -> RankedRows:
    snapshot = collection.snapshot
    bounds, documents, weights = weighted_columns(collection, weighting, threads)
    df = snapshot.vocabulary.df
    shared = np.flatnonzero(df > 1)
    order = np.sort(df[shared] << 32 | shared) & 0xFFFFFFFF
    spans = np.column_stack([bounds[order], bounds[order + 1]])
    starts = np.zeros(snapshot.span + 1, np.int64)
    np.cumsum(row_sizes(spans, documents, weights, snapshot.span), out=starts[1:])
    entries, cursors = np.empty(starts[-1], ENTRY), starts.copy()

    def fill(first: int) -> None:
        fill_rows(spans, documents, weights, cursors, entries, first, first + step)

    step = max(FILLED_TOGETHER, snapshot.span // 32)  # each job looks at every term
    deque(map_in_order(fill, range(0, snapshot.span, step), threads), 0)
    return RankedRows(starts, entries, len(spans))


class SelfJoin:
    """Some documents, indexed as deeply as is cheapest for the threshold.

    Longer prefixes mean more postings to visit, but fewer candidates to verify. A sample of the
    rows counts the steps of each at one depth after another, until they stop falling.
    """

    def __init__(
        self, rows: RankedRows, documents: Numbers, least: float, *, grouping: bool = False
    ) -> None:
        self.least, self.grouping = least, grouping
        self.probers: list[Prober] = []
        best = np.inf
        for depth in DEPTHS:
            index = Prefixes(*rows, documents, max(least, 0) * depth)
            visiting = int(index.costs.sum()) + INDEXING_STEPS * index.size
            if visiting >= best:
                break
            verifying, pairs = self._sample(index)
            if visiting + verifying >= best:
                break
            self.index, self.expected_pairs, best = index, pairs, visiting + verifying
            if verifying < visiting:
                break

    def _sample(self, index: Prefixes) -> tuple[int, int]:
        """Estimates of the steps spent on candidates, and of the pairs."""
        prober, count = Prober(index, self.least), min(index.count, SAMPLE_ROWS)
        # Steps of the golden ratio are evenly spread, wherever they stop.
        places = (np.arange(1, count + 1) * GOLDEN % 1 * index.count).astype(np.int64)
        found: list[int] = []
        for place in places[:, None]:
            found.append(len(prober.pairs(place)[0]))
            if len(found) >= SAMPLE_ROWS // 8 and sum(found) > SAMPLE_PAIRS:
                break
        scale = index.count / max(len(found), 1)
        # One row that is like very many others must not speak for all that were passed over.
        return int(prober.steps * scale), int(sum(sorted(found)[:-1]) * scale)

    def run(self, work: Callable[[Prober, Ints], T], threads: int) -> Iterator[T]:
        """`work` on runs of places, in order, each thread with a prober of its own."""
        local = threading.local()

        def on_thread(places: Ints) -> T:
            if not hasattr(local, "prober"):
                local.prober = Prober(self.index, self.least, self.grouping)
                self.probers.append(local.prober)
            return work(local.prober, places)

        places = np.flatnonzero(self.index.costs)
        costs = self.index.costs[places]
        if self.grouping:  # a row of a large group steps over most of its postings
            costs = np.minimum(costs, JOB_POSTINGS // 64)
        jobs = np.cumsum(costs) // JOB_POSTINGS
        bounds = [*np.flatnonzero(np.diff(jobs, prepend=-1)).tolist(), len(places)]
        return map_in_order(on_thread, (places[a:b] for a, b in pairwise(bounds)), threads)
