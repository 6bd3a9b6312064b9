"""The norms of one segment's documents under a formula.

Each document's sum is taken in the order of its terms' bytes, which no history can change.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from termspace._base.arrays import Array, Floats
from termspace._base.lazy import lazy
from termspace.segments.segment import blaming
from termspace.segments.snapshot import Part, Snapshot
from termspace.storage.array_checks import take
from termspace.storage.bundle import Bundle
from termspace.weighting._sums import add_at, frequencies
from termspace.weighting.basis import Basis
from termspace.weighting.runs import Norm
from termspace.weighting.shapes import TfIdf
from termspace.weighting.views import Indexed, posting_slices

_LARGEST_SUM = 2.0**100
_LIMB = 2**30
_SLICE = 1 << 15  # temporary arrays stay in the cache


def exact_sum(values: Array) -> Fraction:
    """A sum of non-negative values in fixed point, so that its order cannot matter."""
    total = 0
    for first in range(0, len(values), _SLICE):
        rest = values[first : first + _SLICE] / _LIMB
        for power in (3, 2, 1, 0):
            whole = np.floor(rest)
            total += int(whole.astype(np.int64).sum()) * _LIMB**power
            rest -= whole
            rest *= _LIMB
    return Fraction(total, _LIMB**2)


class Norms:
    """Those of one segment. Saved ones come with their sum, and are read only if needed."""

    def __init__(self, find: Callable[[], Floats], total: Fraction | None = None) -> None:
        self._find, self._total = find, total

    @lazy
    def values(self) -> Floats:
        return self._find()

    def live_sum(self, part: Part) -> Fraction:
        if self._total is None:
            self._total = exact_sum(self.values)
        return (
            self._total - exact_sum(self.values[part.deleted]) if len(part.deleted) else self._total
        )


def segment_norms(collection: Indexed, number: int, norm: Norm) -> Norms:
    """The norms in one part of the collection."""
    segment = collection.snapshot.parts[number].segment
    if (basis := Basis.of(segment)) and (basis.tfidf, basis.x) == (norm.formula, norm.order):
        return Norms(partial(_read_norms, segment.bundle, len(segment)), basis.norm_total)
    if isinstance(norm.formula, TfIdf) and (norm.formula.letter == "n" or not segment.is_weighted):
        sums = _sum_tfidf(collection, number, norm.formula, norm.order)
    else:
        sums = _sum_by_posting(collection, number, norm)
    if not sums.max() < _LARGEST_SUM:
        raise ValueError("the formula of a norm returned a weight too large for float32")
    values = np.sqrt(sums, out=sums) if norm.order == 2 else sums
    return Norms(lambda: values)


def _read_norms(bundle: Bundle, size: int) -> Floats:
    with blaming(bundle.path):
        values = take(bundle.arrays, "documents.norms", "f8")
        if len(values) != size or not 0 <= values.min() <= values.max() < _LARGEST_SUM:
            raise ValueError("the documents' norms are malformed")
    return values


def _sum_tfidf(collection: Indexed, number: int, tfidf: TfIdf, order: int) -> Floats:
    segment = collection.snapshot.parts[number].segment

    def statistic(name: str) -> Floats:
        """At least 1, so that an empty document's sum of 0 can be divided by it."""
        return np.maximum(segment.statistic(name), 1.0, dtype=np.float64)

    df = np.ones(len(segment.lists.df))
    if tfidf.idf:  # a term of deleted documents needs some finite weight
        df = np.maximum(collection.vocabulary_df[collection.snapshot.vocabulary.slots[number]], df)
    idf, sums = tfidf.idf_of(collection.documents, df), np.zeros(len(segment))
    max_tf = statistic("max_tf") if tfidf.letter == "a" else None
    for first, postings in Snapshot([Part(segment)]).vocabulary.blocks():
        some = idf[first:][: len(postings.starts) - 1]
        tfidf.local_weights.add_powers(sums, postings, some, order, max_tf)
    if tfidf.letter == "L":  # which is l over one figure for each document
        sums /= tfidf.local_of(statistic("length") / statistic("distinct")) ** order
    return sums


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
