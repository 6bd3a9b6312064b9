"""One bundle as one file: magic, table of contents, aligned arrays, checksums."""

import json
import mmap
import os
import struct
import sys
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64

from termspace._base.arrays import Array, Bytes
from termspace.errors import CorruptIndexError
from termspace.storage._pieces import PIECE_BYTES, Pieces, checksums_of
from termspace.storage.bundle import DTYPES, Bundle, dtype_code
from termspace.storage.durable import write_file
from termspace.storage.layout import BUNDLE_NAME

_MAGIC = b"TSBUNDL2"
_MAGIC_OF_VERSION_1 = b"TSBUNDLE"  # the same, but with one checksum of everything
_HEADER = struct.Struct("<8sQ")  # the magic, and the length of the table of contents
_CHECKSUM_BYTES = 8
_ALIGNMENT = 64
_SLICE_BYTES = 1 << 21  # a whole number of pieces, and of the largest pages
_MAP_FROM_BYTES = 1 << 18  # a map may cost a file descriptor, so smaller files are read instead


def write_bundle(path: str | os.PathLike[str], bundle: Bundle) -> str:
    """Write and sync a file that appears whole or not at all. Returns its checksum."""
    bundle.verify()  # damage must not get fresh, valid checksums by being copied
    entries = [[key, dtype_code(array), len(array)] for key, array in bundle.arrays.items()]
    contents = {"name": bundle.name, "facts": bundle.facts, "arrays": entries}
    table = json.dumps(contents, separators=(",", ":")).encode()
    head = _HEADER.pack(_MAGIC, len(table)) + table
    digest = xxh3_64(head)

    def sealed() -> Iterator[bytes | memoryview]:
        checksums = bytearray()
        for data in _slices(head, bundle):
            first = len(checksums) // _CHECKSUM_BYTES
            checksums += checksums_of(data, digest.intdigest(), first).tobytes()
            yield data
        yield bytes(checksums) + digest.digest()

    write_file(Path(path), sealed())
    return digest.hexdigest()


def _slices(head: bytes, bundle: Bundle) -> Iterator[memoryview]:
    """The file up to its checksums, in whole slices."""
    pending = bytearray(head)
    for array in bundle.arrays.values():
        pending += bytes(-len(pending) % _ALIGNMENT)
        while len(array):
            room = -len(pending) % _SLICE_BYTES or _SLICE_BYTES
            some, array = array[: room // array.itemsize], array[room // array.itemsize :]
            pending += np.ascontiguousarray(some, dtype_code(array)).data.cast("B")
            if not len(pending) % _SLICE_BYTES:
                yield memoryview(pending)
                pending = bytearray()
    yield memoryview(pending)


def ends_with_checksum(path: Path, checksum: str) -> bool:
    """Whether the file is there, uncut, and claims this checksum. Its content is not read."""
    try:
        with open(path, "rb") as file:
            file.seek(-_CHECKSUM_BYTES, os.SEEK_END)
            return file.read().hex() == checksum
    except OSError:
        return False


def read_bundle(path: str | os.PathLike[str], checksum: str | None = None) -> Bundle:
    """Map a file read-only. Its table of contents is verified now, and its arrays when used."""
    path = Path(path).absolute()
    try:
        with open(path, "rb") as file:
            bundle = _decode(path, *_contents(file))
        if checksum not in (None, bundle.checksum):
            raise ValueError("it is not the file that the manifest lists")
    except (FileNotFoundError, IsADirectoryError):
        raise CorruptIndexError(f"{path} is missing") from None
    except (ValueError, TypeError, KeyError, RecursionError, struct.error) as error:
        raise CorruptIndexError(f"{path} is damaged: {error}") from error
    if bundle.mapping is None:
        bundle.verify()
    return bundle


def _contents(file: BufferedReader) -> tuple[Bytes, mmap.mmap | None]:
    size = os.fstat(file.fileno()).st_size
    if size < _MAP_FROM_BYTES:
        room = np.empty(size + _ALIGNMENT, np.uint8)
        aligned = room[-room.__array_interface__["data"][0] % _ALIGNMENT :][:size]
        return aligned[: file.readinto(aligned.data)], None
    if sys.version_info >= (3, 13) and sys.platform != "win32":
        mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ, trackfd=False)
    else:
        mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
    return np.frombuffer(mapped, np.uint8), mapped


def _decode(path: Path, data: Bytes, mapping: mmap.mmap | None) -> Bundle:
    magic, table_length = _HEADER.unpack(data[: _HEADER.size].tobytes())
    start, body = _HEADER.size + table_length, data[:-_CHECKSUM_BYTES]
    if magic not in (_MAGIC, _MAGIC_OF_VERSION_1) or start > len(body):
        raise ValueError("it does not start as a bundle does")
    digest = xxh3_64(body[:start].data if magic == _MAGIC else body.data)
    if digest.digest() != data[-_CHECKSUM_BYTES:].tobytes():
        raise ValueError("its checksum does not match")
    table = json.loads(data[_HEADER.size : start].tobytes())
    arrays, end = _arrays(table["arrays"], body, start)
    pieces = None
    if magic == _MAGIC:
        pieces = Pieces(path, body, end, digest.intdigest())
        end += -(-end // PIECE_BYTES) * _CHECKSUM_BYTES
    if end != len(body) or not BUNDLE_NAME.fullmatch(table["name"]):
        raise ValueError("its table of contents does not describe it")
    bundle = Bundle(arrays, table["name"], {**table.get("facts", {})}, pieces)
    bundle.path, bundle.checksum, bundle.mapping = path, digest.hexdigest(), mapping
    return bundle


def _arrays(entries: Any, data: Bytes, position: int) -> tuple[dict[str, Array], int]:
    """The arrays that start at `position`, and where they end."""
    arrays: dict[str, Array] = {}
    for key, code, length in entries:
        if type(key) is not str or key in arrays or code not in DTYPES or type(length) is not int:
            raise ValueError(f"the entry for array {key!r} is invalid")
        start = position + -position % _ALIGNMENT
        position = start + length * int(code[1:])
        if not start <= position <= len(data):
            raise ValueError(f"array {key!r} lies outside the file")
        arrays[key] = data[start:position].view(code)
    return arrays, position
