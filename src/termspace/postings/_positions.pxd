"""Where in its document each posting's term stands. Only phrases read this stream.

A term's postings are taken in *groups* of 16. A group is a byte that gives a width in bits, and
then its postings' positions at that width. Before the groups is a u32 for each but the first: its
offset. So a posting's positions are found from the counts of at most 15 others, and are read
where they lie.
"""

cimport cython

from termspace._base._growable cimport Buffer
from termspace._base._intrinsics cimport any_u32, any_u64, prefetch
from termspace._base._types cimport f64, i64, u8, u32, u64
from termspace.postings._cursor cimport count_at
from termspace.postings._layout cimport List
from termspace.storage._pieces cimport Pieces, damaged, require

cdef enum:
    GROUP_BITS = 4
    GROUP = 16

cdef struct TermPositions:
    const u8* start
    i64 size

# The positions of one posting.
cdef struct Occurrences:
    const u8* data
    u64 first_bit
    u64 mask
    i64 width
    i64 size


@cython.final
cdef class Positions:
    cdef Pieces pieces
    cdef const u8[::1] data
    cdef const u8[::1] starts
    cdef int start_width
    cdef readonly i64 capacity  # no more positions than this can be held

    cdef int open(self, i64 term, TermPositions* positions) except -1 nogil
    cdef int append_all(self, i64 term, const List* list, Buffer* out) except -1 nogil


cdef inline u32 position_at(const Occurrences* found, i64 number) noexcept nogil:
    cdef u64 bit = found.first_bit + number * found.width
    return (<const any_u64*> (found.data + (bit >> 3)))[0] >> (bit & 7) & found.mask


cdef inline i64 table_bytes(i64 postings) noexcept nogil:
    return 4 * ((postings - 1) >> GROUP_BITS)


cdef inline i64 group_offset(const TermPositions* term, i64 postings, u32 group) noexcept nogil:
    return (<const any_u32*> term.start)[group - 1] if group else table_bytes(postings)


cdef inline void prefetch_occurrences(
    const TermPositions* term, const List* list, u32 posting
) noexcept nogil:
    if table_bytes(list.size) < term.size:
        prefetch(<void*> (
            <size_t> term.start + group_offset(term, list.size, posting >> GROUP_BITS)
        ))


cdef inline f64 counts_before(const List* list, u32 posting) noexcept nogil:
    """The sum of the counts in a posting's group before its own, eight at a time if it can be."""
    cdef u64 ones = 0x0101010101010101ULL, pairs = 0x00FF00FF00FF00FFULL, low, high
    cdef u32 at, some = posting & (GROUP - 1), first = posting - some
    cdef f64 total = 0
    cdef const any_u64* counts = <const any_u64*> (list.counts + (first >> 3) * list.count_width)
    if list.count_width == 4:
        low = counts[0] & ((<u64> 1 << 4 * some) - 1)
        low, high = low & 15 * ones, low >> 4 & 15 * ones
    else:
        low = counts[0] if some >= 8 else counts[0] & ((<u64> 1 << 8 * some) - 1)
        high = counts[1] & ((<u64> 1 << 8 * (some - 8)) - 1) if some > 8 else 0
        low, high = low & list.escaped * ones, high & list.escaped * ones
    if list.escape_count and has_byte(low, list.escaped) | has_byte(high, list.escaped):
        for at in range(first, posting):
            total += count_at(list, at)
        return total
    low = (low & pairs) + (low >> 8 & pairs) + (high & pairs) + (high >> 8 & pairs)
    return some + <u32> (low * 0x0001000100010001ULL >> 48)  # each count is held less 1


cdef inline bint has_byte(u64 eight, u64 byte) noexcept nogil:
    cdef u64 ones = 0x0101010101010101ULL, differences = eight ^ byte * ones
    return (differences - ones) & ~differences & ones << 7 != 0


cdef inline int find_in_group(
    Positions positions, const TermPositions* term, const List* list, u32 group, f64 skipped,
    f64 count, Occurrences* found,
) except -1 nogil:
    cdef i64 offset = term.size
    if table_bytes(list.size) < term.size:
        require(positions.pieces, term.start + 4 * max(<i64> group - 1, 0), 4)
        offset = group_offset(term, list.size, group)
    if offset >= term.size:
        damaged(positions.pieces, "a group of positions lies outside its term's")
    found.data, found.width = term.start + offset + 1, term.start[offset]
    cdef f64 bits = (skipped + count) * found.width
    if not 1 <= found.width <= 32 or bits > 8 * (term.size - offset - 1):
        damaged(positions.pieces, "a group of positions is malformed")
    require(positions.pieces, found.data - 1, 1 + (<i64> bits + 7) // 8)
    found.first_bit, found.size = <i64> skipped * found.width, <i64> count
    found.mask = (<u64> 1 << found.width) - 1
    return 0


cdef inline int find_occurrences(
    Positions positions, const TermPositions* term, const List* list, u32 posting,
    Occurrences* found,
) except -1 nogil:
    """Verify and point at the positions of the list's posting of that number."""
    return find_in_group(
        positions, term, list, posting >> GROUP_BITS, counts_before(list, posting),
        count_at(list, posting), found,
    )
