"""The unit that is saved: an immutable set of named arrays."""

import os
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from termspace._base.arrays import Array, Arrays

DTYPES = frozenset({"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"})


def dtype_code(array: Array) -> str:
    """The kind and size of an array's items, such as `u4`."""
    return f"{array.dtype.kind}{array.dtype.itemsize}"


def random_name() -> str:
    """32 hex digits that no other process will pick."""
    return os.urandom(16).hex()


class Bundle:
    """Named one-dimensional arrays that never change, so that `name` stands for their content.

    The arrays are not copied: the caller must not write to them afterwards. `path` and `checksum`
    are those of the file that the bundle was read from, or None.
    """

    __slots__ = ("__weakref__", "arrays", "checksum", "name", "path")

    def __init__(
        self,
        arrays: Arrays,
        name: str | None = None,
        path: Path | None = None,
        checksum: str | None = None,
    ) -> None:
        self.arrays: Arrays = MappingProxyType(
            {key: _read_only(key, array) for key, array in arrays.items()}
        )
        self.name = name or random_name()
        self.path = path
        self.checksum = checksum

    def __reduce__(self) -> tuple[Any, ...]:
        return Bundle, (dict(self.arrays), self.name)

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
    view.flags.writeable = False
    return view
