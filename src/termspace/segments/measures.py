"""Documents' statistics as they are saved. Only what searches read in place is left plain."""

from collections.abc import Mapping

import numpy as np

from termspace._base.arrays import Array, Arrays
from termspace.segments.stored import decompress
from termspace.storage.array_checks import take
from termspace.storage.bundle import Verifying, dtype_code

PACKED_FROM = 1 << 16  # documents
LONG = 255  # a length of one byte that stands for one in `long_lengths`
_MOST_LONG = 1 / 64  # of the documents, since each is found by a binary search
_DTYPES = {"u1": np.uint8, "u2": np.uint16, "u4": np.uint32, "f8": np.float64}


def statistic_arrays(
    statistics: Arrays, totals: Mapping[str, int], length_in_place: bool
) -> Arrays:
    """The arrays that `read_statistic` reads. Lengths that searches need are not compressed."""
    lengths, arrays = statistics["length"], dict[str, Array]()
    if len(lengths) < PACKED_FROM:
        return statistics
    for name, values in statistics.items():
        if name == "length" and length_in_place:
            arrays |= _plain_lengths(lengths)
        elif _follows_length(name, values):
            arrays |= _packed(name, values - _expected(name, lengths, totals).astype(values.dtype))
        else:
            arrays |= _packed(name, values)
    return arrays


def read_statistic(arrays: Verifying, name: str, size: int, totals: Mapping[str, int]) -> Array:
    if name in arrays:
        values = take(arrays, name, *_DTYPES)
        if name == "length" and (long := long_lengths(arrays)):
            values = values.astype(np.min_scalar_type(long[1].max(initial=0)))
            values[long[0]] = long[1]
        return values
    code = next(iter(arrays.group(name)), "")
    values = _unpacked(take(arrays, f"{name}.{code}", "u1"), _DTYPES[code], size)
    if _follows_length(name, values):
        lengths = read_statistic(arrays, "length", size, totals)
        values += _expected(name, lengths, totals).astype(values.dtype)
    return values


def long_lengths(arrays: Verifying) -> tuple[Array, Array] | None:
    """The documents whose length is given as LONG, and their true lengths."""
    if "long" not in arrays:
        return None
    documents, lengths = take(arrays, "long", "u4"), take(arrays, "long_lengths", "u4")
    if not 0 < len(documents) == len(lengths):
        raise ValueError("the long documents do not match their lengths")
    return documents, lengths


def _plain_lengths(lengths: Array) -> dict[str, Array]:
    """A byte each if few are too long for one, so that more of them stay in the cache."""
    long = np.flatnonzero(lengths >= LONG).astype(np.uint32)
    if lengths.itemsize not in (2, 4) or not 0 < len(long) <= _MOST_LONG * len(lengths):
        return {"length": lengths}
    capped = np.minimum(lengths, LONG).astype(np.uint8)
    return {"length": capped, "long": long, "long_lengths": lengths[long].astype(np.uint32)}


def _follows_length(name: str, values: Array) -> bool:
    return name in ("distinct", "size") and values.dtype.kind == "u"


def _expected(name: str, lengths: Array, totals: Mapping[str, int]) -> Array:
    """A guess from the length, less 128, so that what is left seldom needs a second byte.

    It may wrap round, since it does so alike in writing and in reading.
    """
    ratio = np.uint32(256 * totals[name] // max(totals["length"], 1) % 2**32)
    whole = lengths if lengths.dtype.kind == "u" else np.zeros(len(lengths), np.uint32)
    expected: Array = np.multiply(whole, ratio, dtype=np.uint32)
    expected >>= 8
    expected -= 128
    return expected


def _packed(name: str, values: Array) -> dict[str, Array]:
    """The values' first bytes, then their second, and so on, compressed."""
    import zstandard

    planes = values.view(np.uint8).reshape(len(values), -1).T.tobytes()
    return {f"{name}.{dtype_code(values)}": np.frombuffer(zstandard.compress(planes, 1), np.uint8)}


def _unpacked(data: Array, dtype: type, size: int) -> Array:
    planes = np.frombuffer(decompress(data.data, size * np.dtype(dtype).itemsize), np.uint8)
    return planes.reshape(-1, size).T.copy().view(dtype).ravel()
