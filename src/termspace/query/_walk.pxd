cimport cython

from termspace._base._growable cimport Buffer
from termspace._base._types cimport i64, u8, u32
from termspace.postings._dictionary cimport Dictionary, Scan


@cython.final
cdef class Walk:
    cdef bytes encoded
    cdef const u8* text
    cdef i64 width
    cdef const u32[::1] pattern  # its characters, each as its bytes read as a big-endian number
    cdef int most_edits  # 0 for a prefix
    cdef Buffer rows, target
    cdef i64 known_rows, page
    cdef bint has_tails

    # The entry that was last found:
    cdef Scan scan
    cdef Buffer entry
    cdef i64 word_width  # the entry, less any tail
    cdef int edits

    cdef int start(self, Dictionary dictionary, bint has_tails) except -1 nogil
    cdef int find_next(self, Dictionary dictionary) except -1 nogil
    cdef int advance(self, Dictionary dictionary) except -1 nogil
    cdef int seek(self, Dictionary dictionary) except -1 nogil
    cdef int is_near(self) except -1 nogil
    cdef int aim_past(self, i64 depth, i64 start, u32 character) except -1 nogil
