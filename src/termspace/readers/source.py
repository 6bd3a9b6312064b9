"""Opening a file, a compressed file or standard input, and naming places in it."""

import codecs
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from termspace.errors import ReadError
from termspace.readers import streams
from termspace.readers.limits import PastLimit

Source = str | os.PathLike[str]
STDIN = "-"
UNKNOWN_FORMAT = "unknown format"  # a reason to skip a file


class Place(NamedTuple):
    """Where a record stands. It prints as `plants.csv, line 7`."""

    file: str
    number: int | None = None
    unit: str = "line"

    def __str__(self) -> str:
        name = "standard input" if self.file == STDIN else self.file
        return name if self.number is None else f"{name}, {self.unit} {self.number}"

    def error(self, cause: str) -> ReadError:
        return ReadError(f"{self}: {cause}")


class Skipped(NamedTuple):
    """A file, folder or sheet that was not read."""

    path: str
    reason: str


class Unreadable(Skipped):
    """One that was meant to be read, but is damaged, locked or not in the encoding."""

    __slots__ = ()


class Chosen(NamedTuple):
    """A choice among the parts of a file: its "header", "sheet", "records" or "encoding"."""

    path: str
    subject: str
    choice: str


class EncodingError(ReadError):
    """A file's bytes are not text in the encoding that it was read in."""


@dataclass(repr=False)
class Reading:
    """What a format needs to know of one pass over a source, and what it reports back."""

    encoding: str = "utf-8"
    headings: frozenset[str] = frozenset()  # column keys by which a header row is recognised
    nested: bool = False  # whether anything inside nested objects is wanted
    sheet: str | None = None
    quoting: bool | None = None  # None: quotes count, unless they seem to swallow records
    include: tuple[str, ...] = ()  # globs of a folder's files
    exclude: tuple[str, ...] = ()
    gitignore: bool = True
    keep_lines: bool = False  # a page's text keeps each word on the line that it has in the file
    skipped: list[Skipped] = field(default_factory=list)
    chosen: list[Chosen] = field(default_factory=list)


def _compression(path: str) -> str:
    return next(filter(path.lower().endswith, streams.COMPRESSIONS), "")


def suffix(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(_compression(path)))[1]


def find_member(folder: str, *names: str) -> str | None:
    """The first of `names` that is a file in `folder`, compressed or not."""
    endings = ("", *streams.COMPRESSIONS)
    paths = (Path(folder, name + ending) for name in names for ending in endings)
    return next((str(path) for path in paths if path.is_file()), None)


@contextmanager
def open_bytes(path: str) -> Iterator[IO[bytes]]:
    """A limit that is passed inside the block becomes an error that names the file."""
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            compression = _compression(path)
            yield streams.joined(streams.unpacked(stream, compression)) if compression else stream
    except (OSError, PastLimit) as error:
        raise Place(path).error(getattr(error, "strerror", None) or str(error)) from error


@contextmanager
def open_seekable(path: str) -> Iterator[IO[bytes]]:
    """For formats that keep their directory at the end. Only a plain file avoids a copy."""
    with open_bytes(path) as stream:
        plain = isinstance(stream, io.BufferedReader) and stream.seekable()
        yield stream if plain else io.BytesIO(stream.read())


@contextmanager
def open_text(path: str, encoding: str, *, long_lines: bool = False) -> Iterator[IO[str]]:
    """Decoded text, with every line ending as a line feed. A line's length has a limit,
    unless `long_lines` says that one may hold many records."""
    with open_bytes(path) as stream:
        pieces = streams.pieces_of(stream)
        measured = streams.joined(pieces if long_lines else streams.with_bounded_lines(pieces))
        with decoding(path, measured, encoding) as text:
            yield text


@contextmanager
def decoding(path: str, stream: io.BufferedReader, encoding: str) -> Iterator[IO[str]]:
    """The stream's text. A byte order mark names the encoding, whatever `encoding` says."""
    marked = json.detect_encoding(stream.peek(4)[:4])
    codec = codec_named(path, encoding)
    if marked in ("utf-8-sig", "utf-16", "utf-32"):
        codec, encoding = marked, marked.removesuffix("-sig")
    text = io.TextIOWrapper(stream, codec)
    if codec == "utf-8" and marked != codec:  # its NULs are valid UTF-8, and part every word
        raise EncodingError(f"{Place(path)}: not utf-8 text; try --encoding {marked}")
    try:
        yield text
    except UnicodeError as error:
        cause = f"not {encoding} text; {_encoding_advice(codec, error)}"
        raise EncodingError(f"{Place(path)}: {cause}") from error


def codec_named(path: str, encoding: str) -> str:
    try:
        "a".encode(encoding)  # refuses the codecs that are not for text, such as hex
    except (LookupError, UnicodeError):
        raise Place(path).error(f"--encoding {encoding!r} is not a known encoding") from None
    return codecs.lookup(encoding).name


def _encoding_advice(codec: str, error: UnicodeError) -> str:
    if codec in ("utf-8-sig", "utf-16", "utf-32"):
        return "it is damaged, or needs --encoding utf-16-le or the like for want of a mark"
    if b"\0" in getattr(error, "object", b""):
        return "unpack it if it is compressed, or try --encoding utf-16-le"
    if codec == "utf-8":
        return "name its encoding with --encoding, such as cp1252"
    return "leave --encoding out if it is UTF-8, or name another, such as latin-1"
