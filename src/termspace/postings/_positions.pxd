"""Where in its document each posting's term stands. Only phrases read this stream.

A term's postings are taken in *groups* of 32. A group is a byte that gives a width in bits, and
then its postings' positions at that width. Before the groups is a u32 for each but the first: its
offset. So a posting's positions are found from the counts of at most 31 others, and are read
where they lie.
"""

cimport cython

from termspace._base._growable cimport Buffer
from termspace._base._intrinsics cimport any_f64, any_u32, any_u64, prefetch
from termspace._base._search cimport count_below
from termspace._base._types cimport f64, i64, u8, u32, u64
from termspace.postings._cursor cimport count_at
from termspace.postings._layout cimport ESCAPE_BYTES, List
from termspace.storage._pieces cimport Pieces, damaged, require

cdef enum:
    GROUP_BITS = 5
    GROUP = 32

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
    """The sum of the counts in a posting's group before its own, eight bytes at a time."""
    cdef u64 ones = 0x0101010101010101ULL, pairs = 0x00FF00FF00FF00FFULL
    cdef u64 eight, low, high, sums = 0, escaped = 0
    cdef u32 some = posting & (GROUP - 1), first = posting - some
    cdef i64 word, bits = some * list.count_width
    cdef const any_u64* counts = <const any_u64*> (list.counts + (first >> 3) * list.count_width)
    if list.count_width == 4:
        for word in range(GROUP // 16):
            eight = counts[word] & lowest_bits(bits - 64 * word)
            low, high = eight & 15 * ones, eight >> 4 & 15 * ones
            escaped |= ((low + ones) | (high + ones)) & 16 * ones
            sums += low + high
        sums = (sums & pairs) + (sums >> 8 & pairs)
    else:
        for word in range(GROUP // 8):
            eight = counts[word] & lowest_bits(bits - 64 * word) & list.escaped * ones
            escaped |= zero_bytes(eight ^ list.escaped * ones)
            sums += (eight & pairs) + (eight >> 8 & pairs)
    cdef f64 total = some + <u32> (sums * 0x0001000100010001ULL >> 48)  # each is held less 1
    return total + escaped_excess(list, first, posting) if escaped else total


cdef inline u64 lowest_bits(i64 count) noexcept nogil:
    """A mask of none if the count is negative, and of all if it is over 64."""
    return ((<u64> 1 << (count & 63)) - 1 | -<u64> (count >= 64)) & -<u64> (count > 0)


cdef inline u64 zero_bytes(u64 eight) noexcept nogil:
    """Not 0 if any of the bytes is."""
    return (eight - 0x0101010101010101ULL) & ~eight & 0x8080808080808080ULL


cdef inline f64 escaped_excess(const List* list, u32 first, u32 end) noexcept nogil:
    """By how much the counts of the postings first..end - 1 exceed what their bits can say."""
    cdef const any_u32* postings = <const any_u32*> list.escapes
    cdef i64 at, stride = ESCAPE_BYTES // 4
    cdef f64 excess = 0
    for at in range(count_below(postings, list.escape_count, first, stride), list.escape_count):
        if postings[at * stride] >= end:
            break
        excess += max((<const any_f64*> (postings + at * stride + 1))[0] - list.escaped - 1, 0.0)
    return excess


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
