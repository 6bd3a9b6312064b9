"""Arrays that give their memory back to the system as they are read, from the front."""

import mmap
import sys
from typing import Any

import numpy as np

from termspace._base.arrays import Array

_LEAST_BYTES = 1 << 18  # a smaller array is not worth a mapping of its own
# Linux can give all the pages at once, which is several times as quick as a fault for each.
_PRIVATE: dict[str, Any] = (
    {"flags": mmap.MAP_PRIVATE | mmap.MAP_POPULATE}
    if sys.platform == "linux"
    else {"access": mmap.ACCESS_COPY}
)


def shrinking(size: int, dtype: "np.typing.DTypeLike") -> Array:
    """An array to be filled."""
    if (length := size * np.dtype(dtype).itemsize) < _LEAST_BYTES:
        return np.empty(size, dtype)
    return np.ndarray(size, dtype, mmap.mmap(-1, length, **_PRIVATE))


def shrinking_copy(values: Array, dtype: "np.typing.DTypeLike") -> Array:
    copy = shrinking(len(values), dtype)
    copy[:] = values
    return copy


def discard_before(array: Array, item: int) -> None:
    """The earlier items of such an array must never be read again. Other arrays are left alone."""
    length = item * array.itemsize // mmap.PAGESIZE * mmap.PAGESIZE
    if length and isinstance(array.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        array.base.madvise(mmap.MADV_DONTNEED, 0, length)
