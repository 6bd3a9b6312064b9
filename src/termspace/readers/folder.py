"""From a source's files to tables, of pages or of records."""

import os
import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from termspace._base.lazy import LazyModule
from termspace.errors import MissingExtraError, ReadError
from termspace.readers import streams
from termspace.readers.facts import FACTS, facts_before_reading
from termspace.readers.formats import PAGE_FORMATS, read_records
from termspace.readers.listing import File, Listing
from termspace.readers.source import (
    Chosen,
    EncodingError,
    Place,
    Reading,
    Skipped,
    Unreadable,
    open_bytes,
    open_text,
)
from termspace.readers.table import Table, chunks

if TYPE_CHECKING:
    from termspace.readers.formats import pages
else:
    pages = LazyModule("termspace.readers.formats.pages")

_BINARY = ("xlsx", "parquet", "pdf", "docx")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_PARTITION_VALUES = {"__HIVE_DEFAULT_PARTITION__": None, "true": True, "false": False}
_PAGES_IN_TABLE = 64

_Page = tuple[File, dict[str, Any], str, str]  # with its facts, title and text


def tables_in(listing: Listing, root: str, reading: Reading) -> Iterator[tuple[str, Table]]:
    """Each table, with the prefix that keeps its file's default ids apart from other files'."""
    if listing.is_alone:
        for file in listing.files:
            yield from (("", table) for table in _tables_alone(file, root, reading))
    elif listing.holds_pages:
        for chunk in chunks(_readable_pages(listing.files, root, reading), _PAGES_IN_TABLE):
            yield "", _page_table(listing.source, chunk)
    else:
        for file in listing.files:
            for table in _record_tables(file, reading):
                yield f"{file.name}:", _with_partitions(table, file.name)


def _tables_alone(file: File, root: str, reading: Reading) -> Iterator[Table]:
    if os.path.isfile(file.path) and _is_misnamed(file, reading):
        choice = f"{reading.encoding}, as named, though the file is valid UTF-8"
        reading.chosen.append(Chosen(file.path, "encoding", choice))
    if file.format in PAGE_FORMATS:
        yield _page_table(file.path, [_page(file, root, reading, is_alone=True)])
    else:
        yield from read_records(file.path, file.format, reading)


def _page(file: File, root: str, reading: Reading, *, is_alone: bool) -> _Page:
    try:
        facts = facts_before_reading(file.path, file.name, root)
    except OSError as error:
        raise Place(file.path).error(str(error.strerror)) from error
    encoding = reading.encoding if is_alone else _encoding(file, reading)
    title, text = pages.read_page(
        file.path, file.format, encoding, keep_lines=reading.keep_lines, is_alone=is_alone
    )
    return file, facts, title, text


def _readable_pages(files: list[File], root: str, reading: Reading) -> Iterator[_Page]:
    for file in files:
        try:
            with _skipping(file, reading, ReadError):
                yield _page(file, root, reading, is_alone=False)
        except pages.NotText:
            reading.skipped.append(Skipped(file.path, "binary, since it holds a NUL"))
        except MissingExtraError as error:
            reading.skipped.append(Skipped(file.path, str(error)))


def _page_table(source: str, chunk: list[_Page]) -> Table:
    files, facts, titles, texts = zip(*chunk, strict=True)
    columns = {"id": [file.name for file in files], "title": titles, "text": texts}
    columns |= {name: [each.get(name) for each in facts] for name in FACTS}
    paths = [file.path for file in files]
    numbers = range(len(chunk))
    return Table(source, numbers, columns, typed=True, files=paths, facts=facts, wordless=FACTS)


def _record_tables(file: File, reading: Reading) -> Iterator[Table]:
    with _skipping(file, reading, EncodingError):
        if file.format not in _BINARY and os.path.isfile(file.path):
            reading = replace(reading, encoding=_encoding(file, reading))
            with open_text(file.path, reading.encoding, long_lines=True) as stream:
                while stream.read(1 << 16):  # to skip the whole file, or none of it
                    pass
        yield from read_records(file.path, file.format, reading)


@contextmanager
def _skipping(file: File, reading: Reading, fault: type[ReadError]) -> Iterator[None]:
    try:
        yield
    except fault as error:
        reading.skipped.append(Unreadable(file.path, str(error).removeprefix(f"{file.path}: ")))


def _encoding(file: File, reading: Reading) -> str:
    """Folders mix encodings, and the one that is named must not garble the files in UTF-8."""
    if _is_misnamed(file, reading):
        reading.chosen.append(Chosen(file.path, "encoding", "utf-8"))
        return "utf-8"
    return reading.encoding


def _is_misnamed(file: File, reading: Reading) -> bool:
    """Whether the file is UTF-8, though another encoding was named."""
    if file.format in _BINARY or reading.encoding.lower().replace("-", "").startswith("utf8"):
        return False
    with open_bytes(file.path) as stream:
        return streams.is_utf8(streams.pieces_of(stream))


def _with_partitions(table: Table, name: str) -> Table:
    """Hive, Spark and pandas keep a column's value in a folder's name, as in `year=2024/`."""
    columns: dict[str, Any] = {}
    for key, equals, text in (part.partition("=") for part in name.split("/")[:-1]):
        if key and equals:
            value = int(text) if _INTEGER.fullmatch(text) else unquote(text)
            columns[unquote(key)] = [_PARTITION_VALUES.get(text, value)] * len(table.numbers)
    own: Any = table.columns
    return replace(table, columns=ChainMap(own, columns)) if columns else table
