"""An upper bound on the scores in each block of 16 documents, and finding the highest blocks.

Bounds are 15-bit numbers of steps. The loops are plain so that compilers vectorise them.
"""

from libc.string cimport memcpy, memset

from termspace._base._bits cimport append_set_bits
from termspace._base._intrinsics cimport (
    above16,
    any_u16,
    any_u32,
    any_u64,
    dispatched,
    prefetch,
)
from termspace._base._types cimport u8, u32, u64
from termspace.postings._layout cimport (
    BLOCK_BITS,
    WINDOW_BITS,
    List,
    has_block_levels,
    pieces_of,
)
from termspace.scoring._query cimport Term

cdef enum:
    SAMPLE = 4096


cdef void sum_bounds(Bounds* bounds, const Query* query) noexcept nogil:
    cdef i64 window, number, line
    cdef const List* list
    for number in range(query.size):  # the loops below prefetch all but the start of each list
        list = &query.terms[number].list
        for line in range(32 if has_block_levels(list) else min(pieces_of(list.size, 6), 6)):
            prefetch(list.levels + 64 * line)
        for line in range(0 if has_block_levels(list) else min(pieces_of(list.size, 5), 12)):
            prefetch(list.lows + 32 * line)
    bounds.superblocks = pieces_of(query.span, BLOCK_BITS + 7)
    for window in range(pieces_of(query.span, WINDOW_BITS)):
        sum_window(bounds, query, window)


cdef dispatched sum_window(Bounds* bounds, const Query* query, i64 window) noexcept nogil:
    cdef i64 number, first = window * WINDOW_BLOCKS
    cdef i64 size = min(pieces_of(query.span, BLOCK_BITS) - first, <i64> WINDOW_BLOCKS)
    cdef i16* values = bounds.values + first
    cdef const Term* term
    memset(values, 0, pieces_of(size, 7) * SUPERBLOCK * sizeof(i16))
    for number in reversed(range(query.size)):
        term = &query.terms[number]
        if has_block_levels(&term.list):
            add_block_levels(values, term.list.levels + first // 2, pieces_of(size, 5), term.steps)
        else:
            add_posting_levels(values, term, window)
    if query.boosts:
        memcpy(bounds.remaining + first, values, size * sizeof(i16))
    close_bounds(bounds, query, first, size)


cdef inline void add_posting_levels(i16* values, const Term* term, i64 window) noexcept nogil:
    cdef const any_u16* lows = term.list.lows
    cdef const u8* levels = term.list.levels
    cdef const u8* steps = &term.steps[0]
    cdef i64 at = term.list.windows[window], end = term.list.windows[window + 1]
    cdef u64 four_lows
    cdef u32 four_levels
    cdef int each
    while at + 4 <= end:
        prefetch(lows + at + 384)
        prefetch(levels + at + 384)
        four_lows = (<const any_u64*> (lows + at))[0]
        four_levels = (<const any_u32*> (levels + at))[0]
        for each in range(4):
            values[four_lows >> (16 * each + BLOCK_BITS) & (WINDOW_BLOCKS - 1)] += steps[
                four_levels >> (8 * each + 4) & 15
            ]
        at += 4
    for at in range(at, end):
        values[lows[at] >> BLOCK_BITS] += steps[levels[at] >> 4]


cdef int cut_for(Bounds* bounds, i64 wanted) noexcept nogil:
    """A bound that about `wanted` blocks reach, judged by the maxima of interleaved groups."""
    cdef i16[BLOCKS >> 3] highest
    cdef i64 size = 16 * bounds.superblocks, groups = min(size, max(4 * wanted, <i64> 512)) & -16
    if 2 * wanted > size:  # too many would share a maximum
        return cut_of(bounds.values, SUPERBLOCK * bounds.superblocks, wanted)
    fold(highest, groups, bounds.maxima, size)
    return cut_of(highest, groups, wanted)


cdef dispatched fold(i16* highest, i64 groups, const i16* values, i64 size) noexcept nogil:
    cdef i64 at, row = groups
    memcpy(highest, values, groups * sizeof(i16))
    while row < size:
        for at in range(min(groups, size - row)):
            highest[at] = max(highest[at], values[row + at])
        row += groups


cdef int cut_among(const Bounds* bounds, const u16* blocks, i64 size, i64 wanted) noexcept nogil:
    """A bound that about `wanted` of these blocks reach, judged by a sample."""
    cdef i16[1024] sample
    cdef i64 at, step = (size + 1023) // 1024
    for at in range(size // step):
        sample[at] = bounds.values[blocks[at * step]]
    return cut_of(sample, size // step, (wanted + step - 1) // step)


cdef int cut_of(const i16* values, i64 size, i64 wanted) noexcept nogil:
    """About the highest cut that `wanted` of at most 65,536 values reach, or 0."""
    cdef i16[SAMPLE] sample
    cdef i64 row, stride = (size + SAMPLE - 1) // SAMPLE
    cdef int cut
    if stride > 1 and wanted >= 64 * stride:
        for row in range(size // (16 * stride)):
            memcpy(sample + 16 * row, values + 16 * row * stride, 16 * sizeof(i16))
        values, size, wanted = sample, size // (16 * stride) * 16, wanted // stride
    bisect_cut(values, size, wanted, &cut)
    return cut


cdef dispatched bisect_cut(const i16* values, i64 size, i64 wanted, int* cut) noexcept nogil:
    cdef i64 at
    cdef i16 trial, highest = 0
    for at in range(size):
        highest = max(highest, values[at])
    cdef int step = 1 << 14
    cdef u16 count  # if it wraps round, the cut is only lower
    cut[0] = 0
    while step > highest >> 7:
        trial, count = cut[0] + step, 0
        if trial <= highest:
            for at in range(size):
                count += values[at] >= trial
        cut[0] += step if count >= wanted else 0
        step >>= 1


cdef i64 blocks_between(const Bounds* bounds, int low, int high, u16* blocks) noexcept nogil:
    """List the blocks with low <= bound < high, where low is positive. Returns their number."""
    cdef i64 size
    list_blocks(bounds, low - 1, high - 1, blocks, &size)
    return size


cdef dispatched list_blocks(
    const Bounds* bounds, i16 under_low, i16 under_high, u16* blocks, i64* count
) noexcept nogil:
    cdef u16[(BLOCKS >> 7) + 1] superblocks
    cdef i64 at, first, size = 0, found = 0
    cdef u32 bits
    for at in range(bounds.superblocks):
        superblocks[found] = at
        found += above16(bounds.maxima + 16 * at, under_low) != 0
    cdef u16[(BLOCKS >> 4) + 1] rows
    cdef i64 row, reaching = 0
    for at in range(found):
        for row in range(SUPERBLOCK // 16):
            rows[reaching] = first = superblocks[at] * SUPERBLOCK + 16 * row
            reaching += above16(bounds.values + first, under_low) != 0
    for at in range(reaching):
        first = rows[at]
        bits = above16(bounds.values + first, under_low)
        bits &= ~above16(bounds.values + first, under_high)
        size += append_set_bits(blocks + size, first, bits & 255)
        size += append_set_bits(blocks + size, first + 8, bits >> 8)
    count[0] = size
