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
    LONG = 0x7F000000
    FIRST_BITS = 7
    LARGE_BITS = 19  # smaller tables grow eightfold, since each growth waits for the GIL
    BATCH = 64  # slots fetched from memory at once

# Python's salt for this process, so that no text collides every time. Numbers do not depend on it.
cdef u64 SALT = <u64><i64>hash("termspace")

cdef u64[SHORT + 1] HEAD_MASKS = [(1 << 8 * min(size, 8)) - 1 for size in range(SHORT + 1)]
cdef u32[SHORT + 1] TAIL_MASKS = [(1 << 8 * max(size - 8, 0)) - 1 for size in range(SHORT + 1)]


cdef inline u64 mix(u64 state, u64 block) noexcept nogil:
    state = (state ^ block) * 0x9E3779B97F4A7C15ULL
    return state ^ state >> 32


cdef inline Slot key_of(const u8* term, i64 size) noexcept nogil:
    """Reads up to 16 bytes from `term` whatever its size, which a Buffer's slack allows."""
    cdef Slot key = Slot(SALT + size, LONG, 0)
    cdef i64 position
    if size <= SHORT:
        key.head = load(term) & HEAD_MASKS[size]
        key.tail = <u32>load(term + 8) & TAIL_MASKS[size] | <u32>(size + 1) << 24
    else:
        for position in range(0, size - 8, 8):
            key.head = mix(key.head, load(term + position))
        key.head = mix(key.head, load(term + size - 8))
    return key


cdef inline u64 hash_of(Slot key) noexcept nogil:
    """Its high bits choose the slot, so that doubling the table moves slots in order."""
    return (mix(SALT, key.head) ^ key.tail) * 0xD6E8FEB86659FD93ULL


cdef void move_slots(const Slot* old, i64 count, Slot* slots, int bits) noexcept nogil:
    cdef i64 i, position, capacity = <i64>1 << bits
    memset(slots, 0, capacity * sizeof(Slot))
    for i in range(count):
        if old[i].tail:
            position = hash_of(old[i]) >> 64 - bits
            while slots[position].tail:
                position = (position + 1) & (capacity - 1)
            slots[position] = old[i]


cdef int resize(TermTable self, int bits) except -1 with gil:
    # NumPy asks the system for huge pages, without which a large table stalls on address lookups.
    memory = np.empty(sizeof(Slot) << bits, np.uint8)
    cdef Slot* slots = <Slot*>address_of(memory)
    if self.slots == NULL:
        move_slots(NULL, 0, slots, bits)
    else:
        with nogil:
            move_slots(self.slots, <i64>1 << self.bits, slots, bits)
    self.memory = memory
    self.slots = slots
    self.bits = bits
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


cdef inline i64 find(
    TermTable self, Slot key, u64 hashed, const u8* term, i64 size
) except -1 nogil:
    cdef u64 position = hashed >> 64 - self.bits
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

    cdef i64 number(self, const u8* term, i64 size) except -1 nogil:
        """The term's number, adding the term if it is new."""
        cdef Slot key = key_of(term, size)
        return find(self, key, hash_of(key), term, size)

    cdef int number_words(
        self, const u8* letters, const Word* words, i64 count, u32* numbers
    ) except -1 nogil:
        """The same for many words, overlapping their cache misses."""
        cdef Slot[BATCH] keys
        cdef u64[BATCH] hashes
        cdef i64 i, size
        while count > 0:
            for i in range(min(count, BATCH)):
                keys[i] = key_of(letters + words[i].start, words[i].end - words[i].start)
                hashes[i] = hash_of(keys[i])
                prefetch(self.slots + (hashes[i] >> 64 - self.bits))
            for i in range(min(count, BATCH)):
                size = words[i].end - words[i].start
                numbers[i] = find(self, keys[i], hashes[i], letters + words[i].start, size)
            words += BATCH
            numbers += BATCH
            count -= BATCH
        return 0
