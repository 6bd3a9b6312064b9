"""The unit that is saved: an immutable set of named arrays."""

import mmap
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from termspace._base.arrays import Array, Arrays
from termspace.storage._pieces import Pieces

DTYPES = frozenset({"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"})


def dtype_code(array: Array) -> str:
    """The kind and size of an array's items, such as `u4`."""
    return f"{array.dtype.kind}{array.dtype.itemsize}"


def random_name() -> str:
    """32 hex digits that no other process will pick."""
    return os.urandom(16).hex()


class Verifying(Mapping[str, Array]):
    """Arrays that are verified as they are taken. Take one from `raw` to verify only parts."""

    def __init__(self, raw: Arrays, pieces: Pieces | None) -> None:
        self.raw, self.pieces = raw, pieces

    def verified(self, array: Array) -> Array:
        if self.pieces is not None:
            self.pieces.verify(array)
        return array

    def __getitem__(self, name: str) -> Array:
        return self.verified(self.raw[name])

    def __contains__(self, name: object) -> bool:
        return name in self.raw

    def __iter__(self) -> Iterator[str]:
        return iter(self.raw)

    def __len__(self) -> int:
        return len(self.raw)

    def group(self, name: str) -> "Verifying":
        """The arrays called `name.something`, without that prefix."""
        parts = ((key.partition("."), array) for key, array in self.raw.items())
        return Verifying({key[2]: array for key, array in parts if key[0] == name}, self.pieces)


class Bundle:
    """Named one-dimensional arrays that never change, so that `name` stands for their content.

    The arrays are not copied: the caller must not write to them afterwards. `facts` are JSON
    values that can be read without touching any array.
    """

    # Those of the file that the bundle was read from, if any.
    path: Path | None = None
    checksum: str | None = None
    mapping: mmap.mmap | None = None

    def __init__(
        self,
        arrays: Arrays,
        name: str | None = None,
        facts: dict[str, Any] | None = None,
        pieces: Pieces | None = None,
    ) -> None:
        self.arrays = Verifying(
            {key: _read_only(key, each) for key, each in arrays.items()}, pieces
        )
        self.name, self.facts = name or random_name(), facts or {}

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.raw.values())

    def inner(self, group: str, facts: dict[str, Any]) -> "Bundle":
        """A group of its arrays, seen as a bundle in the same file."""
        arrays = self.arrays.group(group)
        inner = Bundle(arrays.raw, f"{self.name}.{group}", facts, arrays.pieces)
        inner.path = self.path
        return inner

    def verify(self) -> None:
        """Raise CorruptIndexError if any of the file is damaged."""
        if self.arrays.pieces is not None:
            self.arrays.pieces.verify_all()

    def release_pages(self) -> None:
        """Take a mapped file's pages out of resident memory. They come back when next read."""
        if self.mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bundle, (dict(self.arrays), self.name, self.facts)

    def __repr__(self) -> str:
        return f"<Bundle {self.name} of {len(self.arrays)} arrays>"


def _read_only(key: str, array: Array) -> Array:
    if not isinstance(key, str) or not isinstance(array, np.ndarray):
        raise TypeError(f"a bundle maps strings to NumPy arrays; {key!r} does not fit")
    if array.ndim != 1 or dtype_code(array) not in DTYPES:
        raise TypeError(
            f"array {key!r} must be one-dimensional and numeric, not {array.ndim}-D {array.dtype}"
        )
    view = array.view(np.ndarray)
    view.setflags(write=False)
    return view
