"""Long tables for people. Those of ids, ranks and scores are laid out in compiled code."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from termspace._base._strings import Strings
from termspace._base.plain_text import for_terminal, width
from termspace._base.table import TINY, cell
from termspace.cli import terminal
from termspace.cli._rows import Cells, join_rows, longest_within
from termspace.cli.encoders import Blocks, plain_values

_ALIGNED_ROWS = 10_000  # a longer table is aligned this many rows at a time
_PRINTABLE = bytes(range(0x20, 0x7F))
_HUGE = 1e14
_NUMERIC = ({np.dtype(np.int64)}, {np.dtype(np.float32)})


def stretches(names: Sequence[str], blocks: Blocks) -> Iterator[str]:
    waiting: list[list[Any]] = []
    header = True
    for block in chain(blocks, [None]):
        waiting += [block] if block else []
        if block is None or sum(len(each[0]) for each in waiting) >= _ALIGNED_ROWS:
            table = {name: _joined([each[at] for each in waiting]) for at, name in enumerate(names)}
            yield _compiled(table, header) or _general(table, header)
            waiting, header = [], False


def _joined(pieces: list[Any]) -> Any:
    if {getattr(piece, "dtype", None) for piece in pieces} in _NUMERIC:
        return np.concatenate(pieces)
    if set(map(type, pieces)) == {Strings}:
        return Strings.concatenate(pieces)
    return list(chain.from_iterable(map(plain_values, pieces)))


def _general(table: dict[str, Any], header: bool) -> str:
    plain = {name: plain_values(column) for name, column in table.items()}
    return "\n".join([*terminal.aligned(plain, header=header), ""])


def _compiled(table: dict[str, Any], header: bool) -> str | None:
    """The same as `_general`, if every column is simple and the last needs no trimming."""
    widest = {name: _widest(column) for name, column in table.items()}
    if None in widest.values() or isinstance([*widest.values()][-1], str):
        return None
    cells = [
        Cells(
            "  " * (at > 0),
            column,
            max(width(for_terminal(name)) * header, len(cell(widest[name]))),
        )
        for at, (name, column) in enumerate(table.items())
    ]
    heading = terminal.aligned({name: [value] for name, value in widest.items()})[0]
    return f"{heading}\n" * header + join_rows(cells, "\n").decode()


def _widest(column: Any) -> str | float | None:
    """A value as wide as any in the column, or None if it is not a simple one."""
    if isinstance(column, list):
        return None
    if isinstance(column, Strings):
        longest = longest_within(column, _PRINTABLE, _PRINTABLE)
        return "x" * longest if longest else None
    if column.dtype == np.float32:
        sizes = np.abs(column, dtype=np.float64)
        if not TINY <= sizes.min() <= sizes.max() < _HUGE:
            return None
    ends: list[float] = [column.min().item(), column.max().item()]
    return max(ends, key=lambda value: len(cell(value)))
