"""A stable sort of strings by their bytes, most significant first."""

import numpy as np

from libc.string cimport memcpy, memset

from termspace._base._growable cimport load
from termspace._base._types cimport i64, u8, u32, u64
from termspace._base._strings cimport Strings

cdef enum:
    KEY_BYTES = 7  # the key's eighth byte says how many bytes are left, up to 8
    FEW = 16
    MANY = 2048

cdef u64[9] KEY_MASKS = [(1 << 8 * min(left, KEY_BYTES)) - 1 for left in range(9)]

cdef struct Item:
    u64 key
    u32 number
    u32 repeat  # equal to the item before

cdef struct Text:
    const u8* bytes
    const i64* offsets
    i64 size

ITEM = np.dtype([("key", np.uint64), ("number", np.uint32), ("repeat", np.uint32)])


def sort_strings(Strings strings not None):
    """The order that sorts the strings, and which of them, in that order, repeat the one before."""
    cdef i64 at, count = len(strings)
    table = np.zeros(count + 1, ITEM)
    cdef Item[::1] items = table, spare = np.empty(count + 1, ITEM)
    cdef Text text = Text(strings._bytes, &strings._offsets[0], len(strings.data))
    with nogil:
        for at in range(count):
            items[at].number = at
        load_keys(text, &items[0], count, 0)
        if count < MANY:
            sort_items(text, &items[0], &spare[0], count, 0)
    if count >= MANY:
        sort_many(text, &items[0], &spare[0], count)
    return table["number"][:count].copy(), table["repeat"][:count].astype(np.bool_)


cdef int sort_many(Text text, Item* items, Item* spare, i64 count) except -1:
    """NumPy's vectorised sort orders them by the high bits of their keys, which settles most."""
    cdef u64 low = (<u64> 1 << int(count).bit_length()) - 1
    all_packed = np.empty(count, np.uint64)
    cdef u64[::1] packed = all_packed
    cdef i64 at, start = 0
    with nogil:
        for at in range(count):
            packed[at], spare[at] = items[at].key & ~low | at, items[at]
    all_packed.sort()
    with nogil:
        for at in range(count):
            items[at] = spare[packed[at] & low]
        for at in range(1, count + 1):
            if at == count or (packed[at] ^ packed[start]) > low:
                if at - start > 1:
                    sort_items(text, items + start, spare, at - start, 0)
                start = at
    return 0


cdef inline u64 bytes_reversed(u64 eight) noexcept nogil:
    """Compilers know this form, and make it one instruction."""
    eight = (eight & 0x00FF00FF00FF00FFULL) << 8 | eight >> 8 & 0x00FF00FF00FF00FFULL
    eight = (eight & 0x0000FFFF0000FFFFULL) << 16 | eight >> 16 & 0x0000FFFF0000FFFFULL
    return eight << 32 | eight >> 32


cdef void load_keys(Text text, Item* items, i64 count, i64 depth) noexcept nogil:
    cdef i64 at, start, left
    cdef u8[8] last
    cdef const u8* source
    for at in range(count):
        start = text.offsets[items[at].number] + depth
        left = min(text.offsets[items[at].number + 1] - start, <i64> KEY_BYTES + 1)
        source = text.bytes + start
        if start + 8 > text.size:
            source = <const u8*> memcpy(memset(last, 0, 8), source, left)
        items[at].key = bytes_reversed(load(source) & KEY_MASKS[left]) | left


cdef inline void insertion_sort(Item* items, i64 count) noexcept nogil:
    cdef i64 at, to
    cdef Item item
    for at in range(1, count):
        item, to = items[at], at
        while to and items[to - 1].key > item.key:
            items[to] = items[to - 1]
            to -= 1
        items[to] = item


cdef void sort_items(Text text, Item* items, Item* spare, i64 count, i64 depth) noexcept nogil:
    """Items whose strings agree up to `depth`, and whose keys are of the bytes from there."""
    cdef i64 at, start, largest, largest_start
    while count > 1:
        sort_keys(items, spare, count)
        start = largest = largest_start = 0
        for at in range(1, count + 1):
            if at < count and items[at].key == items[start].key:
                items[at].repeat = items[at].key & 0xFF <= KEY_BYTES
                continue
            if at - start > 1 and items[start].key & 0xFF > KEY_BYTES:
                load_keys(text, items + start, at - start, depth + KEY_BYTES)
                if 2 * (at - start) > count:
                    largest, largest_start = at - start, start
                else:
                    sort_items(text, items + start, spare, at - start, depth + KEY_BYTES)
            start = at
        # Looping on a majority keeps the recursion shallow, however long the strings.
        items, count, depth = items + largest_start, largest, depth + KEY_BYTES


cdef void sort_keys(Item* items, Item* spare, i64 count) noexcept nogil:
    """By the highest few bits in which they differ, and so on."""
    if count <= FEW:
        insertion_sort(items, count)
        return
    cdef u32[256] ends
    cdef u64 differences = 0
    cdef i64 at, digit, size, start = 0
    cdef int shift = 0, digits = 256 if count > 4 * FEW else 32
    for at in range(count):
        differences |= items[at].key ^ items[0].key
    if not differences:
        return
    while differences >> shift >= <u64> digits:
        shift += 8 if differences >> shift >> 8 >= <u64> digits else 1
    memset(ends, 0, digits * sizeof(u32))
    for at in range(count):
        ends[items[at].key >> shift & (digits - 1)] += 1
    for digit in range(digits):
        ends[digit], start = start, start + ends[digit]
    for at in range(count):
        digit = items[at].key >> shift & (digits - 1)
        spare[ends[digit]] = items[at]
        ends[digit] += 1
    memcpy(items, spare, count * sizeof(Item))
    start = 0
    for digit in range(digits):
        size = ends[digit] - start
        if size > 1:
            sort_keys(items + start, spare, size)
        start += size
