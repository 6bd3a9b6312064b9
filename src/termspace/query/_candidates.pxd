"""Finding ascending *candidates* in a list, at the cost of whichever is the shorter.

Like `find_documents`, these write the index of each candidate that has a posting, and that
posting's position. `slots` has a u16 for each document of a window, and is 0 between uses.
"""

from termspace._base._intrinsics cimport any_u16, any_u32
from termspace._base._search cimport count_below
from termspace._base._types cimport i64, u16, u32, u64
from termspace.postings._cursor cimport find_documents
from termspace.postings._layout cimport WINDOW, WINDOW_BITS, List, has_block_levels

cdef enum:
    SEARCH_COST = 6  # of a binary search for one candidate, in postings read in order

cdef struct Found:
    u32* holders
    u32* positions
    i64 size

ctypedef fused low_or_whole:
    any_u16
    any_u32


cdef inline i64 find_in_list(
    const List* list, const u32* candidates, i64 size, u16* slots, u32* holders, u32* positions
) noexcept nogil:
    if has_block_levels(list):
        return find_documents(list, candidates, size, holders, positions)
    cdef Found found = Found(holders, positions, 0)
    cdef i64 window, last, first = 0
    while first < size:
        window, last = candidates[first] >> WINDOW_BITS, end_of_window(candidates, first, size)
        find_in_window(
            <const any_u16*> list.lows, list.windows[window], list.windows[window + 1],
            candidates, first, last, slots, &found,
        )
        first = last
    return found.size


cdef inline i64 find_in_array(
    const u32* documents, i64 count, const u32* candidates, i64 size, u16* slots, u32* holders,
    u32* positions,
) noexcept nogil:
    cdef Found found = Found(holders, positions, 0)
    cdef i64 last, first = 0
    while first < size:
        last = end_of_window(candidates, first, size)
        find_in_window(<const any_u32*> documents, 0, count, candidates, first, last, slots, &found)
        first = last
    return found.size


cdef inline i64 end_of_window(const u32* candidates, i64 first, i64 size) noexcept nogil:
    cdef u64 following = (candidates[first] | (WINDOW - 1)) + 1
    if candidates[size - 1] < following:
        return size
    return first + count_below(<const any_u32*> candidates + first, size - first, following, 1)


cdef inline void find_in_window(
    const low_or_whole* values, i64 start, i64 end, const u32* candidates, i64 first, i64 last,
    u16* slots, Found* found,
) noexcept nogil:
    cdef i64 at, half, size = last - first, count = 0
    cdef u32* holders = found.holders + found.size
    cdef u32* positions = found.positions + found.size
    cdef u32 position, differences = 1
    cdef u64 least = <low_or_whole> candidates[first], most = <low_or_whole> candidates[last - 1]
    candidates += first
    if size > 8 or end - start <= SEARCH_COST * size:
        start, end = (
            start + count_below(values + start, end - start, least, 1),
            start + count_below(values + start, end - start, most + 1, 1),
        )
    if start == end:
        return
    if end - start == size:  # as when the candidates were read from this list
        differences = 0
        for at in range(size):
            differences |= values[start + at] ^ <low_or_whole> candidates[at]
    if not differences:
        for at in range(size):
            holders[at], positions[at] = first + at, start + at
        count = size
    elif end - start <= SEARCH_COST * size:
        for at in range(size):
            slots[<u16> candidates[at]] = at + 1
        for at in range(start, end):
            positions[count] = at
            count += slots[<u16> values[at]] != 0
        for at in range(count):
            holders[at] = first + slots[<u16> values[positions[at]]] - 1
        for at in range(size):
            slots[<u16> candidates[at]] = 0
    else:  # all the searches in step, so that their cache misses overlap
        for at in range(size):
            positions[at] = start
        while end - start > 1:
            half = (end - start) >> 1
            for at in range(size):
                positions[at] += half & -<u32> (
                    values[positions[at] + half - 1] < <low_or_whole> candidates[at]
                )
            end -= half
        for at in range(size):
            position = positions[at]
            holders[count], positions[count] = first + at, position
            count += values[position] == <low_or_whole> candidates[at]
    found.size += count
