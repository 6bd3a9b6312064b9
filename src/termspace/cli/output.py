"""Results on standard output, in any format, and messages on standard error.

A table maps each column's name to a list, a NumPy array or `Strings`. All escaping happens here:
give these functions users' text as it is.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias

from termspace._base._strings import Strings
from termspace._base.lazy import LazyModule
from termspace._base.plain_text import for_terminal
from termspace.cli import terminal

if TYPE_CHECKING:
    from termspace.cli import aligned, encoders
else:
    aligned = LazyModule("termspace.cli.aligned")
    encoders = LazyModule("termspace.cli.encoders")

Table: TypeAlias = Mapping[str, Any]

FORMATS = ("table", "json", "jsonl", "csv")
_BLOCK_ROWS = 1 << 14


class ReaderLeftError(Exception):
    """Standard output was closed, as by `head`. That is success, so a command prints last."""


def say(message: str) -> None:
    """One line on standard error. The work goes on, even if nobody can hear of it."""
    try:
        print(f"termspace: {for_terminal(message)}", file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """Otherwise Python would try the unwritten text again at exit, and complain."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _write(content: str | bytes) -> None:
    try:
        if isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.buffer.write(content)  # UTF-8, whatever the locale
        sys.stdout.flush()
    except OSError as error:
        silence(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise ReaderLeftError from error
        raise OSError(error.errno, error.strerror, "standard output") from error


def write_text(text: str) -> None:
    """Text that is escaped and laid out already."""
    _write(text + "\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def write_line(text: str = "", *, bold: bool = False) -> None:
    """A heading or a remark among the results, for `--format table`."""
    write_text(terminal.styled(for_terminal(text), bold=bold))


def write_table(table: Table, format: str = "table") -> None:
    write_tables(list(table), [table], format)


def write_record(record: Mapping[str, Any], format: str = "table") -> None:
    """Named values: one to a line, one JSON object, or one CSV row."""
    if format == "table":
        names = [name.replace("_", " ") for name in record]
        table = {"name": names, "value": list(map(terminal.fact, record.values()))}
        write_text("\n".join(terminal.aligned(table, header=False)))
    else:
        row = {name: [value] for name, value in record.items()}
        write_table(row, "jsonl" if format == "json" else format)


def write_tables(names: Sequence[str], tables: Iterable[Table], format: str = "table") -> None:
    """One table that arrives in parts. For "trec", the names are query, id, rank and score."""
    blocks: Iterator[list[Any]] = (block for table in tables for block in _blocks(names, table))
    first = next(blocks, None)  # before any output, so that an early failure prints no header
    blocks = chain([first] if first else [], blocks)
    encode = aligned.stretches if format == "table" else encoders.ENCODERS[format]
    for encoded in encode(names, blocks):
        _write(encoded)


def _blocks(names: Sequence[str], table: Table) -> Iterator[list[Any]]:
    for start in range(0, len(table[names[0]]), _BLOCK_ROWS):
        yield [_stretch(table[name], start, start + _BLOCK_ROWS) for name in names]


def _stretch(column: Any, start: int, end: int) -> Any:
    return column.between(start, end) if isinstance(column, Strings) else column[start:end]
