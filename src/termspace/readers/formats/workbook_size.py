"""A zipped workbook's true size, found before calamine allocates it.

calamine fills each sheet's whole rectangle, and copies a shared string into every cell that uses
it. So a few kilobytes can ask for gigabytes, and a failed allocation there ends the process.
"""

import re
import struct
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from termspace.readers import limits

_ADVICE = "save the sheet as CSV"
_REFERENCE = re.compile(r"([A-Za-z]+)([0-9]+)")
# The numbers of XLSB's records.
_ROW, _SHARED_CELL, _SHARED_STRING, _CELLS = 0, 7, 19, range(2, 12)


def check(stream: IO[bytes], packed: int) -> None:
    size = _Size()
    with ZipFile(stream) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(unpacked, packed, _ADVICE)
        for member in archive.infolist():
            name = member.filename.lower()
            size.next_sheet()
            if name == "content.xml":
                _OpenDocument(size).parse(archive.read(member))
            elif name.endswith(".xml"):
                _OfficeXml(size).parse(archive.read(member))
            elif name.endswith(".bin") and ("sheets/" in name or "sharedstrings" in name):
                _measure_binary(archive.read(member), size)
    shared = sum(length * size.uses[number] for number, length in enumerate(size.shared_lengths))
    limits.check_unpacked(unpacked + shared + size.repeated_bytes, packed, _ADVICE)


class _Size:
    def __init__(self) -> None:
        self.shared_lengths: list[int] = []
        self.uses: Counter[int] = Counter()  # of each shared string
        self.repeated_bytes = 0
        self._spare_cells = limits.SHEET_CELLS
        self._rows = self._columns = 0

    def next_sheet(self) -> None:
        self._spare_cells -= self._rows * self._columns
        self._rows = self._columns = 0

    def add_value(self, row: int, column: int) -> None:
        self._spare_cells += limits.SHEET_RATIO
        if row > self._rows or column > self._columns:
            self._rows, self._columns = max(row, self._rows), max(column, self._columns)
            if self._rows * self._columns > self._spare_cells:
                raise limits.PastLimit(
                    f"a sheet reaches row {self._rows:,} and column {self._columns:,}, past the "
                    f"limit of {limits.SHEET_CELLS:,} cells and {limits.SHEET_RATIO} for each "
                    "value; delete the stray cells there, which may hold only a space"
                )


class _Xml:
    """Follows one part's cells. Rows and columns count from 1."""

    def __init__(self, size: _Size) -> None:
        self.size = size
        self.row = self.column = 0
        self.text: list[str] = []

    def parse(self, content: bytes) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.text.append
        parser.Parse(content, True)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, tag: str) -> None:
        raise NotImplementedError


class _OfficeXml(_Xml):
    shared = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name == "c":
            self.shared = attributes.get("t") == "s"
            self.column += 1
            if reference := _REFERENCE.fullmatch(attributes.get("r", "")):
                self.row, self.column = int(reference[2]), _column_number(reference[1][:8])
        elif name == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif name in ("v", "si"):
            self.text.clear()

    def end(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if name == "si":
            self.size.shared_lengths.append(sum(map(len, self.text)))
        elif name in ("v", "is") and self.column:
            self.size.add_value(self.row, self.column)
            if self.shared and self.text:
                self.size.uses[int("".join(self.text))] += 1


@lru_cache(maxsize=limits.COLUMNS)
def _column_number(letters: str) -> int:
    return sum((int(letter, 36) - 9) * 26**place for place, letter in enumerate(letters[::-1]))


class _OpenDocument(_Xml):
    """One element may stand for many equal rows, cells or spaces."""

    rows = columns = 1
    filled = False
    cell_bytes = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.size.next_sheet()
            self.row = 0
        elif tag == "table:table-row":
            self.rows = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = self.row + self.rows, 0
        elif tag.endswith("table-cell"):
            self.columns = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column += self.columns
            self.filled = any(
                name.startswith("office:") or "formula" in name for name in attributes
            )
            self.cell_bytes = sum(map(len, attributes.values()))
            self.text.clear()
        elif tag == "text:s":
            self.cell_bytes += abs(int(attributes.get("text:c", 1)))

    def end(self, tag: str) -> None:
        if tag.endswith("table-cell") and self.filled:
            self.size.add_value(self.row, self.column)
            cell_bytes = self.cell_bytes + sum(map(len, self.text))
            self.size.repeated_bytes += self.rows * self.columns * cell_bytes


def _measure_binary(content: bytes, size: _Size) -> None:
    row = 0
    for kind, body in _binary_records(content):
        if kind == _ROW:
            row = struct.unpack_from("<I", body)[0] + 1
        elif kind == _SHARED_STRING:
            size.shared_lengths.append(len(body) // 2)
        elif kind in _CELLS:
            size.add_value(row, struct.unpack_from("<I", body)[0] + 1)
            if kind == _SHARED_CELL:
                size.uses[struct.unpack_from("<I", body, 8)[0]] += 1


def _binary_records(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record starts with its kind and its length, in seven bits to a byte."""
    opening = re.compile(rb"([\x80-\xff]?.)([\x80-\xff]{0,3}.)", re.DOTALL)
    end = 0
    while found := opening.match(content, end):
        kind, length = (sum((b & 127) << 7 * i for i, b in enumerate(n)) for n in found.groups())
        end = found.end() + length
        yield kind, content[found.end() : end]
