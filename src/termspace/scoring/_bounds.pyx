"""An upper bound on the score of each block of 16 documents, as a 15-bit integer.

Every step rounds up, and a block that holds a term of positive weight never gets 0.
The loops are plain so that compilers vectorise them.
"""

from libc.string cimport memcpy, memset

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport u8, u32, u64
from termspace.scoring._compare cimport above16, dispatched
from termspace.scoring._query cimport Cursor
from termspace.scoring._term cimport BLOCK_BITS

cdef enum:
    TILE = 8192  # blocks whose bounds stay in the first-level cache

cdef u16[256][8] PLACES  # of each byte's set bits
cdef u8[256] COUNTS
cdef int value, place
for value in range(256):
    for place in range(8):
        PLACES[value][COUNTS[value]] = place
        COUNTS[value] += value >> place & 1


cdef void sum_bounds(Bounds* bounds, const Query* query, i64 first, i64 size) noexcept nogil:
    """Bound the `size` blocks from `first` on, in which the cursors' postings lie."""
    cdef i64 term, tile = 0, width
    cdef const Cursor* cursor
    bounds.patches = (size + PATCH - 1) // PATCH
    for term in range(query.size):
        cursor = &query.terms[term]
        if cursor.postings.rises:
            for tile in range((min(cursor.last - cursor.first, 256) + 15) // 16):
                prefetch(cursor.postings.documents + cursor.first + 16 * tile)
                prefetch(cursor.postings.rises + cursor.first + 16 * tile)
    tile = 0
    while tile < size:
        width = min(<i64> TILE, size - tile)
        memset(bounds.values + tile, 0, (width + PATCH) * sizeof(i16))
        for term in range(query.size):
            cursor = &query.terms[term]
            if cursor.postings.levels and cursor.block_scale:
                add_levels(
                    bounds.values + tile, cursor.postings.levels + first + tile, width,
                    cursor.block_scale,
                )
        tile += width
    for term in range(query.size):
        cursor = &query.terms[term]
        if cursor.postings.rises and cursor.block_scale:
            add_rises(bounds.values, cursor)
    if query.allowed:
        keep_allowed(bounds.values, query.allowed + first, size)
    find_peaks(bounds.peaks, bounds.values, bounds.patches)


cdef dispatched add_levels(i16* values, const u8* levels, i64 size, u16 scale) noexcept nogil:
    cdef i64 at
    cdef u16 whole = scale >> 8, fraction = scale & 255  # so that 16-bit lanes do
    for at in range(size):
        values[at] += levels[at] * whole + (<u16> (levels[at] * fraction + 255) >> 8)


cdef void add_rises(i16* values, const Cursor* cursor) noexcept nogil:
    cdef const u32* documents = cursor.postings.documents
    cdef const u8* rises = cursor.postings.rises
    cdef u32 scale = cursor.block_scale
    cdef i64 at
    for at in range(cursor.first, cursor.last):
        prefetch(documents + at + 256)
        values[<u16> (documents[at] >> BLOCK_BITS)] += (rises[at] * scale + 255) >> 8


cdef inline void keep_allowed(i16* values, const u16* allowed, i64 size) noexcept nogil:
    cdef i64 at
    for at in range(size):
        values[at] &= -(allowed[at] != 0)


cdef dispatched find_peaks(i16* peaks, const i16* values, i64 patches) noexcept nogil:
    cdef i64 patch, row, lane
    cdef i16 peak
    for patch in range(patches):
        for lane in range(16):
            peak = 0
            for row in range(PATCH // 16):
                peak = max(peak, values[patch * PATCH + row * 16 + lane])
            peaks[patch * 16 + lane] = peak


cdef int cut_for(Bounds* bounds, i64 wanted) noexcept nogil:
    """A bound that about `wanted` blocks reach, judged by the peaks of interleaved groups."""
    cdef i16[BLOCKS >> 3] highest
    cdef i64 at, size = 16 * bounds.patches, groups = min(size, max(4 * wanted, <i64> 512)) & -16
    cdef i64 row = groups
    if 2 * wanted > size:  # too many would share a peak
        return cut_of(bounds.values, PATCH * bounds.patches, wanted)
    memcpy(highest, bounds.peaks, groups * sizeof(i16))
    while row < size:
        for at in range(min(groups, size - row)):
            highest[at] = max(highest[at], bounds.peaks[row + at])
        row += groups
    return cut_of(highest, groups, wanted)


cdef int cut_among(const Bounds* bounds, const u16* blocks, i64 size, i64 wanted) noexcept nogil:
    """A bound that about `wanted` of these blocks reach."""
    cdef i16[1024] sample
    cdef i64 at, step = (size + 1023) // 1024
    for at in range(size // step):
        sample[at] = bounds.values[blocks[at * step]]
    return cut_of(sample, size // step, (wanted + step - 1) // step)


cdef int cut_of(const i16* values, i64 size, i64 wanted) noexcept nogil:
    """Nearly the highest cut that `wanted` of the values reach."""
    cdef i64 at
    cdef i16 highest = 0
    for at in range(size):
        highest = max(highest, values[at])
    cdef int cut = 0, step = 1 << 14, count
    cdef i16 trial
    while step > highest >> 7:
        trial, count = cut + step, 0
        if trial <= highest:
            for at in range(size):
                count += values[at] >= trial
        cut += step if count >= wanted else 0
        step >>= 1
    return cut


cdef i64 between(const Bounds* bounds, int low, int high, u16* blocks) noexcept nogil:
    """List the blocks with low <= bound < high, where low is positive. Returns their number."""
    cdef u16[(BLOCKS >> 7) + 1] patches
    cdef i64 at, first, size = 0, found = 0
    cdef u32 bits
    cdef i16 under_low = low - 1, under_high = high - 1
    for at in range(bounds.patches):
        patches[found] = at
        found += above16(bounds.peaks + 16 * at, under_low) != 0
    cdef u16[(BLOCKS >> 4) + 1] rows
    cdef i64 row, reaching = 0
    for at in range(found):
        for row in range(PATCH // 16):
            rows[reaching] = first = patches[at] * PATCH + 16 * row
            reaching += above16(bounds.values + first, under_low) != 0
    for at in range(reaching):
        first = rows[at]
        bits = above16(bounds.values + first, under_low)
        bits &= ~above16(bounds.values + first, under_high)
        size += append_set_bits(blocks + size, first, bits & 255)
        size += append_set_bits(blocks + size, first + 8, bits >> 8)
    return size


cdef inline i64 append_set_bits(u16* blocks, u64 first, u32 byte) noexcept nogil:
    """Write `first` plus the place of each set bit, then junk up to eight. Returns their number."""
    cdef u64[2] four
    memcpy(four, PLACES[byte], 16)
    four[0] += first * 0x0001000100010001ULL
    four[1] += first * 0x0001000100010001ULL
    memcpy(blocks, four, 16)
    return COUNTS[byte]
