cimport cython

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f64, i64, u8, u32
from termspace.postings._dictionary cimport Address, Dictionary
from termspace.postings._layout cimport List
from termspace.postings._positions cimport Positions
from termspace.storage._pieces cimport Pieces


cdef class Inverted:
    cdef readonly i64 span, postings
    cdef readonly bint weighted
    cdef readonly i64 most_positions  # 0 if it keeps none
    cdef readonly bint has_positions
    cdef Pieces pieces

    cdef int decode(self, i64 term, i64 df, u32* documents, f64* values) except -1 nogil
    cdef int append_positions(self, i64 term, Buffer* out) except -1 nogil


@cython.final
cdef class Lists(Inverted):
    cdef Dictionary dictionary
    cdef Positions positions
    cdef const u8[::1] data
    cdef u8* checked  # a bit for each term
    cdef tuple decoded

    cdef int check_address(self, const Address* address) except -1 nogil
    cdef int open(self, const Address* address, List* list) except -1 nogil
