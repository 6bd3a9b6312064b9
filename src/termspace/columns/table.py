"""The typed metadata of one segment's documents."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress

# Memory follows the number of values, not fields x documents; but `row` visits every field.
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from termspace._base.arrays import Array, Arrays, Bools, Bytes
from termspace._base.lazy import LazyModule
from termspace.columns.values import KIND_OF_TYPE, KINDS, UNSET, plain
from termspace.storage.array_checks import take

if TYPE_CHECKING:
    from termspace.columns import column as one_column
    from termspace.columns.column import Column
else:
    one_column = LazyModule("termspace.columns.column")

MAX_FIELDS = 4096

Row = Mapping[str, Any] | None


class MetadataTable:
    """Immutable columns by field name. `kinds` gives each field's kind, one of KINDS.

    `unset` names the fields that were given only nulls. They have no kind yet, and no column, but
    a filter on one is no spelling mistake.
    """

    unset: frozenset[str] = frozenset()

    def __init__(
        self, fields: Mapping[str, "Column"], size: int, unset: Iterable[str] = ()
    ) -> None:
        self.unset = frozenset(unset).difference(fields)
        self.fields = dict(fields)
        self.size = size
        self.kinds = {name: column.kind for name, column in fields.items()}

    @classmethod
    def build(cls, rows: Sequence[Row], first: int, kinds: Mapping[str, str]) -> Self:
        """Errors number the rows from `first`. `kinds` are those that the index already has."""
        fields, given = {}, _by_field(rows, first, kinds)
        for name, (numbers, values) in given.items():
            values = _plain_values(name, first, numbers, values)
            if None in values:
                present = [value is not None for value in values]
                numbers, values = list(compress(numbers, present)), list(compress(values, present))
            if not values:
                continue
            kind = kinds.get(name, UNSET)
            if kind == UNSET:
                kind = KIND_OF_TYPE[type(values[0])]
            _check_kind(name, kind, first, numbers, values)
            try:
                fields[name] = one_column.Column.build(
                    kind, len(rows), np.array(numbers, np.uint32), values
                )
            except OverflowError:
                at = next(at for at, value in enumerate(values) if _is_too_wide(value))
                where = _place(name, first + numbers[at])
                raise ValueError(f"{where}: an integer must fit in 64 signed bits") from None
        return cls(fields, len(rows), given.keys() - kinds.keys())

    @classmethod
    def concatenate(cls, parts: Sequence[tuple["MetadataTable", Bools | None]]) -> Self:
        """The kept rows of all the parts, in order. What only dropped rows held is gone."""
        pieces: dict[str, list[tuple[Column, Array, Array]]] = defaultdict(list)
        size = 0
        for columns, keep in parts:
            if keep is None and not columns.fields:
                size += columns.size
                continue
            keep = np.ones(columns.size, bool) if keep is None else keep
            renumbered = size + np.cumsum(keep) - 1
            for name, column in columns.fields.items():
                documents, codes = column.entries()
                kept = keep[documents]
                if kept.any():
                    pieces[name].append((column, renumbered[documents[kept]], codes[kept]))
            size += int(np.count_nonzero(keep))
        for name, found in pieces.items():
            kinds = sorted({column.kind for column, _, _ in found})
            if len(kinds) > 1:
                raise TypeError(f"metadata field {name!r} is both a {kinds[0]} and a {kinds[1]}")
        fields = {name: one_column.Column.merge(size, found) for name, found in pieces.items()}
        return cls(fields, size, chain.from_iterable(columns.unset for columns, _ in parts))

    @classmethod
    def from_arrays(cls, arrays: Arrays, size: int) -> Self:
        """The inverse of `arrays`. Raises ValueError if they are not columns of `size` rows."""
        if not arrays:
            return cls({}, size)
        kinds = _read_json(arrays, "fields")
        if not isinstance(kinds, dict) or any(kind not in KINDS for kind in kinds.values()):
            raise ValueError("array 'fields' does not give the fields' kinds")
        fields = {
            name: one_column.Column.from_arrays(kind, size, arrays, f"{place}.")
            for place, (name, kind) in enumerate(kinds.items())
        }
        unset = _read_json(arrays, "unset") if "unset" in arrays else []
        if not isinstance(unset, list) or not all(isinstance(name, str) for name in unset):
            raise ValueError("array 'unset' does not name fields")
        return cls(fields, size, unset)

    def arrays(self) -> dict[str, Array]:
        if not self.fields and not self.unset:
            return {}
        arrays: dict[str, Array] = {"fields": _as_json(self.kinds)}
        if self.unset:
            arrays["unset"] = _as_json(sorted(self.unset))
        for place, column in enumerate(self.fields.values()):
            arrays |= {f"{place}.{key}": array for key, array in column.arrays().items()}
        return arrays

    def row(self, number: int) -> dict[str, Any]:
        """A document's metadata, without the fields that it lacks."""
        if not 0 <= number < self.size:
            raise IndexError(f"no document {number} among {self.size}")
        found = ((name, column.value(int(number))) for name, column in self.fields.items())
        return {name: value for name, value in found if value is not None}


def check_field(name: str, kinds: Mapping[str, str]) -> str:
    """The kind of a field that a user has named."""
    if name not in kinds:
        known = ", ".join(map(repr, sorted(kinds))) or "none"
        raise ValueError(f"no metadata field {name!r}; the index has {known}")
    return kinds[name]


def kinds_with(kinds: Mapping[str, str], tables: Iterable[MetadataTable]) -> dict[str, str]:
    """An index's kinds once it has these tables too. A field's first value settles its kind."""
    joint = dict(kinds)
    for table in tables:
        joint |= dict.fromkeys(sorted(table.unset.difference(joint)), UNSET) | table.kinds
    return joint


def _as_json(value: Any) -> Bytes:
    text = json.dumps(value, ensure_ascii=False)
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)


def _read_json(arrays: Arrays, name: str) -> Any:
    return json.loads(take(arrays, name, "u1").tobytes().decode("utf-8", "surrogatepass"))


def _place(name: str, document: int) -> str:
    return f"metadata field {name!r} of document {document}"


def _is_too_wide(value: Any) -> bool:
    return type(value) is int and not -(2**63) <= value < 2**63


def _by_field(
    rows: Sequence[Row], first: int, kinds: Mapping[str, str]
) -> dict[str, tuple[list[int], list[Any]]]:
    """For each field, the rows that mention it and their values."""
    found: dict[str, tuple[list[int], list[Any]]] = {}
    room = MAX_FIELDS - len(kinds)
    for number, row in enumerate(rows):
        if row is None:
            continue
        if type(row) is not dict and not isinstance(row, Mapping):
            raise TypeError(
                f"the metadata of document {first + number} must be a mapping or None, "
                f"not {type(row).__name__}"
            )
        for name, value in row.items():
            if name not in found:
                room -= name not in kinds
                _check_new_field(name, first + number, room)
                found[str.__str__(name)] = [], []
            numbers, values = found[name]
            numbers.append(number)
            values.append(value)
    return found


def _check_new_field(name: Any, document: int, room: int) -> None:
    if not isinstance(name, str):
        raise TypeError(f"{_place(name, document)}: a field's name must be a string")
    if room < 0:
        raise ValueError(
            f"{_place(name, document)}: an index has at most {MAX_FIELDS} metadata fields; "
            "put such names in a list of strings"
        )


def _plain_values(name: str, first: int, numbers: list[int], values: list[Any]) -> list[Any]:
    types = set(map(type, values)) - {type(None)}
    if types == {list}:
        if set(map(type, chain.from_iterable(filter(None, values)))) <= {str}:
            return values
    elif types <= KIND_OF_TYPE.keys() - {list}:
        return [value if value == value else None for value in values] if float in types else values
    converted: list[Any] = []
    try:
        for value in values:
            converted.append(plain(value))
    except (TypeError, ValueError) as error:
        raise type(error)(f"{_place(name, first + numbers[len(converted)])}: {error}") from None
    return converted


def _check_kind(name: str, kind: str, first: int, numbers: list[int], values: list[Any]) -> None:
    if all(KIND_OF_TYPE[found] == kind for found in set(map(type, values))):
        return
    for number, value in zip(numbers, values, strict=True):
        if (found := KIND_OF_TYPE[type(value)]) != kind:
            raise TypeError(
                f"{_place(name, first + number)} is a {found}, but in earlier documents a {kind}"
            )
