"""Choosing a list's ladder, and giving each block its level.

Four bits are enough because the rungs stand where the list's own block maxima lie, and closest
together at the top, where the hits are.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.string cimport memset

from termspace._base._intrinsics cimport any_u32
from termspace._base._types cimport i16, i32, i64, u8
from termspace.postings._layout cimport (
    BLOCK_BITS,
    LEVELS,
    has_block_levels,
    level_byte,
    level_shift,
)

cdef enum:
    BINS = 256  # of the histogram of maxima, downwards from the highest
    BIN_BITS = 2  # so a bin is 2% wide

# For each rung from the top down, the share of blocks that may lie on it or above.
cdef f32[LEVELS - 1] SHARES = [
    0.002, 0.008, 0.02, 0.045, 0.08, 0.13, 0.2, 0.28, 0.37, 0.47, 0.58, 0.69, 0.8, 0.9, 2
]


@cython.final
cdef class Leveller:
    def __cinit__(self):
        self.firsts = <u32*> PyMem_RawMalloc((BLOCKS + 1) * (sizeof(u32) + sizeof(u16)))
        if not self.firsts:
            raise MemoryError
        self.keys = <u16*> (self.firsts + BLOCKS + 1)

    def __dealloc__(self):
        PyMem_RawFree(self.firsts)

    cdef void set_levels(
        self, List* list, const u32* documents, u32 base, const f32* heights
    ) noexcept nogil:
        """Fill the ladder and the zeroed levels. Documents count from `base`."""
        cdef u32* firsts = self.firsts
        cdef u16* keys = self.keys
        cdef i64 at, count = find_maxima(documents, base, heights, list.size, firsts, keys)
        cdef u16 top = 0
        for at in range(count):
            top = max(top, keys[at])
        cdef u32[BINS] histogram
        memset(histogram, 0, sizeof(histogram))
        for at in range(count):
            keys[at] = min(<i16> (<u16> (top - keys[at]) >> BIN_BITS), <i16> (BINS - 1))
        for at in range(count):
            histogram[keys[at]] += 1
        cdef u8[BINS] level_of_bin
        choose_ladder(list, histogram, count, top, level_of_bin)
        cdef u8* levels = list.levels
        cdef u32 block
        if has_block_levels(list):
            for at in range(count):
                block = (documents[firsts[at]] - base) >> BLOCK_BITS
                levels[level_byte(block)] |= level_of_bin[keys[at]] << level_shift(block)
        else:
            for at in range(count):
                levels[firsts[at]] |= level_of_bin[keys[at]] << 4


cdef inline i64 find_maxima(
    const u32* documents, u32 base, const f32* heights, i64 size, u32* firsts, u16* keys
) noexcept nogil:
    # Whether a posting starts a block is a coin toss: do not branch on it.
    cdef i64 at, count = 0
    cdef u32 block, before = 0xFFFFFFFFU
    cdef i64 highest = 0
    for at in range(size):
        block = (documents[at] - base) >> BLOCK_BITS
        firsts[count] = at
        count, before = count + (block != before), block
        # Floats order as their bits do, and a negative one counts as 0. With the block's number
        # above those bits, a new block's first posting is always the highest so far.
        highest = max(highest, <i64> block << 16 | keyed(heights + at))
        keys[count - 1] = highest
    return count


cdef inline u32 keyed(const f32* height) noexcept nogil:
    return (max(<i32> (<const any_u32*> height)[0], 0) >> 16) + 1


cdef inline void choose_ladder(
    List* list, const u32* histogram, i64 count, u16 top, u8* level_of_bin
) noexcept nogil:
    cdef i64 bin = 0, above = 0
    cdef int level = LEVELS - 1
    list.ladder[level] = top
    while above < count:
        above += histogram[bin]
        if bin and histogram[bin] and above > SHARES[LEVELS - 1 - level] * count:
            level -= 1
            list.ladder[level] = top - (bin << BIN_BITS)
        level_of_bin[bin] = level
        bin += 1
