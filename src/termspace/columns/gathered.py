"""One field of some documents, wherever they lie: as an array of values, or as ranks."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Array, Ints
from termspace.columns.column import Column
from termspace.columns.dictionary import dictionary_type
from termspace.columns.values import DATE, LIST, NUMBER

_EXACT_AS_FLOAT = 2**53
_FEW = 256  # rows, whose values are read one by one even if they repeat
_ONE = np.int64(1)


class Gathered(NamedTuple):
    """Each piece is a column, and the rows that its documents fill. Other rows are missing."""

    size: int
    pieces: list[tuple[Column, Array]]
    kind: str | None = None  # gives the values their type even if all are missing

    @staticmethod
    def placed(size: int, parts: Sequence[tuple["Gathered", Array]]) -> "Gathered":
        """From others, each with the rows that its own become."""
        pieces = [(column, rows[at]) for part, rows in parts for column, at in part.pieces]
        return Gathered(size, pieces, parts[0][0].kind if parts else None)

    @staticmethod
    def concatenate(parts: Sequence["Gathered"]) -> "Gathered":
        ends = list(accumulate((part.size for part in parts), initial=0))
        rows = (np.arange(*pair) for pair in pairwise(ends))
        return Gathered.placed(ends[-1], list(zip(parts, rows, strict=True)))

    def compacted(self) -> "Gathered":
        """With no value that its rows lack: cheap to decode, to merge and to send."""
        return self._replace(pieces=[(column.compacted(), rows) for column, rows in self.pieces])

    def ranks(self) -> Ints:
        """Numbers that order the rows as their values do, and are 0 for a missing one."""
        ranks = np.zeros(self.size, np.int64)
        if len(self.pieces) == 1:
            [(column, rows)] = self.pieces
            ranks[rows] = column.ranks
        elif pieces := [piece for piece in self.compacted().pieces if len(piece[0].dictionary)]:
            kind = pieces[0][0].kind
            each: list[Any] = [(c.dictionary, np.arange(len(c.dictionary))) for c, _ in pieces]
            joint, positions = dictionary_type(kind).merge(kind, each)
            for column, rows in pieces:
                own, positions = np.split(positions, [len(column.dictionary)])
                ranks[rows] = joint.equated(np.append(0, own + 1))[column.codes]
        return ranks

    def values(self) -> Array:
        """In the plainest type that holds them all. A missing one is NaN, NaT or None."""
        if len(self.pieces) == 1 and 0 < self.size <= _FEW and self.kind != LIST:
            [(column, rows)] = self.pieces
            if column.kind == self.kind and np.count_nonzero(column.codes) == self.size:
                values = column.dictionary.take(column.codes[rows.argsort()] - _ONE).array()
                if self.kind == NUMBER and values.dtype == object and _fits_floats(np.sort(values)):
                    return values.astype(np.float64)
                return values
        pieces = [(c, rows) for c, rows in self.compacted().pieces if len(c.codes)]
        if any(column.kind != self.kind for column, _ in pieces):
            raise TypeError("these indexes hold different kinds of value in one field")
        if self.kind == LIST:
            return _lists(self.size, pieces)
        pieces = [(column, rows) for column, rows in pieces if len(column.dictionary)]
        distinct = [column.dictionary.array() for column, _ in pieces]
        is_whole = sum(np.count_nonzero(column.codes) for column, _ in pieces) == self.size
        dtype = _common_type(self.kind, distinct, is_whole)
        if self.kind == DATE and not distinct:  # as the field's other values are, if they are near
            others = (c.dictionary.take(np.arange(1)) for c, _ in self.pieces if len(c.dictionary))
            dtype = next((first.array().dtype for first in others), np.dtype("datetime64[D]"))
        gap = np.zeros(1, dtype) if is_whole else np.array([None]).astype(dtype)
        values = np.repeat(gap, self.size)
        for (column, rows), held in zip(pieces, distinct, strict=True):
            values[rows] = np.concatenate([gap, held.astype(dtype, copy=False)])[column.codes]
        return values


def _common_type(kind: str | None, arrays: list[Array], is_whole: bool) -> Any:
    types = {array.dtype for array in arrays}
    if len(types) == 1 and arrays[0].dtype != object and (is_whole or arrays[0].dtype.kind == "M"):
        return types.pop()
    if kind == NUMBER and all(map(_fits_floats, arrays)):
        return np.float64
    return object


def _fits_floats(ascending: Array) -> bool:
    if ascending.dtype == np.float64:
        return True
    below = ascending[: ascending.searchsorted(-_EXACT_AS_FLOAT)]
    above = ascending[ascending.searchsorted(_EXACT_AS_FLOAT, "right") :]
    return all(isinstance(number, float) for number in chain(below, above))


def _lists(size: int, pieces: list[tuple[Column, Array]]) -> Array:
    values = np.full(size, None)
    for column, rows in pieces:
        distinct = np.array([None, *column.values_at(np.arange(len(column.dictionary)))])
        items, bounds = distinct[column.codes].tolist(), column.starts.tolist()
        lists: Iterable[Any] = (
            None if first == last else [] if items[first] is None else items[first:last]
            for first, last in pairwise(bounds)
        )
        values[rows] = np.fromiter(lists, object, len(rows))
    return values
