"""From a source to its tables: one file, a BEIR folder, or a tree of pages or of record files."""

import os
import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from termspace._base.locale import recovered
from termspace.readers import limits, streams
from termspace.readers.formats import FORMATS, READERS, format_of, pages
from termspace.readers.source import (
    STDIN,
    Chosen,
    EncodingError,
    Place,
    Reading,
    Skipped,
    find_member,
    open_bytes,
    open_text,
)
from termspace.readers.table import Table, chunks
from termspace.storage.layout import is_index

_BINARY = ("xlsx", "parquet")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_PARTITION_VALUES = {"__HIVE_DEFAULT_PARTITION__": None, "true": True, "false": False}
_PAGES_IN_TABLE = 64


def source_tables(path: str, format: str | None, reading: Reading) -> Iterator[tuple[str, Table]]:
    """Each table, with the prefix that keeps its file's default ids apart from other files'."""
    if format in (None, "beir") and (corpus := find_member(path, "corpus.jsonl")):
        _skip_all_but(corpus, path, reading.skipped)
        path, format = corpus, "jsonl"
    if format == "beir":
        raise Place(path).error("not a BEIR folder, as it holds no corpus.jsonl")
    if path != STDIN and os.path.isdir(path):
        yield from _folder_tables(path, format, reading)
    else:
        format = format or _file_format(path)
        if format not in _BINARY and os.path.isfile(path) and _is_misnamed(path, reading):
            choice = f"{reading.encoding}, as named, though the file is valid UTF-8"
            reading.chosen.append(Chosen(path, "encoding", choice))
        for table in READERS[format](path, reading):
            yield "", table


def _skip_all_but(corpus: str, folder: str, skipped: list[Skipped]) -> None:
    name = os.path.basename(corpus)
    if os.path.islink(corpus):
        raise Place(corpus).error("a link, which is read only if it is named itself")
    others = [path for path, relative in _walk(folder, skipped) if relative != name]
    skipped += (Skipped(path, f"only {name} is read from a BEIR folder") for path in others)


def _file_format(path: str) -> str:
    format = format_of(path)
    if format is None:
        if path != STDIN and not os.path.exists(path):
            raise Place(path).error("No such file or directory")
        raise Place(path).error(
            f"name its format with --input-format: {', '.join(FORMATS)}; "
            "or first unpack or convert it, if it is none of these"
        )
    return "lines" if format == "text" else format


def _folder_tables(
    folder: str, format: str | None, reading: Reading
) -> Iterator[tuple[str, Table]]:
    files = [(path, name, format_of(name)) for path, name in _walk(folder, reading.skipped)]
    wanted = {format} if format else _folder_formats(folder, {f for _, _, f in files if f})
    chosen = []
    for path, name, own in files:
        # TREC's files and plain text often have no telling suffix.
        if format in ("trec", "lines", "text") and own in (None, "text"):
            own = format
        if own is not None and own in wanted:
            chosen.append((path, name, own))
        else:
            reason = f"{own} files are read with --input-format {own}" if own else "unknown format"
            reading.skipped.append(Skipped(path, reason))
    if wanted <= pages.SPLITTERS.keys():
        for chunk in chunks(_pages(chosen, reading), _PAGES_IN_TABLE):
            yield "", pages.page_table(folder, chunk)
    else:
        for path, name, own in chosen:
            for table in _file_tables(path, own, reading):
                yield f"{name}:", _with_partitions(table, name)


def _pages(
    files: list[tuple[str, str, str]], reading: Reading
) -> Iterator[tuple[str, str, str, str]]:
    for path, name, format in files:
        with _skipping_undecodable(reading):
            yield path, name, *pages.read_page(path, format, _encoding(path, reading))


def _file_tables(path: str, format: str, reading: Reading) -> Iterator[Table]:
    with _skipping_undecodable(reading):
        if format not in _BINARY:
            reading = replace(reading, encoding=_encoding(path, reading))
            with open_text(path, reading.encoding, long_lines=True) as stream:
                while stream.read(1 << 16):  # to skip the whole file, or none of it
                    pass
        yield from READERS[format](path, reading)


@contextmanager
def _skipping_undecodable(reading: Reading) -> Iterator[None]:
    try:
        yield
    except EncodingError as error:
        reading.skipped.append(Skipped(error.place.file, error.cause))


def _encoding(path: str, reading: Reading) -> str:
    """Folders mix encodings, and the one that is named must not garble the files in UTF-8."""
    if _is_misnamed(path, reading):
        reading.chosen.append(Chosen(path, "encoding", "utf-8"))
        return "utf-8"
    return reading.encoding


def _is_misnamed(path: str, reading: Reading) -> bool:
    """Whether the file is UTF-8, though another encoding was named."""
    if reading.encoding.lower().replace("-", "").startswith("utf8"):
        return False
    with open_bytes(path) as stream:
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


def _folder_formats(folder: str, present: set[str]) -> set[str]:
    if page_formats := present & pages.SPLITTERS.keys():
        return page_formats
    if len(present) > 1:
        listing = ", ".join(sorted(present))
        raise Place(folder).error(f"holds files of {listing}; choose one with --input-format")
    return present


def _walk(folder: str, skipped: list[Skipped], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each file's path and its relative name, in the same order on every system."""
    if prefix.count("/") > limits.NESTING:
        raise Place(folder).error(f"folders nested deeper than the limit of {limits.NESTING}")
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise Place(folder).error(str(error.strerror)) from error
    for entry in entries:
        if entry.name.startswith((".", "~$", "__MACOSX")):
            skipped.append(Skipped(entry.path, "hidden"))
        elif entry.is_symlink():  # it may lead out of the folder, or to a hidden file
            skipped.append(Skipped(entry.path, "a link"))
        elif entry.is_dir() and is_index(entry.path):
            skipped.append(Skipped(entry.path, "an index"))
        elif entry.is_dir():
            yield from _walk(entry.path, skipped, f"{prefix}{entry.name}/")
        elif os.path.isfile(entry):
            yield entry.path, recovered(prefix + entry.name)
        else:
            skipped.append(Skipped(entry.path, "not a regular file"))
