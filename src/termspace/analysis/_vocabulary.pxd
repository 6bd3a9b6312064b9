cimport cython

from termspace._base._types cimport i64, u8, u32, u64
from termspace._base._growable cimport Buffer
from termspace.analysis._table cimport Word


cdef enum:
    NUMBER_MASK = 0x3FFFFFFF  # the two bits above a term's number are the reader's to use

cdef struct Slot:
    u64 head  # a short term's first 8 bytes, or a long term's hash
    u32 tail  # a short term's next 3 bytes and its size plus 1, or LONG; 0 in an empty slot
    u32 number


@cython.final
cdef class TermTable:
    cdef Buffer data
    cdef Buffer offsets
    cdef i64 count
    cdef object memory  # owns the slots
    cdef Slot* slots
    cdef int bits  # there are 2 ** bits slots

    cdef void clear(self) noexcept nogil
    cdef i64 number(self, const u8* term, i64 size) except -1 nogil
    cdef int number_words(
        self, const u8* letters, const Word* words, i64 count, u32* numbers
    ) except -1 nogil


cdef inline const u8* term_start(TermTable vocabulary, i64 number) noexcept nogil:
    return vocabulary.data.data + (<const i64*>vocabulary.offsets.data)[number]


cdef inline i64 term_size(TermTable vocabulary, i64 number) noexcept nogil:
    return term_start(vocabulary, number + 1) - term_start(vocabulary, number)
