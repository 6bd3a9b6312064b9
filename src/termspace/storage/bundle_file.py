"""One bundle as one file: magic, table of contents, aligned arrays, checksum."""

import json
import mmap
import os
import struct
import sys
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

from termspace._base.arrays import Array, Bytes
from termspace.errors import CorruptIndexError
from termspace.storage.bundle import DTYPES, Bundle, dtype_code
from termspace.storage.durable import write_file
from termspace.storage.layout import BUNDLE_NAME

_MAGIC = b"TSBUNDLE"
_HEADER = struct.Struct("<8sQ")  # the magic, and the length of the table of contents
_CHECKSUM_BYTES = 8
_ALIGNMENT = 64
_SLICE_BYTES = 1 << 18  # stays in cache between being hashed and being copied
_MAP_FROM_BYTES = 1 << 18  # a map may cost a file descriptor, so smaller files are read instead


def write_bundle(path: str | os.PathLike[str], bundle: Bundle) -> str:
    """Write and sync a file that appears whole or not at all. Returns its checksum."""
    digest = xxh3_64()

    def sealed() -> Iterator[bytes | memoryview]:
        for chunk in _encode(bundle):
            digest.update(chunk)
            yield chunk
        # Damage to a mapped file must not get a fresh, valid checksum by being copied.
        if bundle.checksum not in (None, digest.hexdigest()):
            raise CorruptIndexError(f"{bundle.path} has changed since it was opened")
        yield digest.digest()

    write_file(Path(path), sealed())
    return digest.hexdigest()


def _encode(bundle: Bundle) -> Iterator[bytes | memoryview]:
    entries = [[key, dtype_code(array), len(array)] for key, array in bundle.arrays.items()]
    table = json.dumps({"name": bundle.name, "arrays": entries}, separators=(",", ":")).encode()
    yield _HEADER.pack(_MAGIC, len(table)) + table
    position = _HEADER.size + len(table)
    for array in bundle.arrays.values():
        padding = -position % _ALIGNMENT
        yield bytes(padding)
        step, little_endian = _SLICE_BYTES // array.itemsize, array.dtype.newbyteorder("<")
        for start in range(0, len(array), step):
            yield np.ascontiguousarray(array[start : start + step], little_endian).data.cast("B")
        position += padding + array.nbytes


def ends_with_checksum(path: Path, checksum: str) -> bool:
    """Whether the file is there, uncut, and claims this checksum. Its content is not read."""
    try:
        with open(path, "rb") as file:
            file.seek(-_CHECKSUM_BYTES, os.SEEK_END)
            return file.read().hex() == checksum
    except OSError:
        return False


def read_bundle(path: str | os.PathLike[str], checksum: str | None = None) -> Bundle:
    """Verify a file, against `checksum` too if it is given, and map it read-only."""
    path = Path(path).absolute()
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            found = _verify(file, size)
            if checksum not in (None, found):
                raise ValueError("it is not the file that the manifest lists")
            name, arrays = _decode(_contents(file, size)[:-_CHECKSUM_BYTES])
    except (FileNotFoundError, IsADirectoryError):
        raise CorruptIndexError(f"{path} is missing") from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise CorruptIndexError(f"{path} is damaged: {error}") from error
    return Bundle(arrays, name, path, found)


def _verify(file: BufferedReader, size: int) -> str:
    # Reading, unlike hashing the map, adds nothing to resident memory, and a bad disk
    # raises OSError instead of SIGBUS.
    if size < _HEADER.size + _CHECKSUM_BYTES:
        raise ValueError("it is cut short")
    digest, end = xxh3_64(), size - _CHECKSUM_BYTES
    buffer = memoryview(bytearray(min(end, _SLICE_BYTES)))
    for start in range(0, end, _SLICE_BYTES):
        digest.update(buffer[: file.readinto(buffer[: end - start])])
    if file.read(_CHECKSUM_BYTES) != digest.digest():
        raise ValueError("its checksum does not match")
    return digest.hexdigest()


def _contents(file: BufferedReader, size: int) -> Bytes:
    if size < _MAP_FROM_BYTES:
        room = np.empty(size + _ALIGNMENT, np.uint8)
        aligned = room[-room.ctypes.data % _ALIGNMENT :][:size]
        file.seek(0)
        return aligned[: file.readinto(aligned.data)]
    if sys.version_info >= (3, 13) and sys.platform != "win32":
        mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ, trackfd=False)
    else:
        mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
    return np.frombuffer(mapped, np.uint8)


def _decode(data: Bytes) -> tuple[str, dict[str, Array]]:
    magic, table_length = _HEADER.unpack(data[: _HEADER.size].tobytes())
    position = _HEADER.size + table_length
    if magic != _MAGIC or position > len(data):
        raise ValueError("it does not start as a bundle does")
    table = json.loads(data[_HEADER.size : position].tobytes())
    arrays: dict[str, Array] = {}
    for key, code, length in table["arrays"]:
        if type(key) is not str or key in arrays or code not in DTYPES or type(length) is not int:
            raise ValueError(f"the entry for array {key!r} is invalid")
        dtype = np.dtype("<" + code)
        start = position + -position % _ALIGNMENT
        position = start + length * dtype.itemsize
        if not start <= position <= len(data):
            raise ValueError(f"array {key!r} lies outside the file")
        arrays[key] = data[start:position].view(dtype).astype(code, copy=False)
    if position != len(data) or not BUNDLE_NAME.fullmatch(table["name"]):
        raise ValueError("its table of contents does not describe it")
    return table["name"], arrays
