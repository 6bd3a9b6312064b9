"""The norms of one segment's documents under a formula.

Each document's sum is taken in the order of its terms' bytes, which no history can change.
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from termspace._base.arrays import Array, Floats
from termspace._base.lazy import lazy
from termspace.postings._lists import TABLE_WIDTH, Lists
from termspace.segments.snapshot import Part, Snapshot
from termspace.weighting._sums import add_at, frequencies
from termspace.weighting.model import checked, not_finite
from termspace.weighting.models.smart import Letters
from termspace.weighting.terms import Formula, NotInTable, Table, Terms
from termspace.weighting.views import posting_slices

if TYPE_CHECKING:
    from termspace.weighting.collection import Collection

Sums = tuple[Floats, bool]  # and whether they read nothing from beyond each document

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
    lasting: bool  # they hold nothing that a change to the index could alter

    @lazy
    def _sum(self) -> Fraction:
        return exact_sum(self.values)

    def live_sum(self, part: Part) -> Fraction:
        return self._sum - exact_sum(self.values[part.deleted])


def segment_norms(collection: "Collection", number: int, formula: Formula, order: int) -> Norms:
    """The norms in one part of the collection.

    Most formulas read only tf, or tf and df. Running those on a table of the possible values,
    instead of on every posting, is several times faster.
    """

    def powers(terms: Any) -> Floats:
        weights = checked(formula(cast(Terms, terms)), len(terms.tf), formula, "the norm")
        return weights * weights if order == 2 else np.abs(weights)

    def norms(sums: Floats, lasting: bool) -> Norms:
        if not sums.max() < 2.0**100:
            raise not_finite(formula, "the norm")
        return Norms(np.sqrt(sums, out=sums) if order == 2 else sums, lasting)

    if not collection.snapshot.parts[number].segment.lists.weighted:
        owner = getattr(formula, "__self__", None)
        with suppress(NotInTable):
            if (
                isinstance(owner, Letters)
                and owner.tf in _SHORTCUTS
                and (formula, order) == (owner.weights, 2)
            ):
                return norms(*_SHORTCUTS[owner.tf](collection, number, owner))
            return norms(*_sum_by_tf_and_df(collection, number, powers))
    return norms(*_sum_by_posting(collection, number, powers))


def _sum_by_tf_and_df(collection: "Collection", number: int, powers: Formula) -> Sums:
    segment = collection.snapshot.parts[number].segment
    try:
        return _sum_by_table(segment.lists, len(segment), powers), True
    except NotInTable as missing:
        if missing.args[0] not in ("df", "collection"):
            raise
    df = _part_df(collection, number)
    return _sum_by_table(segment.lists, len(segment), powers, df, collection), False


def _statistic(collection: "Collection", number: int, name: str) -> Floats:
    """At least 1, so that an empty document's sum of 0 can be divided by it."""
    values = collection.snapshot.parts[number].segment.statistics[name]
    return np.maximum(values, 1.0, dtype=np.float64)


def _squares_of_augmented(collection: "Collection", number: int, letters: Letters) -> Sums:
    """SMART's a: (0.5 + 0.5 tf / m)^2 = (1 + 2 tf / m + tf^2 / m^2) / 4, whose sums need no m."""

    def moment(power: int) -> Sums:
        return _sum_by_tf_and_df(collection, number, lambda t: t.tf**power * letters.idf(t) ** 2)

    largest = _statistic(collection, number, "max_tf")
    sums, lasting = moment(2)
    sums /= largest
    sums += 2.0 * moment(1)[0]
    sums /= largest
    sums += moment(0)[0]
    sums /= 4.0
    return sums, lasting


def _squares_of_log_average(collection: "Collection", number: int, letters: Letters) -> Sums:
    """SMART's L is l over one figure for each document."""
    plain = letters._replace(tf="l")
    sums, lasting = _sum_by_tf_and_df(collection, number, lambda t: plain.weights(t) ** 2)
    mean_tf = _statistic(collection, number, "length") / _statistic(collection, number, "distinct")
    sums /= (1.0 + letters.log(mean_tf)) ** 2
    return sums, lasting


_SHORTCUTS = {"a": _squares_of_augmented, "L": _squares_of_log_average}


def _part_df(collection: "Collection", number: int) -> Array:
    df = collection.vocabulary_df[collection.snapshot.vocabulary.slots[number]]
    return np.maximum(df, 1)  # a term of deleted documents needs some finite weight


def _sum_by_table(
    lists: Lists,
    documents: int,
    powers: Formula,
    df: Array | None = None,
    collection: "Collection | None" = None,
) -> Floats:
    arrays = lists.arrays
    width = min(int(arrays["counts"].max(initial=0)), TABLE_WIDTH - 2)
    if df is None:
        distinct, rows = np.ones(1, np.intp), np.zeros(len(arrays["df"]), np.int64)
    else:
        present = np.zeros(df.max(initial=0) + 1, np.bool_)
        present[df] = True
        distinct = np.flatnonzero(present)
        row_of = np.empty(len(present), np.int64)
        row_of[distinct] = np.arange(len(distinct))
        rows = row_of[df]
    tf = np.append(np.tile(np.arange(1.0, width + 1), len(distinct)), arrays["large"])
    terms = Table(tf=tf)
    if df is not None:
        large_df = df[arrays["starts"].searchsorted(arrays["large_at"], "right") - 1]
        every_df = np.append(np.repeat(distinct, width), large_df).astype(np.float64)
        terms = Table(tf=tf, df=every_df, collection=collection)
    values = powers(cast(Terms, terms))
    table = np.zeros((len(distinct), width + 1))
    table[:, 1:] = values[: len(distinct) * width].reshape(len(distinct), width)
    return lists.sum_by_document(table, rows, values[len(distinct) * width :], documents)


def _sum_by_posting(collection: "Collection", number: int, powers: Formula) -> Sums:
    lasting = True
    snapshot = collection.snapshot
    part, base = snapshot.parts[number], np.uint32(snapshot.bases[number])
    sums = np.zeros(len(part.segment))
    vocabulary = Snapshot([part]).vocabulary
    for first, postings in vocabulary.blocks():
        last = first + len(postings.starts) - 1
        df, cf = frequencies(postings.starts, postings.values)
        if len(part) < collection.documents:
            names = vocabulary.terms.take(np.arange(first, last)).tolist()
            df, cf = collection.frequencies(names, snapshot.postings(names))
        moved = postings._replace(documents=postings.documents + base)
        for span, terms in posting_slices(collection, moved, df, cf):
            add_at(sums, postings.documents[span], powers(terms))
            lasting &= vars(terms).keys().isdisjoint(("df", "cf", "collection"))
    return sums, lasting
