"""Byte streams that are unpacked and measured as they are read."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import import_module
from typing import IO, Any

from termspace.readers import limits

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
COMPRESSIONS = (*_MODULES, ".zst")
_PIECE_BYTES = 1 << 16
_ZSTD_PIECE_BYTES = 1 << 9  # zstandard unpacks all that it is given, and four bytes can hold 128 KB


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(rest), len(buffer))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self._position += size
        return size


def joined(pieces: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Pieces(pieces), _PIECE_BYTES)


def pieces_of(stream: Any) -> Iterator[bytes]:
    """Bytes as they arrive, so that a pipe's lines are not kept waiting."""
    return iter(partial(stream.read1, _PIECE_BYTES), b"")


def unpacked(stream: IO[bytes], compression: str) -> Iterator[bytes]:
    packed, size = joined(pieces_of(stream)), 0  # unlike a pipe, this can tell its position
    for piece in _unpack(packed, compression):
        size += len(piece)
        limits.check_unpacked(size, packed.tell(), "unpack it first if that is meant")
        yield piece


def _unpack(packed: io.BufferedReader, compression: str) -> Iterator[bytes]:
    try:
        if compression == ".zst":
            yield from _zstd_frames(packed)
        else:
            with import_module(_MODULES[compression]).open(packed) as stream:
                yield from pieces_of(stream)
    except MemoryError:
        raise
    except Exception as error:  # each library has a class of its own
        raise OSError(f"not a readable {compression} file ({error})") from error


def _zstd_frames(packed: io.BufferedReader) -> Iterator[bytes]:
    """zstandard's own `open` takes a file that was cut short for a whole one."""
    from zstandard import ZstdDecompressor

    decompressor = ZstdDecompressor(max_window_size=2**31)  # as `zstd --long=31` writes
    frame = None
    for data in iter(partial(packed.read, _ZSTD_PIECE_BYTES), b""):
        while data:
            if frame is None or frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(data)
            data = frame.unused_data
    if frame is not None and not frame.eof:
        raise EOFError("it ended too soon")


def with_bounded_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    length = 0  # of the line that the last piece left open
    for piece in pieces:
        end = max(piece.rfind(b"\n"), piece.rfind(b"\r"))
        length = length + len(piece) if end < 0 else len(piece) - end - 1
        limits.check_record(length, "a line")
        yield piece


def is_utf8(pieces: Iterable[bytes]) -> bool:
    """Whether the bytes are UTF-8 beyond ASCII, which text in other encodings hardly ever is."""
    try:
        return False in set(map(str.isascii, codecs.iterdecode(pieces, "utf-8")))
    except UnicodeDecodeError:
        return False
