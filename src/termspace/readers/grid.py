"""Rows of cells as people lay them out: a title above the header, empty rows, ragged ends."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from termspace.readers import limits
from termspace.readers.columns import column_key
from termspace.readers.source import Chosen, Place, Reading
from termspace.readers.table import Table, as_text, chunks

HEAD_ROWS = 100
# Under a header, a row of only these gives units or draws a rule: it holds no word to search for.
_UNIT = re.compile(r"[-–—=_:\s$€£¥₹%°()\[\]]*")
_NUMBER = re.compile(r"-?[\d.]+")
Row = list[Any]


def count_filled(row: Row) -> int:
    if row.count("") == len(row):  # as are most rows of a sheet with a stray cell
        return 0
    return sum(1 for cell in row if as_text(cell).strip())


def count_headings(row: Row, headings: frozenset[str]) -> int:
    return len(headings & {column_key(c) for c in row if isinstance(c, str) and len(c) < 200})


def find_header(rows: Sequence[Row], headings: frozenset[str]) -> int:
    """The position of the header among the first rows, which must all be filled.

    It is the first row with a known name that spans the table. Failing that, it is the row with
    the most known names, no lower than the first full row. A lower row needs two known names, or
    a cell that reads "text" would hide the rows above it.
    """
    filled = [[i for i, cell in enumerate(row) if as_text(cell).strip()] for row in rows]
    ends = [cells[-1] + 1 for cells in filled]
    widths = [cells[0] + len(cells) for cells in filled]  # a column of row labels may have no name
    width, end = _usual(widths), _usual(ends)
    first_full = next(i for i, count in enumerate(widths) if count >= width)
    known = [
        0 if _NUMBER.fullmatch(as_text(row[cells[0]])) else count_headings(row, headings)
        for row, cells in zip(rows, filled, strict=True)
    ]
    if not any(known[: first_full + 1]):
        # A title is as wide as a table of one column.
        needed = 1 if width == 1 else 2
        return next((i for i, count in enumerate(known[:10]) if count >= needed), first_full)
    upper = range(first_full + 1)
    spanning = (i for i in upper if known[i] and ends[i] >= end)
    return next(spanning, max(upper, key=lambda i: (known[i], widths[i], -i)))


def _usual(sizes: list[int]) -> int:
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size))


def grid_tables(
    file: str, rows: Iterable[tuple[int, Row]], reading: Reading, unit: str = "line"
) -> Iterator[Table]:
    """Tables from numbered rows, the header among them."""
    rows = iter(rows)
    head = list(islice((pair for pair in rows if count_filled(pair[1])), HEAD_ROWS))
    if not head:
        return
    at = find_header([row for _, row in head], reading.headings)
    number, header = head[at]
    limits.check_columns(len(header))
    if at:
        reading.chosen.append(Chosen(file, "header", f"{unit} {number}; what is above is left out"))
    names = _names(header, Place(file, number, unit))
    body = head[at + 1 :]
    if body and len(header) > 1 and all(_UNIT.fullmatch(as_text(c)) for c in body[0][1]):
        reading.chosen.append(
            Chosen(file, "header", f"{unit} {body.pop(0)[0]} too, which has only signs")
        )
    for chunk in chunks(chain(body, rows)):
        if kept := _records(chunk, header, Place(file, None, unit)):
            numbers, records = zip(*kept, strict=True)
            columns = dict(zip(names, zip(*records, strict=True), strict=True))
            yield Table(file, numbers, columns, unit)


def _names(header: Row, place: Place) -> list[str]:
    names = [" ".join(as_text(c).split()) or f"column {i}" for i, c in enumerate(header, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise place.error(f"{count} columns are named {name!r}; rename all but one")
    return names


def _records(chunk: list[tuple[int, Row]], header: Row, place: Place) -> list[tuple[int, Row]]:
    """The rows cut or padded to the header's width, without empty ones and repeated headers."""
    width = len(header)
    kept = []
    for number, row in chunk:
        if len(row) != width:
            if count_filled(row[width:]):
                raise place._replace(number=number).error(
                    f"{len(row)} cells in a table of {width} columns; "
                    "put quotes around a cell that holds the separator"
                )
            if len(row) == 1 and count_filled(row):
                raise place._replace(number=number).error(
                    f"one cell in a table of {width} columns; remove the line if it is a remark, "
                    "or put quotes around a cell that holds a line break"
                )
            row = (row + [""] * width)[:width]
        if (str(row[0]).strip() or count_filled(row)) and (row != header or width == 1):
            kept.append((number, row))
    return kept
