"""Postings and free-standing vectors as formulas see them. Each array is made on first use."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from termspace._base.arrays import Floats, Ints, Numbers
from termspace._base.lazy import lazy
from termspace.segments.snapshot import Postings
from termspace.weighting._sums import frequencies, run_norms, spread
from termspace.weighting.model import Weighting, checked
from termspace.weighting.terms import Formula, Statistics, divide

if TYPE_CHECKING:
    from termspace.weighting.collection import Collection

SLICE = 1 << 14  # a formula's temporary arrays stay in the cache


class Normalising:
    def normalised(self: Any, formula: Formula, order: int = 2) -> Floats:
        return divide(formula(self), self.norm(formula, order))


class IndexedDocuments:
    def __init__(self, collection: "Collection", numbers: Numbers) -> None:
        self._collection = collection
        self.numbers = numbers

    @lazy
    def collection(self) -> "Collection":
        return self._collection

    def _statistic(self, name: str) -> Floats:
        return self._collection.snapshot.statistics[name].take(self.numbers)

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


class PostingTerms(IndexedDocuments, Normalising):
    """A slice of postings, whose terms have the frequencies `df` and `cf`."""

    def __init__(
        self, collection: "Collection", postings: Postings, df: Floats, cf: Floats, span: slice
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

    def norm(self, formula: Formula, order: int = 2) -> Floats:
        return self.collection.norms(formula, order).take(self.numbers)


def posting_slices(
    collection: "Collection", postings: Postings, df: Floats, cf: Floats
) -> Iterator[tuple[slice, PostingTerms]]:
    size = len(postings.documents)
    for first in range(0, size, SLICE):
        span = slice(first, min(first + SLICE, size))
        yield span, PostingTerms(collection, postings, df, cf, span)


def weigh_postings(
    weighting: Weighting, collection: "Collection", postings: Postings, df: Floats, cf: Floats
) -> Floats:
    def weigh(terms: PostingTerms) -> Floats:
        result = weighting.document_weights(terms)
        return checked(result, len(terms.tf), weighting, "document_weights")

    size = len(postings.documents)
    if 0 < size <= SLICE:
        return weigh(PostingTerms(collection, postings, df, cf, slice(0, size)))
    weights = np.empty(size)
    for span, terms in posting_slices(collection, postings, df, cf):
        weights[span] = weigh(terms)
    return weights


class VectorTerms(Normalising):
    """Vectors from outside the index, such as queries: vector v is entries starts[v]:starts[v + 1].

    A vector's size is that of its terms, of `widths` bytes each, joined by spaces.
    """

    def __init__(
        self,
        collection: Statistics,
        starts: Ints,
        tf: Floats,
        df: Floats,
        cf: Floats,
        widths: Floats,
    ) -> None:
        self.collection = collection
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

    def norm(self, formula: Formula, order: int = 2) -> Floats:
        weights = checked(formula(self), len(self.tf), formula, "the norm")
        return run_norms(self.starts, weights, order)
