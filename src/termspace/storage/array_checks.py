"""Structural checks on saved arrays, whose checksums say nothing about their meaning."""

from termspace._base.arrays import Array, Arrays
from termspace.storage.bundle import dtype_code


def take(arrays: Arrays, name: str, *dtypes: str) -> Array:
    """The named array, which must be flat and of one of these types, such as `u4`."""
    array = arrays.get(name)
    if array is None or array.ndim != 1 or dtype_code(array) not in dtypes:
        raise ValueError(f"array {name!r} is missing or is not of type {' or '.join(dtypes)}")
    return array


def take_offsets(arrays: Arrays, name: str, end: int) -> Array:
    """The named array, which must run from 0 to `end` without falling."""
    offsets = take(arrays, name, "i8")
    if not len(offsets) or offsets[0] or offsets[-1] != end or (offsets[1:] < offsets[:-1]).any():
        raise ValueError(f"array {name!r} does not rise from 0 to {end}")
    return offsets
