"""Loops over one segment's matches, which are a bit for each document, and a column's codes."""

import numpy as np

from libc.string cimport memcpy, memset

from termspace._base._buffers cimport memory_of
from termspace._base._intrinsics cimport lowest_bit
from termspace._base._types cimport i64, u8, u16, u32, u64

ctypedef fused Code:
    u8
    u16
    u32

cdef enum:
    DIGIT_BITS = 11  # of a sort key, settled in one pass
    DIGITS = 2048

# The bits of `size` documents, read and written 64 at a time.
cdef struct Matches:
    u16* bits
    i64 size
    i64 words

# Keys rise in the order of sorting, and a missing value has the last.
cdef struct Order:
    bint descending
    u32 last
    int shift  # to the digit in hand


cdef Matches matches_of(const u16[::1] bits, i64 size) except *:
    if not size or bits.shape[0] != (size + 15) // 16:
        raise ValueError(f"a bit is needed for each of {size} documents")
    return Matches(<u16*> &bits[0], size, (size + 63) // 64)


cdef inline u64 read_word(Matches matches, i64 at) noexcept nogil:
    cdef u64 word = 0
    cdef i64 left = matches.size - 64 * at
    if left >= 64:
        memcpy(&word, matches.bits + 4 * at, 8)
        return word
    memcpy(&word, matches.bits + 4 * at, (left + 7) // 8)
    return word & ((<u64> 1 << left) - 1)


cdef inline void write_word(Matches matches, i64 at, u64 word) noexcept nogil:
    cdef i64 left = matches.size - 64 * at
    if left >= 64:
        memcpy(matches.bits + 4 * at, &word, 8)
    else:
        memcpy(matches.bits + 4 * at, &word, (left + 7) // 8)


def first_matches(const u16[::1] bits, i64 size, i64 limit):
    """The numbers of the first `limit` matches."""
    cdef Matches matches = matches_of(bits, size)
    numbers = np.empty(min(limit, size), np.uint32)
    cdef u32[::1] out = numbers
    cdef i64 at = 0, found = 0
    cdef u64 word
    with nogil:
        while at < matches.words and found < out.shape[0]:
            word = read_word(matches, at)
            while word and found < out.shape[0]:
                out[found] = 64 * at + lowest_bit(word)
                found += 1
                word &= word - 1
            at += 1
    return numbers[:found]


def count_codes(const u16[::1] bits, const Code[::1] codes, u32[::1] counts):
    """Count each match under its code."""
    cdef Matches matches = matches_of(bits, codes.shape[0])
    cdef i64 at
    cdef u64 word
    with nogil:
        for at in range(matches.words):
            word = read_word(matches, at)
            while word:
                counts[codes[64 * at + lowest_bit(word)]] += 1
                word &= word - 1


def count_items(const u16[::1] bits, const i64[::1] starts, const Code[::1] codes, u32[::1] counts):
    """Count match d under each of codes[starts[d]:starts[d + 1]]."""
    cdef Matches matches = matches_of(bits, starts.shape[0] - 1)
    cdef i64 at, document, item
    cdef u64 word
    with nogil:
        for at in range(matches.words):
            word = read_word(matches, at)
            while word:
                document = 64 * at + lowest_bit(word)
                for item in range(starts[document], starts[document + 1]):
                    counts[codes[item]] += 1
                word &= word - 1


def drop_flagged(u16[::1] bits, const Code[::1] codes, const u8[::1] flags):
    """Clear the matches whose code has a flag of 1."""
    cdef Matches matches = matches_of(bits, codes.shape[0])
    cdef i64 at
    cdef u64 word, kept
    cdef int bit
    with nogil:
        for at in range(matches.words):
            kept = word = read_word(matches, at)
            while word:
                bit = lowest_bit(word)
                kept ^= <u64> flags[codes[64 * at + bit]] << bit
                word &= word - 1
            write_word(matches, at, kept)


def among_first(const i64[::1] groups, i64 most):
    """Which items are among the first `most` of their group. Group 0 has no limit."""
    kept = np.ones(groups.shape[0], np.bool_)
    cdef u8* flags = <u8*> memory_of(kept)
    cdef dict sizes = {}
    cdef i64 at, size
    for at in range(groups.shape[0]):
        if groups[at]:
            sizes[groups[at]] = size = sizes.get(groups[at], 0) + 1
            flags[at] = size <= most
    return kept


def take_leading(u16[::1] bits, const Code[::1] codes, u32 values, bint descending, i64 wanted):
    """Radix selection of the first `wanted` matches in the order of their codes, with 0 last.

    Returns those that come before the last one wanted. Only its ties are left in `bits`.
    """
    cdef Matches matches = matches_of(bits, codes.shape[0])
    numbers = np.empty(min(wanted, matches.size) + 1, np.uint32)
    cdef u32[::1] out = numbers
    cdef Order order = Order(descending, values, max(int(values).bit_length() - DIGIT_BITS, 0))
    cdef i64 found = 0
    cdef u32 cut
    with nogil:
        while wanted > 0:
            cut = find_cut(matches, &codes[0], order, wanted - found)
            found += split(matches, &codes[0], order, cut, &out[found])
            if not order.shift:
                break
            order.shift = max(order.shift - DIGIT_BITS, 0)
    return numbers[:found]


cdef inline u32 digit_of(Order order, u32 code) noexcept nogil:
    cdef u32 key = order.last - code if order.descending else min(<u32> (code - 1), order.last)
    return key >> order.shift & (DIGITS - 1)


cdef u32 find_cut(Matches matches, const Code* codes, Order order, i64 wanted) noexcept nogil:
    """The digit of the last match wanted. Most of those beyond it are cleared on the way."""
    cdef u32[DIGITS] counts
    cdef u32 digit, cut = DIGITS - 1
    cdef i64 step, at, within = 0
    cdef u64 word, kept
    cdef int bit
    memset(counts, 0, sizeof(counts))
    for step in range(matches.words):
        # Dates and serial numbers rise with the documents, so start where the best are likely.
        at = matches.words - 1 - step if order.descending else step
        word, kept = read_word(matches, at), 0
        if not word:
            continue
        while word:
            bit = lowest_bit(word)
            word &= word - 1
            digit = digit_of(order, codes[64 * at + bit])
            if digit <= cut:
                kept |= <u64> 1 << bit
                counts[digit] += 1
                within += 1
        write_word(matches, at, kept)
        while within - counts[cut] >= wanted:
            within -= counts[cut]
            cut -= 1
    return cut


cdef i64 split(Matches matches, const Code* codes, Order order, u32 cut, u32* out) noexcept nogil:
    """List the matches under the cut, and keep those at it. Returns how many were listed."""
    cdef i64 at, found = 0
    cdef u64 word, kept
    cdef u32 digit
    cdef int bit
    for at in range(matches.words):
        word, kept = read_word(matches, at), 0
        if not word:
            continue
        while word:
            bit = lowest_bit(word)
            word &= word - 1
            digit = digit_of(order, codes[64 * at + bit])
            kept |= <u64> (digit == cut) << bit
            out[found] = 64 * at + bit
            found += digit < cut
        write_word(matches, at, kept)
    return found
