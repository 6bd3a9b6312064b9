"""The norms of one segment's documents under a formula.

Each document's sum is taken in the order of its terms' bytes, which no history can change.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from termspace._base.arrays import Array, Arrays, Floats
from termspace._base.lazy import lazy
from termspace.postings._lists import PlainLists
from termspace.segments.segment import Segment, blaming
from termspace.segments.snapshot import Part, Postings
from termspace.storage.array_checks import take
from termspace.storage.bundle import Bundle
from termspace.weighting._sums import add_at, fixed_point_sum, frequencies, number_distinct
from termspace.weighting.basis import Basis
from termspace.weighting.runs import Norm
from termspace.weighting.shapes import TfIdf
from termspace.weighting.views import Indexed, posting_slices

_LARGEST_SUM = 2.0**100
FIXED_POINT = 2**60
_WINDOW = 1 << 16  # documents, which cannot have more norms than a u2 can number


def exact_sum(values: Array) -> Fraction:
    """A sum of non-negative values in fixed point, so that its order cannot matter."""
    return Fraction(fixed_point_sum(np.asarray(values, np.float64)), FIXED_POINT)


class Norms:
    """Those of one segment. Saved ones come with their sum, and are read only if needed."""

    def __init__(
        self, find: Callable[[Array | slice], Floats], total: Fraction | None = None
    ) -> None:
        self._find, self._total = find, None if total is None else int(total * FIXED_POINT)

    @lazy
    def values(self) -> Floats:
        return self._find(slice(None))

    def live_sum(self, part: Part) -> int:
        """In fixed point."""
        if self._total is None:
            self._total = fixed_point_sum(self.values)
        return self._total - (fixed_point_sum(self._find(part.deleted)) if len(part.deleted) else 0)


def segment_norms(collection: Indexed, number: int, norm: Norm) -> Norms:
    """The norms in one part of the collection."""
    segment = collection.snapshot.parts[number].segment
    basis = None if collection.field_weights else Basis.of(segment)
    if basis and (basis.tfidf, basis.x) == (norm.formula, norm.order):
        # The segment keeps these. If they held it too, it would outlive its merge.
        return Norms(partial(_read_norms, segment.bundle, *saved_norms(segment)), basis.norm_total)
    if isinstance(norm.formula, TfIdf) and (norm.formula.letter == "n" or not segment.is_weighted):
        sums = _sum_tfidf(collection, number, norm.formula, norm.order)
    else:
        sums = _sum_by_posting(collection, number, norm)
    if not sums.max() < _LARGEST_SUM:
        raise ValueError("the formula of a norm returned a weight too large for float32")
    values = np.sqrt(sums, out=sums) if norm.order == 2 else sums
    return Norms(values.__getitem__)


def norm_arrays(norms: Floats) -> Arrays:
    """As they are saved. Short documents share norms, so a window may list each of its own once."""
    if len(norms) < _WINDOW:
        return {"norms": norms}
    codes = np.empty(len(norms), np.uint16)
    windows = (slice(first, first + _WINDOW) for first in range(0, len(norms), _WINDOW))
    tables = [number_distinct(norms[window], codes[window]) for window in windows]
    starts = np.cumsum([0, *map(len, tables[:-1])]).astype(np.uint32)
    table = np.concatenate(tables)
    if table.nbytes + codes.nbytes >= norms.nbytes:
        return {"norms": norms}
    return {"norms": table, "norm_codes": codes, "norm_starts": starts}


def saved_norms(segment: Segment) -> tuple[Array, tuple[Floats, Array] | None]:
    """The norms; or their codes, with the table and its windows' starts. Not yet verified."""
    arrays = segment.bundle.arrays
    if "documents.norm_codes" not in arrays:
        return segment.unverified("norms", "f8"), None
    with blaming(segment.bundle.path):
        table = take(arrays.raw, "documents.norms", "f8")
        starts = take(arrays, "documents.norm_starts", "u4")
        if not len(table) or len(starts) != -(-len(segment) // _WINDOW):
            raise ValueError("the documents' norms are malformed")
    return segment.unverified("norm_codes", "u2"), (table, starts)


def _read_norms(
    bundle: Bundle, saved: Array, coded: tuple[Floats, Array] | None, documents: Array | slice
) -> Floats:
    verified = bundle.arrays.verified
    with blaming(bundle.path):
        values = verified(saved)[documents]
        if coded:
            table, starts = coded
            numbers = np.arange(len(saved)) if isinstance(documents, slice) else documents
            values = verified(table).take(values + starts[numbers // _WINDOW])
        if not 0 <= values.min() <= values.max() < _LARGEST_SUM:
            raise ValueError("the documents' norms are malformed")
    return values


def _sum_tfidf(collection: Indexed, number: int, tfidf: TfIdf, order: int) -> Floats:
    segment = collection.snapshot.parts[number].segment

    def statistic(name: str) -> Floats:
        """1 in place of 0, so that an empty document's sum of 0 can be divided by it."""
        values = collection.part_statistic(number, name)
        return np.where(values > 0, values, np.float64(1))

    sums, max_tf = np.zeros(len(segment)), statistic("max_tf") if tfidf.letter == "a" else None
    lists = segment.lists
    if isinstance(lists, PlainLists) and lists.is_narrow and max_tf is None and not tfidf.idf:
        tfidf.local_weights.add_draft_powers(sums, lists.arrays[0], lists.arrays[1], order)
    else:
        for postings, idf in _with_idf(collection, number, tfidf):
            tfidf.local_weights.add_powers(sums, postings, idf, order, max_tf)
    if tfidf.letter == "L":  # which is l over one figure for each document
        sums /= tfidf.local_of(statistic("length") / statistic("distinct")) ** order
    return sums


def _with_idf(collection: Indexed, number: int, tfidf: TfIdf) -> Iterator[tuple[Postings, Floats]]:
    """A segment's postings a block at a time, with their terms' idf."""
    segment = collection.snapshot.parts[number].segment
    df = np.ones(len(segment.lists.df))
    if tfidf.idf:  # a term of deleted documents needs some finite weight
        df = np.maximum(collection.vocabulary_df[collection.snapshot.vocabulary.slots[number]], df)
    idf = tfidf.idf_of(collection.documents, df)
    for first, postings in collection.blocks(Part(segment)):
        yield postings, idf[first:][: len(postings.starts) - 1]


def _sum_by_posting(collection: Indexed, number: int, norm: Norm) -> Floats:
    snapshot = collection.snapshot
    part, base = snapshot.parts[number], np.uint32(snapshot.bases[number])
    sums = np.zeros(len(part.segment))
    for first, postings in collection.blocks(part):
        df, cf = frequencies(postings.starts, postings.values)
        if len(part) < collection.documents or collection.field_weights:
            names = part.segment.terms.take(np.arange(first, first + len(df))).tolist()
            df, cf = collection.term_frequencies(names)
        moved = postings._replace(documents=postings.documents + base)
        for span, terms in posting_slices(collection, moved, df, cf):
            add_at(sums, postings.documents[span], np.abs(terms.weights_in(norm)) ** norm.order)
    return sums
