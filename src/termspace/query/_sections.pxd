cimport cython
from cpython.object cimport PyObject

from termspace._base._types cimport f64, i64


# The sections first..last - 1.
cdef struct Range:
    int first
    int last


@cython.final
cdef class Sections:
    cdef list held, segments  # those of each section
    cdef PyObject** lists  # LiveLists, `width` for each segment
    cdef const f64[::1] weights  # of a count in each section
    cdef i64 count, width
    cdef i64 blocks  # of all the segments: a u16 for each in `Snapshot.packed`
    cdef int fields
    cdef const i64[::1] fields_before  # each of the index's, and the end, less those left out
    cdef bint is_reweighed, is_stemmed, has_word_grams

    cdef Range of_terms(self, int field) noexcept nogil
    cdef Range of_positions(self, int field) noexcept nogil
    cdef Range of_words(self, int field) noexcept nogil
