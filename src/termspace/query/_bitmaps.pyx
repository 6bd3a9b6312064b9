"""Sets of one segment's documents, as a bit for each.

To *add* documents `within` one set to `out` serves both for union and for intersection.
"""

import numpy as np

from termspace._base._intrinsics cimport any_u16, any_u64, count_bits, dispatched, lowest_bit
from termspace._base._search cimport count_below
from termspace._base._types cimport u16
from termspace.postings._layout cimport DENSE, PACKED, WINDOW_BITS, pieces_of


cdef void add_list(const List* list, const u64* within, u64* out) noexcept nogil:
    cdef i64 window, at, first
    cdef const any_u16* lows = list.lows
    if list.kind == DENSE or list.kind == PACKED:
        add_masks(list[0], within, out)
        return
    for window in range(pieces_of(list.span, WINDOW_BITS)):
        first = window << (WINDOW_BITS - 6)
        for at in range(<i64> list.windows[window], <i64> list.windows[window + 1]):
            add_document(lows[at], within + first, out + first)


cdef inline void add_document(u32 document, const u64* within, u64* out) noexcept nogil:
    out[document >> 6] |= within[document >> 6] & <u64> 1 << (document & 63)


cdef dispatched add_masks(List list, const u64* within, u64* out) noexcept nogil:
    cdef i64 at, block
    cdef u64 occupied
    cdef const any_u16* mask = list.masks
    if list.kind == DENSE:
        for at in range(pieces_of(list.span, 6)):
            out[at] |= (<const any_u64*> mask)[at] & within[at]
        return
    for at in range(pieces_of(list.span, 10)):
        occupied = list.occupied[at]
        while occupied:
            block = at << 6 | lowest_bit(occupied)
            (<any_u16*> out)[block] |= mask[0] & (<const any_u16*> within)[block]
            occupied, mask = occupied & (occupied - 1), mask + 1


cdef void add_documents(const u32* documents, i64 size, const u64* within, u64* out) noexcept nogil:
    cdef i64 at
    for at in range(size):
        add_document(documents[at], within, out)


cdef i64 count_documents(const u64* bits, i64 words) noexcept nogil:
    cdef i64 size
    count_words(<const any_u64*> bits, words, &size)
    return size


cdef dispatched count_words(const any_u64* bits, i64 words, i64* size) noexcept nogil:
    cdef i64 at, total = 0
    for at in range(words):
        total += count_bits(bits[at])
    size[0] = total


cdef i64 list_documents(const u64* bits, i64 words, u32* documents) noexcept nogil:
    """First note which words have any, so that the empty ones cost no branch."""
    cdef u16[1024] occupied
    cdef i64 at, each, first = 0, size = 0, count
    cdef u64 word
    while first < words:
        count = 0
        for at in range(first, min(words, first + 1024)):
            occupied[count] = at
            count += bits[at] != 0
        for each in range(count):
            word = bits[occupied[each]]
            while word:
                documents[size] = <u32> occupied[each] << 6 | lowest_bit(word)
                word, size = word & (word - 1), size + 1
        first += 1024
    return size


def count_set(const u16[::1] bits):
    """How many bits are set."""
    cdef i64 at, size = bits.shape[0], total = 0
    if size >= 4:
        count_words(<const any_u64*> &bits[0], size // 4, &total)
    for at in range(size - size % 4, size):
        total += count_bits(bits[at])
    return total


def packed_numbers(const u32[::1] numbers, list bases):
    """`Snapshot.packed` for a few documents, whose segments start at the `bases`."""
    cdef const u64[::1] firsts = np.array(bases, np.uint64)
    cdef i64 at, segment, count = firsts.shape[0] - 1
    cdef i64[::1] words = np.zeros(count + 1, np.int64)
    for segment in range(count):
        words[segment + 1] = words[segment] + pieces_of(firsts[segment + 1] - firsts[segment], 4)
    all_bits = np.zeros(words[count], np.uint16)
    cdef u16[::1] bits = all_bits
    cdef i64 document
    for at in range(numbers.shape[0]):
        if numbers[at] >= firsts[count]:
            raise ValueError("a document lies past the last segment")
        segment = count_below(&firsts[0], count, <u64> numbers[at] + 1, 1) - 1
        document = numbers[at] - firsts[segment]
        bits[words[segment] + (document >> 4)] |= 1 << (document & 15)
    return all_bits
