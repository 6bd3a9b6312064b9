from libc.string cimport memcpy, memset

from termspace._base._intrinsics cimport add_looked_up16, prefetch
from termspace._base._types cimport f32, i16, i64, u8, u16
from termspace.postings._layout cimport BLOCKS, LEVELS, pieces_of
from termspace.scoring._query cimport Query

cdef enum:
    SUPERBLOCK = 128  # blocks that one comparison can rule out
    WINDOW_BLOCKS = 4096  # whose bounds stay in the first-level cache
    HIGHEST_BOUND = 255 << 7

cdef struct Bounds:
    i16[BLOCKS] values
    i16[BLOCKS >> 3] maxima  # 16 for each superblock: the highest of every 16th value
    # With boosts, or after a sweep: the most that the terms yet to be read add in each block.
    i16[BLOCKS] remaining
    i64 superblocks

cdef void sum_bounds(Bounds* bounds, const Query* query) noexcept nogil
cdef int cut_for(Bounds* bounds, i64 wanted) noexcept nogil
cdef int cut_among(const Bounds* bounds, const u16* blocks, i64 size, i64 wanted) noexcept nogil
cdef int cut_of(const i16* values, i64 size, i64 wanted) noexcept nogil
cdef i64 blocks_between(const Bounds* bounds, int low, int high, u16* blocks) noexcept nogil


cdef inline void add_block_levels(
    i16* values, const u8* levels, i64 vectors, const u8* steps
) noexcept nogil:
    cdef u8[LEVELS] table, nibbles
    cdef i64 at
    memcpy(table, steps, LEVELS)
    for at in range(vectors):
        prefetch(levels + 16 * at + WINDOW_BLOCKS // 2)
        memcpy(nibbles, levels + 16 * at, 16)
        add_looked_up16(values + 32 * at, table, nibbles, 0)
        add_looked_up16(values + 32 * at + 16, table, nibbles, 4)


cdef inline void close_bounds(
    Bounds* bounds, const Query* query, i64 first, i64 size
) noexcept nogil:
    """Once some whole superblocks' values are summed, apply filters and boosts to them."""
    cdef i16* values = bounds.values + first
    cdef const u16* allowed = query.allowed
    cdef const f32* shares = query.block_boosts
    cdef i64 at
    memset(values + size, 0, (-size & 31) * sizeof(i16))  # a forged list may have levels there
    for at in range(size if query.is_filtered else 0):
        values[at] &= -(allowed[first + at] != 0)
    for at in range(size if query.boosts else 0):
        values[at] = min(<int> (values[at] * shares[first + at]) + 1, <int> values[at])
    find_maxima(bounds.maxima + first // 8, values, pieces_of(size, 7))


cdef inline void find_maxima(i16* maxima, const i16* values, i64 superblocks) noexcept nogil:
    cdef i64 superblock, row, lane
    cdef i16 highest
    for superblock in range(superblocks):
        for lane in range(16):
            highest = 0
            for row in range(SUPERBLOCK // 16):
                highest = max(highest, values[superblock * SUPERBLOCK + row * 16 + lane])
            maxima[16 * superblock + lane] = highest
