"""Writing and opening the positions that _positions.pxd describes."""

import numpy as np

cimport cython

from termspace._base._buffers cimport memory_of
from termspace._base._growable cimport reserve
from termspace._base._intrinsics cimport count_bits
from termspace.postings._layout cimport SLACK


def encode_positions(const i64[::1] starts, const f64[::1] counts, const u32[::1] positions):
    """The terms' positions end to end, and each term's bytes.

    Term t has the postings starts[t]:starts[t + 1], at least one. Each has its count's positions.
    """
    cdef i64 term, terms = starts.shape[0] - 1
    all_sizes = np.empty(terms, np.int64)
    data = np.empty(4 * positions.shape[0] + 6 * counts.shape[0] + SLACK, np.uint8)
    cdef i64[::1] sizes = all_sizes
    cdef u8* first = <u8*> memory_of(data)
    cdef u8* out = first
    cdef const u32* rest = &positions[0] if terms else NULL
    with nogil:
        for term in range(terms):
            sizes[term] = put_term(
                out, &counts[starts[term]], starts[term + 1] - starts[term], &rest
            )
            out += sizes[term]
    if all_sizes.max(initial=0) >> 32:
        raise ValueError("a term's positions take over 4 GB in one segment; use positions=False")
    return data[:out - first], all_sizes


cdef inline i64 put_term(u8* start, const f64* counts, i64 size, const u32** rest) noexcept nogil:
    cdef u8* out = start + table_bytes(size)
    cdef i64 group, at, total
    for group in range((size + GROUP - 1) >> GROUP_BITS):
        if group:
            (<any_u32*> start)[group - 1] = out - start
        total = 0
        for at in range(group * GROUP, min(size, (group + 1) * GROUP)):
            total += <i64> counts[at]
        out = put_group(out, rest[0], total)
        rest[0] += total
    return out - start


cdef inline u8* put_group(u8* out, const u32* positions, i64 size) noexcept nogil:
    cdef u64 every = 0, pending = 0, width, bits = 0, some
    cdef i64 at = 0, shift
    for shift in range(size):
        every |= positions[shift]
    for shift in range(5):
        every |= every >> (1 << shift)
    out[0] = width = count_bits(every | 1)
    out += 1
    while at < size:
        if width <= 14 and at + 4 <= size:  # four fit beside the 7 bits that may be pending
            some = positions[at] | <u64> positions[at + 1] << width
            some |= (positions[at + 2] | <u64> positions[at + 3] << width) << 2 * width
            pending, bits, at = pending | some << bits, bits + 4 * width, at + 4
        else:
            pending, bits, at = pending | <u64> positions[at] << bits, bits + width, at + 1
        (<any_u64*> out)[0] = pending
        out, pending, bits = out + (bits >> 3), pending >> (bits & 56), bits & 7
    return out + (bits > 0)


@cython.final
cdef class Positions:
    """Reads the arrays where they lie, and trusts nothing in them."""

    def __init__(self, arrays, i64 terms):
        starts = arrays.raw["starts"]
        if starts.dtype not in ("u4", "u8") or len(starts) != terms + 1:
            raise ValueError("the positions do not match the terms")
        self.pieces, self.data = arrays.pieces, arrays.raw["data"]
        self.starts, self.start_width = starts.view(np.uint8), starts.itemsize
        self.capacity = 8 * self.data.shape[0]

    cdef int open(self, i64 term, TermPositions* positions) except -1 nogil:
        """The term's list must have been opened, which checks its number."""
        cdef const u8* entry = &self.starts[term * self.start_width]
        cdef u64 first, last
        require(self.pieces, entry, 2 * self.start_width)
        if self.start_width == 4:
            first, last = (<const any_u32*> entry)[0], (<const any_u32*> entry)[1]
        else:
            first, last = (<const any_u64*> entry)[0], (<const any_u64*> entry)[1]
        if not first < last <= <u64> max(self.data.shape[0] - SLACK, 0):
            damaged(self.pieces, "a term's positions lie outside their array")
        positions.start, positions.size = &self.data[first], last - first
        return 0

    cdef int append_all(self, i64 term, const List* list, Buffer* out) except -1 nogil:
        """Decode the positions of every posting, as u32s."""
        cdef TermPositions positions
        cdef Occurrences found
        cdef i64 group, at
        cdef f64 count
        cdef u32* decoded
        self.open(term, &positions)
        for group in range((list.size + GROUP - 1) >> GROUP_BITS):
            count = 0
            for at in range(group * GROUP, min(<i64> list.size, (group + 1) * GROUP)):
                count += <i64> count_at(list, at)
            find_in_group(self, &positions, list, group, 0, count, &found)
            if out.size // 4 + found.size > self.capacity:
                damaged(self.pieces, "groups of positions overlap")
            decoded = <u32*> reserve(out, 4 * found.size)
            for at in range(found.size):
                decoded[at] = position_at(&found, at)
            out.size += 4 * found.size
        return 0
