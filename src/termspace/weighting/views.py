"""Postings and free-standing vectors as formulas see them. Each array is made on first use."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from termspace._base.arrays import Array, Floats, Ints, Numbers
from termspace._base.lazy import lazy
from termspace.segments._joined import Joined
from termspace.segments.snapshot import Part, Postings, Snapshot
from termspace.weighting._sums import frequencies, run_norms, spread
from termspace.weighting.model import Weighting
from termspace.weighting.runs import Norm, Totals, View

SLICE = 1 << 14  # a formula's temporary arrays stay in the cache


class Indexed(Totals, Protocol):
    """What views and norms need of a `Collection`."""

    snapshot: Snapshot

    @property
    def field_weights(self) -> object: ...

    def blocks(self, part: Part) -> Iterator[tuple[int, Postings]]: ...

    def statistic(self, name: str, numbers: Numbers) -> Floats: ...

    def part_statistic(self, number: int, name: str) -> Array: ...

    @property
    def vocabulary_df(self) -> Ints: ...

    def term_frequencies(self, terms: list[str]) -> tuple[Floats, Floats]: ...

    def norms(self, norm: Norm) -> Joined: ...


class IndexedDocuments(View):
    totals: Indexed

    def __init__(self, collection: Indexed, numbers: Numbers) -> None:
        self.totals, self.numbers = collection, numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def norms(self, norm: Norm) -> Floats:
        return self.totals.norms(norm).take(self.numbers)

    def _statistic(self, name: str) -> Floats:
        return self.totals.statistic(name, self.numbers)

    @lazy
    def length(self) -> Floats:
        return self._statistic("length")

    @lazy
    def distinct(self) -> Floats:
        return self._statistic("distinct")

    @lazy
    def max_tf(self) -> Floats:
        return self._statistic("max_tf")

    @lazy
    def size(self) -> Floats:
        return self._statistic("size")


class PostingTerms(IndexedDocuments):
    """A slice of postings, whose terms have the frequencies `df` and `cf`."""

    def __init__(
        self, collection: Indexed, postings: Postings, df: Floats, cf: Floats, span: slice
    ) -> None:
        super().__init__(collection, postings.documents[span])
        self.tf = postings.values[span]
        self._starts, self._df, self._cf, self._span = postings.starts, df, cf, span

    @lazy
    def df(self) -> Floats:
        return spread(self._starts, self._df, self._span.start, self._span.stop)

    @lazy
    def cf(self) -> Floats:
        return spread(self._starts, self._cf, self._span.start, self._span.stop)


def posting_slices(
    collection: Indexed, postings: Postings, df: Floats, cf: Floats
) -> Iterator[tuple[slice, PostingTerms]]:
    size = len(postings.documents)
    for first in range(0, size, SLICE):
        span = slice(first, min(first + SLICE, size))
        yield span, PostingTerms(collection, postings, df, cf, span)


def weigh_postings(
    weighting: Weighting, collection: Indexed, postings: Postings, df: Floats, cf: Floats
) -> Floats:
    slices = posting_slices(collection, postings, df, cf)
    weights = [terms.weigh(weighting, "document_weights") for _, terms in slices]
    return weights[0] if len(weights) == 1 else np.concatenate([np.empty(0), *weights])


class VectorTerms(View):
    """Vectors from outside the index, such as queries: vector v is entries starts[v]:starts[v + 1].

    A vector's size is that of its terms, of `widths` bytes each, joined by spaces.
    """

    def __init__(
        self,
        collection: Totals,
        starts: Ints,
        tf: Floats,
        df: Floats,
        cf: Floats,
        widths: Floats,
    ) -> None:
        self.totals = collection
        self.starts, self.tf, self.df, self.cf, self.widths = starts, tf, df, cf, widths

    def _spread(self, values: Floats) -> Floats:
        return spread(self.starts, values, 0, len(self.tf))

    @lazy
    def length(self) -> Floats:
        return run_norms(self.starts, self.tf, 1)

    @lazy
    def distinct(self) -> Floats:
        return self._spread(frequencies(self.starts, self.tf)[0])

    @lazy
    def max_tf(self) -> Floats:
        return self._spread(np.maximum.reduceat(np.append(self.tf, 0.0), self.starts[:-1]))

    @lazy
    def size(self) -> Floats:
        return run_norms(self.starts, self.tf * (self.widths + 1.0), 1) - 1.0

    def __len__(self) -> int:
        return len(self.tf)

    def norms(self, norm: Norm) -> Floats:
        return run_norms(self.starts, self.weights_in(norm), norm.order)
