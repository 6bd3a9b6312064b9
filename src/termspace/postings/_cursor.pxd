from termspace._base._intrinsics cimport any_f64, any_u32, count_bits
from termspace._base._search cimport count_below
from termspace._base._types cimport f64, i64, u16, u32, u64
from termspace.postings._layout cimport BLOCKS, ESCAPE_BYTES, WINDOWS, List

cdef enum:
    OVERRUN = 16  # items past the last one that these functions may write
    SLOTS = 4095  # so that a place, 16 times a slot plus a lane, is 16 bits

# Some blocks, each in a slot.
cdef struct Blocks:
    i64 size
    u16[SLOTS + 1] numbers  # ascending
    u16[WINDOWS + 1] windows  # the slot at which each window starts
    u64[BLOCKS >> 6] bits  # one for each of the segment's blocks; all 0 between uses
    u16[BLOCKS >> 6] slots_before  # each word of those that is not 0


cdef i64 read_window(const List* list, i64 window, u32* documents) noexcept nogil
cdef void read_list(const List* list, u32* documents) noexcept nogil
cdef i64 find_documents(
    const List* list, const u32* documents, i64 size, u32* holders, u32* positions
) noexcept nogil
cdef void open_blocks(Blocks* blocks) noexcept nogil
cdef void close_blocks(Blocks* blocks) noexcept nogil
cdef i64 find_blocks(
    const List* list, const Blocks* blocks, u16* places, u32* positions
) noexcept nogil


cdef inline u32 packed_place(const List* list, u32 block) noexcept nogil:
    """Where a PACKED list has the mask of this block, or else of the next that has one."""
    cdef u64 before = list.occupied[block >> 6] & ((<u64> 1 << (block & 63)) - 1)
    return list.masks_before[block >> 6] + count_bits(before)


cdef inline u32 packed_mask(const List* list, u32 block) noexcept nogil:
    cdef u32 is_occupied = list.occupied[block >> 6] >> (block & 63) & 1
    # Reading the first mask for an empty block saves a cache miss, and needs no branch.
    return list.masks[packed_place(list, block) & -is_occupied] & -is_occupied


cdef inline u32 stored_count(const List* list, u32 position) noexcept nogil:
    """The count less 1, or `list.escaped`."""
    if list.count_width == 8:
        return list.counts[position] & list.escaped
    return list.counts[position >> 1] >> (position & 1) * 4 & 15


cdef inline f64 escaped_count(const List* list, u32 position) noexcept nogil:
    if not list.escape_count:  # only in a forged file
        return list.escaped + 1
    cdef const any_u32* positions = <const any_u32*> list.escapes
    cdef i64 at = count_below(positions, list.escape_count - 1, position, ESCAPE_BYTES // 4)
    return (<const any_f64*> (list.escapes + ESCAPE_BYTES * at + 4))[0]


cdef inline f64 count_at(const List* list, u32 position) noexcept nogil:
    cdef u32 stored = stored_count(list, position)
    return escaped_count(list, position) if stored == list.escaped else stored + 1
