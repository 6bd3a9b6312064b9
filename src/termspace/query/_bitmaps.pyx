"""Sets of one segment's documents, as a bit for each.

To *add* documents `within` one set to `out` serves both for union and for intersection.
"""

import numpy as np

from termspace._base._intrinsics cimport (
    above16,
    any_u16,
    any_u64,
    count_bits,
    dispatched,
    lowest_bit,
)
from termspace._base._search cimport count_below
from termspace._base._types cimport i16, u8, u16
from termspace.postings._cursor cimport packed_mask, read_window
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    DENSE,
    LEVELS,
    PACKED,
    SHORT,
    WINDOW_BITS,
    has_block_levels,
    pieces_of,
)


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


cdef i64 find_worthy(const List* list, u32 level, bint repeated, u32* positions) noexcept nogil:
    """Write the positions in a list without masks that reach a level, and if `repeated` have a
    count over 1. Eight postings' bytes are tested at a time, each into its highest bit.
    """
    cdef u64 ones = 0x0101010101010101ULL, eight, levels, worthy
    cdef const u8* postings = list.counts
    cdef i64 word, at, first, size = 0
    for word in range(pieces_of(list.size, 3)):
        eight = (<const any_u64*> postings)[word]
        levels = eight >> 4 & 15 * ones
        # Only a block's first posting has its level. The others have 0, and look back to it.
        worthy = (levels + (128 - level) * ones) | ~(levels + 127 * ones)
        worthy &= ((eight & 15 * ones) + (128 - repeated) * ones) & 128 * ones
        while worthy:
            at = first = 8 * word + lowest_bit(worthy) // 8
            while level and first and postings[first] < 16 and at - first < BLOCK:
                first -= 1
            positions[size], worthy = at, worthy & (worthy - 1)
            size += (at < list.size) & (postings[first] >> 4 >= level)
    return size


cdef i64 read_reaching(const List* list, i64 window, u32 level, u32* documents) noexcept nogil:
    """`read_window`, but it may leave out the blocks whose levels are under this one."""
    cdef i64 at, size = 0
    cdef const any_u16* lows = list.lows
    cdef const u8* levels = list.levels
    cdef u32 own = LEVELS  # only a block's first posting has its level
    if list.windows[window] == list.windows[window + 1] or level >= LEVELS:
        return 0
    if level < 2 or list.kind == SHORT:
        return read_window(list, window, documents)
    if has_block_levels(list):
        read_blocks(list[0], window, level, documents, &size)
        return size
    for at in range(<i64> list.windows[window], <i64> list.windows[window + 1]):
        documents[size] = window << WINDOW_BITS | lows[at]
        own = (levels[at] >> 4) | own & -<u32> (levels[at] < 16)
        size += own >= level
    return size


cdef dispatched read_blocks(
    List list, i64 window, u32 level, u32* documents, i64* size
) noexcept nogil:
    cdef i64 at, lane, first, found = 0, blocks = pieces_of(list.span, BLOCK_BITS)
    cdef u32 block, mask, chosen
    cdef i16[2 * BLOCK] levels
    for at in range(window << 7, min((window + 1) << 7, pieces_of(blocks, 5))):
        first = 32 * at
        for lane in range(BLOCK):
            levels[lane] = list.levels[BLOCK * at + lane] & 15
            levels[BLOCK + lane] = list.levels[BLOCK * at + lane] >> 4
        chosen = above16(levels, level - 1) | above16(levels + BLOCK, level - 1) << BLOCK
        while chosen and first + lowest_bit(chosen) < blocks:
            block = first + lowest_bit(chosen)
            mask = packed_mask(&list, block) if list.kind == PACKED else list.masks[block]
            while mask:
                documents[found] = block << BLOCK_BITS | lowest_bit(mask)
                mask, found = mask & (mask - 1), found + 1
            chosen &= chosen - 1
    size[0] = found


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
