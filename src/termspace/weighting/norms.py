"""The norms of one segment's documents under a formula.

Each document's sum is taken in the order of its terms' bytes, which no history can change.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from termspace._base.arrays import Array, Floats
from termspace._base.lazy import lazy
from termspace.postings._lists import TABLE_WIDTH
from termspace.segments.snapshot import Part, Snapshot
from termspace.weighting._sums import add_at, frequencies
from termspace.weighting.runs import Norm
from termspace.weighting.shapes import TfIdf
from termspace.weighting.views import Indexed, posting_slices

_LIMB = 2**30
_SLICE = 1 << 15  # temporary arrays stay in the cache


def exact_sum(values: Array) -> Fraction:
    """A sum of non-negative values in fixed point, so that its order cannot matter."""
    if values.dtype.kind == "u":
        return Fraction(int(values.sum(dtype=np.uint64)))
    total = 0
    for first in range(0, len(values), _SLICE):
        rest = values[first : first + _SLICE] / _LIMB
        for power in (3, 2, 1, 0):
            whole = np.floor(rest)
            total += int(whole.astype(np.int64).sum()) * _LIMB**power
            rest -= whole
            rest *= _LIMB
    return Fraction(total, _LIMB**2)


@dataclass(frozen=True, eq=False)
class Norms:
    values: Floats

    @lazy
    def _sum(self) -> Fraction:
        return exact_sum(self.values)

    def live_sum(self, part: Part) -> Fraction:
        return self._sum - exact_sum(self.values[part.deleted])


def segment_norms(collection: Indexed, number: int, norm: Norm) -> Norms:
    """The norms in one part of the collection."""
    weighted = collection.snapshot.parts[number].segment.lists.weighted
    if isinstance(norm.formula, TfIdf) and not weighted:
        sums = _sum_tfidf(collection, number, norm.formula, norm.order)
    else:
        sums = _sum_by_posting(collection, number, norm)
    if not sums.max() < 2.0**100:
        raise ValueError("the formula of a norm returned a weight too large for float32")
    return Norms(np.sqrt(sums, out=sums) if norm.order == 2 else sums)


def _sum_tfidf(collection: Indexed, number: int, tfidf: TfIdf, order: int) -> Floats:
    """Weighing each pair of tf and df once is several times faster than each posting."""
    statistics = collection.snapshot.parts[number].segment.statistics

    def statistic(name: str) -> Floats:
        """At least 1, so that an empty document's sum of 0 can be divided by it."""
        return np.maximum(statistics[name], 1.0, dtype=np.float64)

    def moment(power: int) -> Floats:
        return _sum_by_table(collection, number, tfidf, lambda tf, idf: tf**power * idf**2)

    if tfidf.letter == "a":
        # (0.5 + 0.5 tf / m)^2 = (1 + 2 tf / m + tf^2 / m^2) / 4, whose sums need no m.
        largest = statistic("max_tf")
        return ((moment(2) / largest + 2.0 * moment(1)) / largest + moment(0)) / 4.0
    sums = _sum_by_table(
        collection, number, tfidf, lambda tf, idf: (tfidf.local_of(tf) * idf) ** order
    )
    if tfidf.letter == "L":  # which is l over one figure for each document
        sums /= tfidf.local_of(statistic("length") / statistic("distinct")) ** order
    return sums


def _sum_by_table(
    collection: Indexed, number: int, tfidf: TfIdf, addend: Callable[[Floats, Floats], Floats]
) -> Floats:
    segment = collection.snapshot.parts[number].segment
    arrays = segment.lists.arrays
    df = np.ones(len(segment.terms), np.int64)
    if tfidf.idf:  # a term of deleted documents needs some finite weight
        df = np.maximum(collection.vocabulary_df[collection.snapshot.vocabulary.slots[number]], 1)
    present = np.bincount(df) > 0
    rows = (np.cumsum(present) - 1)[df]
    idf = tfidf.idf_of(collection.documents, np.flatnonzero(present).astype(np.float64))
    width = min(int(arrays["counts"].max(initial=0)), TABLE_WIDTH - 2)
    table = np.zeros((len(idf), width + 1))
    table[:, 1:] = addend(np.arange(1.0, width + 1), idf[:, None])
    owners = arrays["starts"].searchsorted(arrays["large_at"], "right") - 1
    large = addend(arrays["large"], idf[rows[owners]])
    return segment.lists.sum_by_document(table, rows, large, len(segment))


def _sum_by_posting(collection: Indexed, number: int, norm: Norm) -> Floats:
    snapshot = collection.snapshot
    part, base = snapshot.parts[number], np.uint32(snapshot.bases[number])
    sums = np.zeros(len(part.segment))
    vocabulary = Snapshot([part]).vocabulary
    for first, postings in vocabulary.blocks():
        df, cf = frequencies(postings.starts, postings.values)
        if len(part) < collection.documents:
            names = vocabulary.terms.take(np.arange(first, first + len(df))).tolist()
            df, cf = collection.term_frequencies(names)
        moved = postings._replace(documents=postings.documents + base)
        for span, terms in posting_slices(collection, moved, df, cf):
            add_at(sums, postings.documents[span], np.abs(terms.weights_in(norm)) ** norm.order)
    return sums
