"""Reading only the postings of a list whose levels say that they may weigh enough."""

from termspace._base._intrinsics cimport above16, any_u16, any_u64, dispatched, lowest_bit
from termspace._base._types cimport i16, u8
from termspace.postings._cursor cimport packed_mask, read_list, read_window
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    LEVELS,
    PACKED,
    SHORT,
    SPARSE,
    WINDOW_BITS,
    has_block_levels,
    pieces_of,
)
from termspace.query._bitmaps cimport holds


cdef i64 choose_postings(
    const List* list, const Variant* variant, const u64* within, const u64* also, u32* documents,
    u32* positions,
) noexcept nogil:
    """Write a word's postings that are to be tallied, and return their number.

    They are those `within` a set that pass the variant's tests, and all in any set `also` given.
    """
    cdef i64 at, size, window = 0, kept = 0
    cdef u32 document, least = variant.least_level * (list.kind == SPARSE)
    if has_block_levels(list) or not (least or variant.needs_repeats):
        read_list(list, documents)
        for at in range(list.size):
            documents[kept], positions[kept] = documents[at], at
            kept += holds(within, documents[kept])
        return kept
    size = find_reaching(list, least, variant.needs_repeats, positions)
    for at in range(size):
        while positions[at] >= list.windows[window + 1]:
            window += 1
        document = window << WINDOW_BITS | list.lows[positions[at]]
        documents[kept], positions[kept] = document, positions[at]
        kept += holds(within, document) and not (also and holds(also, document))
    for window in range(pieces_of(list.span, WINDOW_BITS) if also else 0):
        for at in range(<i64> list.windows[window], <i64> list.windows[window + 1]):
            document = window << WINDOW_BITS | list.lows[at]
            if holds(also, document):
                documents[kept], positions[kept], kept = document, at, kept + 1
    return kept


cdef i64 find_reaching(const List* list, u32 level, bint repeated, u32* positions) noexcept nogil:
    """Write the positions in a list without masks that reach a level, and if `repeated` have a
    count over 1. Eight postings' bytes are tested at a time, each into its highest bit.
    """
    cdef u64 ones = 0x0101010101010101ULL, eight, levels, passing
    cdef const u8* postings = list.counts
    cdef i64 word, at, first, size = 0
    for word in range(pieces_of(list.size, 3)):
        eight = (<const any_u64*> postings)[word]
        levels = eight >> 4 & 15 * ones
        # Only a block's first posting has its level. The others have 0, and look back to it.
        passing = (levels + (128 - level) * ones) | ~(levels + 127 * ones)
        passing &= ((eight & 15 * ones) + (128 - repeated) * ones) & 128 * ones
        while passing:
            at = first = 8 * word + lowest_bit(passing) // 8
            while level and first and postings[first] < 16 and at - first < BLOCK:
                first -= 1
            positions[size], passing = at, passing & (passing - 1)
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
