"""Spreadsheets, read by calamine."""

import io
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, TYPE_CHECKING

from termspace._base.extras import needs_extra
from termspace.readers.grid import HEAD_ROWS, count_headings, grid_tables
from termspace.readers.source import Chosen, Place, Reading, Skipped, open_seekable
from termspace.readers.table import Table

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook


def read(path: str, reading: Reading) -> Iterator[Table]:
    with needs_extra("xlsx"):
        from python_calamine import CalamineError, CalamineWorkbook
    with open_seekable(path) as stream:
        _check_size(path, stream)
        try:
            sheet = _choose_sheet(CalamineWorkbook.from_filelike(stream), path, reading)
        except CalamineError as error:
            raise Place(path).error(f"not a readable spreadsheet ({error})") from error
        if sheet is not None:
            rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
            for table in grid_tables(path, rows, reading, "row"):
                yield replace(table, typed=True)


def _check_size(path: str, stream: IO[bytes]) -> None:
    """The old .xls is no zip archive, and its sheets end at 65,536 rows of 256 cells."""
    from xml.parsers.expat import ExpatError
    from zipfile import BadZipFile

    from termspace.readers.formats import workbook_size

    try:
        if stream.read(2) == b"PK":
            workbook_size.check(stream, stream.seek(0, io.SEEK_END))
    except (
        BadZipFile,
        EOFError,
        ExpatError,
        RuntimeError,
        ValueError,
        struct.error,
        zlib.error,
    ) as error:
        raise Place(path).error(f"not a readable spreadsheet ({error})") from error
    stream.seek(0)


def _choose_sheet(book: "CalamineWorkbook", path: str, reading: Reading) -> "CalamineSheet | None":
    """The named sheet, or the first of those whose header has the most known names."""
    if reading.sheet is not None:
        if reading.sheet not in book.sheet_names:
            raise Place(path).error(
                f"no sheet {reading.sheet!r} for --sheet; there are {book.sheet_names}"
            )
        return book.get_sheet_by_name(reading.sheet)

    from python_calamine import SheetVisibleEnum

    hidden = {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}

    def promise(sheet: "CalamineSheet") -> tuple[bool, int]:
        head = sheet.to_python(nrows=HEAD_ROWS)
        return sheet.name not in hidden, max(count_headings(r, reading.headings) for r in head)

    sheets = [s for s in map(book.get_sheet_by_name, book.sheet_names) if s.start is not None]
    chosen = max(sheets, key=promise, default=None)
    if chosen is not None and len(sheets) > 1:
        reading.chosen.append(Chosen(path, "sheet", chosen.name))
    reason = "another sheet was read; choose with --sheet"
    reading.skipped += [Skipped(f"{path}[{s.name}]", reason) for s in sheets if s is not chosen]
    return chosen
