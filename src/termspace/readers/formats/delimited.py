"""CSV and TSV. The separator is the one that makes sense of the first rows."""

import _csv
import csv
import importlib.util
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from termspace.errors import ReadError
from termspace.readers import limits
from termspace.readers.grid import HEAD_ROWS, count_filled, count_headings, find_header, grid_tables
from termspace.readers.source import Chosen, Place, Reading, open_text
from termspace.readers.table import Table

_ID_AND_TEXT = re.compile(r"[^\s,;\d]*+\d\S*+ *+\t[^\t]*+\s*+")


def _own_parser() -> Any:
    """A second instance of the module behind `csv`. Its limit on a cell's length belongs to the
    module, and the host program's must stay as it is, in every thread."""
    assert _csv.__spec__ and _csv.__spec__.loader
    module = importlib.util.module_from_spec(_csv.__spec__)
    _csv.__spec__.loader.exec_module(module)
    module.field_size_limit(limits.RECORD_BYTES)
    return module


_PARSER = _own_parser()


def read_csv(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding) as stream:
        yield from parse(path, stream, reading, ",;\t|")


def read_tsv(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding) as stream:
        yield from parse(path, stream, reading, "\t,;|")


def parse(path: str, lines: Iterator[str], reading: Reading, separators: str) -> Iterator[Table]:
    head = list(islice(lines, 10 * HEAD_ROWS))
    fits = {separator: _fit(head, separator, reading) for separator in separators}
    separator = max(fits, key=fits.__getitem__)
    first = next((line for line in head if line.strip()), "")
    rows = _rows(path, chain(head, lines), separator, reading.quoting)
    if not fits[separator][0] and _ID_AND_TEXT.fullmatch(first):
        # As MS MARCO keeps passages: no header, and quotes are text unless even the id has them.
        quoting = reading.quoting
        if quoting is None:
            quoting = first.startswith('"')
        rows = _rows(path, chain(head, lines), "\t", quoting)
        rows = chain([(0, ["id", "text"])], rows)
        reading.chosen.append(Chosen(path, "header", "none; each line is an id, a tab and a text"))
    for table in grid_tables(path, rows, reading):
        yield replace(table, semicolons=separator == ";")


def _fit(head: list[str], separator: str, reading: Reading) -> tuple[int, bool, float]:
    """Known names in the header, whether it is split at all, and the share of rows as wide."""
    rows = []
    with suppress(ReadError):  # the head may end inside a cell; real faults are met again later
        for _, row in islice(_rows("", head, separator, reading.quoting), HEAD_ROWS):
            if count_filled(row):
                rows.append(row)
    if not rows:
        return 0, False, 0.0
    header, *body = rows[find_header(rows, reading.headings) :]
    share = sum(len(row) == len(header) for row in body) / max(len(body), 1)
    return count_headings(header, reading.headings), len(header) > 1, share


def _rows(
    path: str, lines: Iterable[str], separator: str, quoting: bool | None
) -> Iterator[tuple[int, list[str]]]:
    reader = _PARSER.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if quoting is False else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,  # or one stray quote would swallow the records after it
    )
    start, wary = 1, quoting is None and separator == "\t"
    try:
        for row in reader:
            if wary and reader.line_num > start and any("\t" in c and "\n" in c for c in row):
                raise Place(path, start).error(
                    f"a quoted cell runs to line {reader.line_num} and holds tabs, so it may have "
                    "swallowed records; use --no-quoting if quotes are ordinary text in this "
                    "file, or --quoting if the cell is meant"
                )
            yield start, row
            start = reader.line_num + 1
    except _PARSER.Error as error:
        if "field limit" in str(error):
            limits.check_record(limits.RECORD_BYTES + 1, f"the cell that starts on line {start}")
        raise Place(path, start).error(
            "a quoted cell does not end at a separator; double the quotes inside it, "
            "or use --no-quoting if quotes are ordinary text in this file"
        ) from error
