"""A stable radix sort of strings by their bytes, most significant first."""

import numpy as np

from libc.string cimport memcpy, memset

from termspace._base._types cimport i64, u8, u32, u64
from termspace._base._strings cimport Strings, compare

cdef enum:
    KEY_BYTES = 7  # the key's eighth byte says how many bytes are left, up to 8
    FEW = 32

cdef struct Item:
    u64 key
    u32 number
    u32 repeat  # equal to the item before

cdef struct Text:
    const u8* bytes
    const i64* offsets

ITEM = np.dtype([("key", np.uint64), ("number", np.uint32), ("repeat", np.uint32)])


def sort_strings(Strings strings not None):
    """The order that sorts the strings, and which of them, in that order, repeat the one before."""
    cdef i64 at, count = len(strings)
    table = np.zeros(count + 1, ITEM)
    cdef Item[::1] items = table, spare = np.empty(count + 1, ITEM)
    cdef Text text = Text(strings._bytes, &strings._offsets[0])
    with nogil:
        for at in range(count):
            items[at].number = at
        load_keys(text, &items[0], count, 0)
        sort_items(text, &items[0], &spare[0], count, 0, 56)
    return table["number"][:count].copy(), table["repeat"][:count].astype(np.bool_)


cdef void load_keys(Text text, Item* items, i64 count, i64 depth) noexcept nogil:
    cdef i64 at, start, left, byte
    cdef u64 key
    for at in range(count):
        start = text.offsets[items[at].number] + depth
        left = text.offsets[items[at].number + 1] - start
        key = min(left, KEY_BYTES + 1)
        for byte in range(min(left, KEY_BYTES)):
            key |= <u64> text.bytes[start + byte] << (56 - 8 * byte)
        items[at].key = key


cdef inline int compare_items(Text text, Item a, Item b) noexcept nogil:
    if a.key != b.key or a.key & 0xFF <= KEY_BYTES:
        return (a.key > b.key) - (a.key < b.key)
    cdef i64 left = text.offsets[a.number], right = text.offsets[b.number]
    return compare(
        text.bytes + left, text.offsets[a.number + 1] - left,
        text.bytes + right, text.offsets[b.number + 1] - right,
    )


cdef void insertion_sort(Text text, Item* items, i64 count) noexcept nogil:
    cdef i64 at, to
    cdef Item item
    cdef int sign
    for at in range(1, count):
        item, to = items[at], at
        while to:
            sign = compare_items(text, items[to - 1], item)
            if sign <= 0:
                item.repeat = sign == 0
                break
            items[to] = items[to - 1]
            to -= 1
        items[to] = item


cdef void sort_items(
    Text text, Item* items, Item* spare, i64 count, i64 depth, int shift
) noexcept nogil:
    cdef i64[257] ends
    cdef i64 at, digit, start, largest, largest_start
    while count > FEW:
        if shift < 0:
            if items[0].key & 0xFF <= KEY_BYTES:
                for at in range(1, count):
                    items[at].repeat = True
                return
            depth, shift = depth + KEY_BYTES, 56
            load_keys(text, items, count, depth)

        memset(ends, 0, sizeof(ends))
        for at in range(count):
            ends[(items[at].key >> shift & 0xFF) + 1] += 1
        largest = largest_start = 0
        for digit in range(256):
            if ends[digit + 1] > largest:
                largest, largest_start = ends[digit + 1], ends[digit]
            ends[digit + 1] += ends[digit]
        if largest < count:
            for at in range(count):
                digit = items[at].key >> shift & 0xFF
                spare[ends[digit]] = items[at]
                ends[digit] += 1
            memcpy(items, spare, count * sizeof(Item))
            start = 0
            for digit in range(256):
                if ends[digit] - start > 1 and start != largest_start:
                    sort_items(text, items + start, spare, ends[digit] - start, depth, shift - 8)
                start = ends[digit]
        # Looping on the largest bucket keeps the recursion shallow, however long the strings.
        items, count, shift = items + largest_start, largest, shift - 8
    insertion_sort(text, items, count)
