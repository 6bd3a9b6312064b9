"""Opening a file, a gzip file or standard input, and naming places in it."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple, cast

from termspace.errors import ReadError

Source = str | os.PathLike[str]
STDIN = "-"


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


@dataclass
class Reading:
    """What a format needs to know of one pass over a source, and what it reports back."""

    encoding: str = "utf-8"
    headings: frozenset[str] = frozenset()  # column keys by which a header row is recognised
    nested: bool = False  # whether anything inside nested objects is wanted
    sheet: str | None = None
    quoting: bool | None = None  # None: quotes count, unless they seem to swallow records
    skipped: list[Skipped] = field(default_factory=list)


def suffix(path: str) -> str:
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def find_member(folder: str, *names: str) -> str | None:
    """The first of `names` that is a file in `folder`, gzipped or not."""
    paths = (Path(folder, name + ending) for name in names for ending in ("", ".gz"))
    return next((str(path) for path in paths if path.is_file()), None)


@contextmanager
def open_bytes(path: str) -> Iterator[IO[bytes]]:
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            if path.lower().endswith(".gz"):
                stream = cast("io.BufferedReader", stack.enter_context(gzip.open(stream)))
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise Place(path).error(getattr(error, "strerror", None) or str(error)) from error


@contextmanager
def open_seekable(path: str) -> Iterator[IO[bytes]]:
    """For formats that keep their directory at the end. Only a plain file avoids a copy."""
    with open_bytes(path) as stream:
        plain = isinstance(stream, io.BufferedReader) and stream.seekable()
        yield stream if plain else io.BytesIO(stream.read())


@contextmanager
def open_text(path: str, encoding: str) -> Iterator[IO[str]]:
    """Decoded text, without a byte order mark and with every line ending as a line feed."""
    with open_bytes(path) as stream:
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            text = io.TextIOWrapper(stream, codec)
        except LookupError:
            raise Place(path).error(f"--encoding {encoding!r} is not a known encoding") from None
        try:
            yield text
        except UnicodeError as error:
            raise Place(path).error(
                f"not {encoding} text; name its encoding with --encoding, such as cp1252 or utf-16"
            ) from error
        finally:
            if not stream.closed:
                text.detach()  # standard input is not ours to close
