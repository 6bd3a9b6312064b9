cimport cython

from termspace._base._growable cimport Buffer
from termspace._base._types cimport i64, u8, u32
from termspace.postings._dictionary cimport Dictionary
from termspace.query._walk cimport Walk

cdef enum:
    LONGEST = 64  # characters; longer words are kept with those of this length

cdef struct Near:
    u32 term
    u32 edits


@cython.final
cdef class Spellings:
    cdef Buffer text, ends  # the words end to end, in the terms' order; i64
    cdef Buffer letters, terms  # u32, by length
    cdef i64[LONGEST + 2] starts  # of each length

    cdef int read(self, Dictionary dictionary, bint has_tails, Walk* walk) except -1 nogil
    cdef int find(self, const u8* text, i64 width, int most_edits, Buffer* found) except -1 nogil
