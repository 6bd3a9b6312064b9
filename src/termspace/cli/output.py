"""Results on standard output, in any format, and messages on standard error.

A table maps each column's name to a list or a NumPy array. All escaping happens here: give these
functions users' text as it is.
"""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from termspace.cli import escapes, terminal

Table: TypeAlias = Mapping[str, Any]

FORMATS = ("table", "json", "jsonl", "csv")
_BLOCK_ROWS = 1 << 14
_ALIGNED_ROWS = 10_000  # a longer table is aligned this many rows at a time


def say(message: str) -> None:
    """One line on standard error."""
    print(f"termspace: {escapes.for_terminal(message)}", file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def write_line(text: str = "", *, bold: bool = False) -> None:
    """A heading or a remark among the results, for `--format table`."""
    print(terminal.styled(escapes.for_terminal(text), bold=bold))


def write_table(table: Table, format: str = "table") -> None:
    write_tables(list(table), [table], format)


def write_tables(names: Sequence[str], tables: Iterable[Table], format: str = "table") -> None:
    """One table that arrives in parts. For "trec", the names are query, id, rank and score."""
    blocks = (block for table in tables for block in _blocks(names, table))
    first = next(blocks, None)  # before any output, so that an early failure prints no header
    blocks = chain([first] if first else [], blocks)
    if format == "table":
        _write_aligned(names, blocks)
        return
    sys.stdout.flush()
    for text in _ENCODERS[format](names, blocks):
        sys.stdout.buffer.write(text.encode())  # UTF-8, whatever the locale
        sys.stdout.buffer.flush()


def _blocks(names: Sequence[str], table: Table) -> Iterator[list[Any]]:
    for start in range(0, len(table[names[0]]), _BLOCK_ROWS):
        yield [table[name][start : start + _BLOCK_ROWS] for name in names]


def _values(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray):
        values: list[Any] = column.tolist()
        return values
    if any(issubclass(kind, np.generic) for kind in set(map(type, column))):
        return [value.item() if isinstance(value, np.generic) else value for value in column]
    return list(column)


def _write_aligned(names: Sequence[str], blocks: Iterator[list[Any]]) -> None:
    waiting: dict[str, list[Any]] = {name: [] for name in names}
    header = True
    for block in chain(blocks, [None]):
        for name, column in zip(names, block or (), strict=False):
            waiting[name] += _values(column)
        if block is None or len(waiting[names[0]]) >= _ALIGNED_ROWS:
            sys.stdout.write("".join(f"{x}\n" for x in terminal.aligned(waiting, header=header)))
            waiting, header = {name: [] for name in names}, False


def _fields(
    block: list[Any], escape: Callable[[str], str], other: Callable[[Any], str], quote: str = ""
) -> tuple[list[str], tuple[Any, ...]]:
    """Each column's % code, and all cells row by row: one % then formats the whole block."""
    codes, cells = [], [None] * (len(block) * len(block[0]))
    for at, column in enumerate(block):
        values = _values(column)
        kind = column.dtype.kind if isinstance(column, np.ndarray) else ""
        if kind in ("i", "u"):
            code = "%d"
        elif kind == "f" and np.isfinite(column).all():
            code = "%.9g" if column.itemsize == 4 else "%r"  # nine digits tell float32s apart
        elif set(map(type, values)) == {str}:
            code, values = f"{quote}%s{quote}", escapes.escape_all(values, escape)
        else:
            code, values = "%s", list(map(other, values))
        codes.append(code)
        cells[at :: len(block)] = values
    return codes, tuple(cells)


def _json_value(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return "null"
    return escapes.inert_json(json.dumps(value, ensure_ascii=False, default=_plain))


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def _csv_value(value: Any) -> str:
    if value is None or isinstance(value, int | float):
        return "" if value is None or value != value else str(value)
    nested = isinstance(value, list | tuple | dict)
    return escapes.for_csv(_json_value(value) if nested else str(value))


def _csv(names: Sequence[str], blocks: Iterator[list[Any]]) -> Iterator[str]:
    yield ",".join(map(escapes.for_csv, names)) + "\n"
    for block in blocks:
        codes, cells = _fields(block, escapes.for_csv, _csv_value)
        yield (",".join(codes) + "\n") * len(block[0]) % cells


def _json_lines(
    names: Sequence[str], blocks: Iterator[list[Any]], before: str = "", after: str = "\n"
) -> Iterator[str]:
    keys = [f'"{escapes.for_json(name)}": '.replace("%", "%%") for name in names]
    for block in blocks:
        codes, cells = _fields(block, escapes.for_json, _json_value, '"')
        row = ", ".join(map(str.__add__, keys, codes))
        yield f"{before}{{{row}}}{after}" * len(block[0]) % cells


def _json(names: Sequence[str], blocks: Iterator[list[Any]]) -> Iterator[str]:
    rows = _json_lines(names, blocks, ",\n", "")
    yield "[" + next(rows, "").removeprefix(",")
    yield from rows
    yield "\n]\n"


def _trec(names: Sequence[str], blocks: Iterator[list[Any]]) -> Iterator[str]:
    for block in blocks:
        codes, cells = _fields(block, escapes.for_trec, str)
        yield "{} Q0 {} {} {} termspace\n".format(*codes) * len(block[0]) % cells


_ENCODERS: dict[str, Callable[[Sequence[str], Iterator[list[Any]]], Iterator[str]]] = {
    "csv": _csv,
    "json": _json,
    "jsonl": _json_lines,
    "trec": _trec,
}
