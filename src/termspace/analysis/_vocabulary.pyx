"""A growing set of terms, numbered in the order they are first seen."""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcmp, memset

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport i64, u8, u32, u64
from termspace._base._growable cimport address_of, append, load, reserve
from termspace.analysis._table cimport Word

import numpy as np


cdef enum:
    SHORT = 11  # terms of up to this many bytes are compared without leaving their slot
    IS_LONG = 0x40000000
    LONG = 0x7F000000  # even without that bit, it is no short term's tail
    FIRST_BITS = 7
    LARGE_BITS = 16  # smaller tables grow eightfold, since each growth waits for the GIL
    AHEAD = 32  # slots on their way from memory at once
    RUN = 256  # words numbered at a time

# Python's salt for this process, so that no text collides every time. Numbers do not depend on it.
cdef u64 SALT = <u64><i64>hash("termspace")

# For each size: the bits of a key that hold its bytes, and in place of a number its size's bits.
cdef Slot[SHORT + 1] MASKS = [
    Slot((1 << 8 * min(size, 8)) - 1, (1 << 8 * max(size - 8, 0)) - 1, size + 1 << 24)
    for size in range(SHORT + 1)
]


cdef inline u64 mix(u64 state, u64 block) noexcept nogil:
    state = (state ^ block) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 32


cdef inline Slot key_of(const u8* term, i64 size) noexcept nogil:
    """In place of a number it has a hash, whose high bits choose the slot.

    Reads up to 16 bytes from `term` whatever its size, which a Buffer's slack allows.
    """
    cdef Slot key = Slot(SALT + size, LONG, 0)
    cdef i64 position
    if size <= SHORT:
        key.head = load(term) & MASKS[size].head
        key.tail = <u32>load(term + 8) & MASKS[size].tail | MASKS[size].number
    else:
        for position in range(0, size - 8, 8):
            key.head = mix(key.head, load(term + position))
        key.head = mix(key.head, load(term + size - 8))
    key.number = (mix(SALT, key.head) ^ key.tail) * 0xD6E8FEB86659FD93ULL >> 32
    return key


cdef void fill_slots(TermTable self) noexcept nogil:
    """In the order of first sight, so that common terms are found at the first try."""
    cdef i64 number, ahead, position, capacity = <i64>1 << self.bits
    cdef Slot key
    memset(self.slots, 0, capacity * sizeof(Slot))
    for number in range(self.count):
        ahead = min(number + AHEAD, self.count - 1)
        key = key_of(term_start(self, ahead), term_size(self, ahead))
        prefetch(self.slots + (key.number >> 32 - self.bits))
        key = key_of(term_start(self, number), term_size(self, number))
        key.number, position = number, key.number >> 32 - self.bits
        while self.slots[position].tail:
            position = (position + 1) & (capacity - 1)
        self.slots[position] = key


cdef int resize(TermTable self, int bits) except -1 with gil:
    # NumPy asks the system for huge pages, without which a large table stalls on address lookups.
    memory = np.empty(sizeof(Slot) << bits, np.uint8)
    self.slots, self.bits = <Slot*>address_of(memory), bits
    self.memory = memory
    if self.count:
        with nogil:
            fill_slots(self)
    else:
        fill_slots(self)
    return 0


cdef i64 insert(TermTable self, Slot* slot, Slot key, const u8* term, i64 size) except -1 nogil:
    if self.count == NUMBER_MASK:
        raise OverflowError("one call can add at most 2**30 - 1 distinct terms")
    reserve(&self.offsets, sizeof(i64))  # first, so that running out of memory changes nothing
    append(&self.data, term, size)
    append(&self.offsets, &self.data.size, sizeof(i64))
    key.number = self.count
    slot[0] = key
    self.count += 1
    if 2 * self.count > <i64>1 << self.bits:
        resize(self, self.bits + (3 if self.bits < LARGE_BITS else 1))
    return key.number


cdef inline bint spells(TermTable self, u32 number, const u8* term, i64 size) noexcept nogil:
    return term_size(self, number) == size and memcmp(term_start(self, number), term, size) == 0


cdef inline i64 find(TermTable self, Slot key, const u8* term, i64 size) except -1 nogil:
    cdef u64 position = key.number >> 32 - self.bits
    cdef Slot* slot
    while True:
        slot = self.slots + position
        if slot.head == key.head and slot.tail == key.tail:
            if size <= SHORT or spells(self, slot.number, term, size):
                return slot.number
        elif slot.tail == 0:
            return insert(self, slot, key, term, size)
        position = (position + 1) & ((<u64>1 << self.bits) - 1)


@cython.final
cdef class TermTable:
    """An open-addressing hash table over UTF-8. Terms given to it must lie in another Buffer."""

    def __cinit__(self):
        append(&self.offsets, &self.data.size, sizeof(i64))
        resize(self, FIRST_BITS)

    def __dealloc__(self):
        free(self.data.data)
        free(self.offsets.data)

    cdef void clear(self) noexcept nogil:
        """Forget the terms, and keep the memory."""
        self.count, self.data.size, self.offsets.size = 0, 0, sizeof(i64)
        fill_slots(self)

    cdef i64 number(self, const u8* term, i64 size) except -1 nogil:
        """The term's number, adding the term if it is new."""
        return find(self, key_of(term, size), term, size)

    cdef int number_words(
        self, const u8* letters, const Word* words, i64 count, u32* numbers
    ) except -1 nogil:
        """The same for many words, overlapping their cache misses."""
        cdef Slot[RUN] keys
        cdef const Slot* slots
        cdef const Slot* slot
        cdef i64 i, some, missed
        cdef u32[RUN] misses
        cdef int shift
        while count > 0:
            some, slots, shift = min(count, <i64>RUN), self.slots, 32 - self.bits
            for i in range(some):
                keys[i] = key_of(letters + words[i].start, words[i].end - words[i].start)
                prefetch(slots + (keys[i].number >> shift))
            # First the words that lie in their own slots, without a branch; then the rest.
            missed = 0
            for i in range(some):
                slot = slots + (keys[i].number >> shift)
                numbers[i], misses[missed] = slot.number, i
                missed += ((slot.head ^ keys[i].head) | (slot.tail ^ keys[i].tail & ~IS_LONG)) != 0
            for i in misses[:missed]:
                numbers[i] = find(
                    self, keys[i], letters + words[i].start, words[i].end - words[i].start
                )
            words, numbers, count = words + RUN, numbers + RUN, count - RUN
        return 0
