"""Users' ids for the documents of one segment: all int64 or all strings."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from numbers import Integral
from typing import Any, TypeAlias
from uuid import UUID

import numpy as np

from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Array, Arrays, Bools, Ints, Numbers
from termspace._base.lazy import lazy
from termspace._base.missing import is_missing
from termspace.storage.array_checks import take

Id: TypeAlias = int | str | UUID  # a UUID is held, and comes back, as its text

_MOST_DIGITS = 40  # far past int64; making an int of Decimal("1e999999") would take long
_MANY = 4096  # so many ids are searched for in order: each then finds its path in the cache


def kind_of(value: object) -> type | None:
    """The type of id that a value stands for, if any."""
    if isinstance(value, str | UUID):
        return str
    if isinstance(value, Decimal):
        is_whole = value.is_finite() and value == value.to_integral_value()
        return int if is_whole and value.adjusted() < _MOST_DIGITS else None
    return int if isinstance(value, Integral) and not isinstance(value, bool) else None


def _check_ids(given: list[Any], kind: type | None, first: int) -> None:
    # Nulls come first, since one of them makes pandas turn a whole column of integers into floats.
    for position, value in enumerate(given, first):
        if is_missing(value):
            has_floats = any(isinstance(each, float) and each == each for each in given)
            cast = " and then column.astype(int)" if has_floats else ""
            raise TypeError(
                f"the id at position {position} is missing ({value!r}); give it one, or drop "
                f"its row, as with pandas' frame.dropna(subset=[name]){cast}"
            )
    for position, value in enumerate(given, first):
        if kind is None or kind_of(value) is not kind:
            allowed = f"are all {kind.__name__}" if kind else "must be str or int"
            raise TypeError(f"the id at position {position} is {value!r}; ids {allowed}")


def spells_integer(text: str) -> bool:
    """Whether this is just how an integer id would be printed."""
    return bool(re.fullmatch(r"0|-?[1-9][0-9]{0,18}", text)) and -(2**63) <= int(text) < 2**63


class Ids:
    def __init__(self, values: Ints | Strings) -> None:
        self.values = values
        self.kind: type = str if isinstance(values, Strings) else int

    @staticmethod
    def of(given: list[Any], kind: type | None = None, first: int = 0) -> "Ids":
        """Check users' ids: of `kind`, or else like the first. Errors count from `first`."""
        kind = kind or (kind_of(given[0]) if given else int)
        if not set(map(type, given)) <= {kind}:
            _check_ids(given, kind, first)
            given = [str(value) if isinstance(value, UUID) else value for value in given]
        if kind is str:
            return Ids(Strings.encode(given))
        try:
            return Ids(np.fromiter(map(int, given), np.int64, len(given)))
        except OverflowError:
            raise ValueError(f"the id {max(given, key=abs)} does not fit in int64") from None

    @staticmethod
    def concatenate(parts: Sequence["Ids"]) -> "Ids":
        ranges = [part.column for part in parts if isinstance(part, IdRange)]
        if len(ranges) == len(parts) and all(a.stop == b.start for a, b in pairwise(ranges)):
            return IdRange(ranges[0].start, sum(map(len, ranges)))
        values: list[Any] = [part.values for part in parts]
        return Ids(Strings.concatenate(values) if parts[0].kind is str else np.concatenate(values))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, number: int) -> Id:
        found: Id = self.take(np.array([number], np.int64)).values.tolist()[0]
        return found

    def take(self, numbers: Ints) -> "Ids":
        return Ids(self.values.take(numbers))

    @lazy
    def _sorted(self) -> tuple[Numbers, Bools]:
        if isinstance(self.values, Strings):
            return sort_strings(self.values)
        order = np.argsort(self.values, kind="stable")
        ascending = self.values[order]
        return order.astype(np.uint32), np.append(False, ascending[1:] == ascending[:-1])

    @lazy
    def _ascending(self) -> Ints:
        assert not isinstance(self.values, Strings)
        rising = (self.values[1:] > self.values[:-1]).all()
        return self.values if rising else self.values[self._sorted[0]]

    @property
    def highest(self) -> int | None:
        return None if isinstance(self.values, Strings) else int(self.values.max())

    @property
    def column(self) -> range | Ints | Strings:
        return self.values

    def first_repeat(self) -> int | None:
        """The position of the first id that an earlier one equals."""
        order, repeats = self._sorted
        return int(order[repeats].min()) if repeats.any() else None

    def find(self, wanted: "Ids") -> Ints:
        """The position of each wanted id, or -1."""
        if min(len(self), len(wanted)) < _MANY:
            return self._search(wanted)
        order, positions = wanted._sorted[0].astype(np.int64), np.empty(len(wanted), np.int64)
        positions[order] = self._search(wanted.take(order))
        return positions

    def position(self, wanted: "Ids") -> int:
        """`find` for a lone id."""
        return int(self._search(wanted).item())

    def _search(self, wanted: "Ids") -> Ints:
        if isinstance(self.values, Strings):
            assert isinstance(wanted.values, Strings)
            return self.values.find(wanted.values, self._sorted[0])
        assert not isinstance(wanted.values, Strings)
        ranks = np.minimum(self._ascending.searchsorted(wanted.values), len(self) - 1)
        positions = ranks if self._ascending is self.values else self._sorted[0][ranks]
        return np.where(self._ascending[ranks] == wanted.values, positions.astype(np.int64), -1)

    def arrays(self) -> dict[str, Array]:
        if isinstance(self.values, Strings):
            return {"data": self.values.data, "offsets": self.values.offsets}
        if (np.diff(self.values) == 1).all():
            return {"first": self.values[:1]}
        return {"values": self.values}

    @staticmethod
    def from_arrays(arrays: Arrays, size: int) -> "Ids":
        if "data" in arrays:
            strings = Strings(arrays["data"], arrays["offsets"])
            strings.check(ascending=False)
            ids = Ids(strings)
        elif "first" in arrays:
            first = take(arrays, "first", "i8")
            wraps_round = first.item() + size > 2**63
            ids = Ids(first + np.arange(size)) if wraps_round else IdRange(first.item(), size)
        else:
            ids = Ids(take(arrays, "values", "i8"))
        if len(ids) != size:
            raise ValueError("the ids do not match the documents")
        return ids


class IdRange(Ids):
    """Consecutive integers, such as the default ids, which need no array."""

    kind = int

    def __init__(self, first: int, size: int) -> None:
        self._range = range(first, first + size)

    @lazy
    def values(self) -> Ints:
        return self._range.start + np.arange(len(self._range))

    def __len__(self) -> int:
        return len(self._range)

    @property
    def highest(self) -> int:
        return self._range[-1]

    @property
    def column(self) -> range:
        return self._range

    def first_repeat(self) -> None:
        return None

    def find(self, wanted: Ids) -> Ints:
        ids: Any = wanted.values
        first = self._range.start
        return np.where((ids >= first) & (ids <= self.highest), ids - first, -1)

    def position(self, wanted: Ids) -> int:
        ids: Any = wanted.values
        value: int = ids.item()
        return value - self._range.start if value in self._range else -1

    def arrays(self) -> dict[str, Array]:
        return {"first": np.array([self._range.start], np.int64)}
