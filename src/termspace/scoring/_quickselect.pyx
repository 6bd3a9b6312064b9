"""Hoare's selection and quicksort, in descending order, on 64-bit keys that are all different."""

from libc.string cimport memcpy

cdef enum:
    FEW = 16


cdef inline i64 partition(u64* keys, i64 size) noexcept nogil:
    """Put the keys above a pivot before it and the rest after, without branching on them."""
    # The places vary with the keys, so that no order of documents is always unlucky.
    cdef u64 mixed = (keys[0] ^ keys[size - 1] >> 7) * 0x9E3779B97F4A7C15ULL
    cdef i64 a = (mixed >> 32) * size >> 32, b = (mixed & 0xFFFFFFFFU) * size >> 32, c = size >> 1
    cdef i64 at = a if (keys[a] > keys[b]) == (keys[a] < keys[c]) else c, end = 0
    at = b if (keys[b] > keys[a]) == (keys[b] < keys[c]) else at
    cdef u64 key, pivot = keys[at]
    keys[at] = keys[size - 1]
    for at in range(size - 1):
        key = keys[at]
        keys[at] = keys[end]
        keys[end] = key
        end += key > pivot
    keys[size - 1] = keys[end]
    keys[end] = pivot
    return end


cdef u64 select(u64* keys, i64 size, i64 rank) noexcept nogil:
    """Put the key that has `rank` above it in its place, with those before it, and return it."""
    cdef i64 pivot
    while size > 1:
        pivot = partition(keys, size)
        if pivot == rank:
            break
        if pivot > rank:
            size = pivot
        else:
            keys, size, rank = keys + pivot + 1, size - pivot - 1, rank - pivot - 1
    return keys[rank]


cdef void sort(u64* keys, i64 size, i64 wanted) noexcept nogil:
    """Put the `wanted` highest keys first, in descending order."""
    cdef i64 at, other, rank
    cdef u64[FEW] few
    while size > FEW:
        at = partition(keys, size)
        if at + 1 < wanted:
            sort(keys + at + 1, size - at - 1, wanted - at - 1)
        size = at
    memcpy(few, keys, size * sizeof(u64))
    for at in range(size):
        rank = 0
        for other in range(size):
            rank += few[other] > few[at]
        keys[rank] = few[at]
