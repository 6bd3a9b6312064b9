"""Tables as CSV, JSON, JSON Lines and TREC runs. A block is a list of equally long columns."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array
from termspace.cli import escapes
from termspace.cli._rows import Cells, join_rows

Blocks: TypeAlias = Iterator[list[Any]]
Encoded: TypeAlias = Iterator[bytes]


def plain_values(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray | Strings):
        values: list[Any] = column.tolist()
        return values
    if any(issubclass(kind, np.generic) for kind in set(map(type, column))):
        return [value.item() if isinstance(value, np.generic) else value for value in column]
    return list(column)


def _cells(
    column: Any, escape: Callable[[str], str], other: Callable[[Any], str]
) -> tuple[Strings | Array, bool]:
    """What `Cells` takes, and whether the values were all strings."""
    if isinstance(column, np.ndarray):
        if column.dtype.kind in "iu" and np.can_cast(column.dtype, np.int64):
            return np.ascontiguousarray(column, np.int64), False
        if column.dtype == np.float32 and np.isfinite(column).all():
            return np.ascontiguousarray(column), False
    if not isinstance(column, Strings):
        values = plain_values(column)
        if not all(issubclass(kind, str) for kind in set(map(type, values))):
            return Strings.encode(list(map(other, values))), False
        column = Strings.encode(values)
    return escapes.escape_all(column, escape), True


def _escaped(names: Sequence[str], escape: Callable[[str], str]) -> list[str]:
    return escapes.escape_all(Strings.encode(list(names)), escape).tolist()


def _json_value(value: Any) -> str:
    if type(value) in (int, float):
        return repr(value) if type(value) is int or math.isfinite(value) else "null"
    return escapes.inert_json(json.dumps(value, ensure_ascii=False, default=_jsonable))


def _jsonable(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def _csv_value(value: Any) -> str:
    if value is None or isinstance(value, int | float):
        return "" if value is None or value != value else str(value)
    nested = isinstance(value, list | tuple | dict)
    return escapes.for_csv(_json_value(value) if nested else str(value))


def _csv(names: Sequence[str], blocks: Blocks) -> Encoded:
    yield (",".join(_escaped(names, escapes.for_csv)) + "\n").encode()
    for block in blocks:
        cells = (_cells(column, escapes.for_csv, _csv_value)[0] for column in block)
        yield join_rows([Cells("," * (at > 0), each) for at, each in enumerate(cells)], "\n")


def _json_lines(
    names: Sequence[str], blocks: Blocks, before: str = "", after: str = "\n"
) -> Encoded:
    keys = _escaped(names, escapes.for_json)
    for block in blocks:
        columns, opening, quote = [], before + "{", ""
        for key, column in zip(keys, block, strict=True):
            cells, are_strings = _cells(column, escapes.for_json, _json_value)
            quote = '"' * are_strings
            columns.append(Cells(f'{opening}"{key}": {quote}', cells))
            opening = f"{quote}, "
        yield join_rows(columns, quote + "}" + after)


def _json(names: Sequence[str], blocks: Blocks) -> Encoded:
    rows = _json_lines(names, blocks, ",\n", "")
    yield b"[" + next(rows, b"").removeprefix(b",")
    yield from rows
    yield b"\n]\n"


def _trec(names: Sequence[str], blocks: Blocks) -> Encoded:
    for block in blocks:
        cells = (_cells(column, escapes.for_trec, str)[0] for column in block)
        yield join_rows(list(map(Cells, ("", " Q0 ", " ", " "), cells)), " termspace\n")


ENCODERS: dict[str, Callable[[Sequence[str], Blocks], Encoded]] = {
    "csv": _csv,
    "json": _json,
    "jsonl": _json_lines,
    "trec": _trec,
}
