cimport cython

from termspace._types cimport f32, f64, i64, u8, u32, u64


cdef struct PostingList:
    i64 size
    u32* documents
    f32* weights
    f32 lowest
    f32 highest


@cython.final
cdef class Term:
    cdef readonly str name
    cdef readonly f64 df, cf
    cdef readonly i64 bytes
    cdef public i64 last_used
    cdef bytes utf8
    cdef const u8* text
    cdef i64 width
    cdef PostingList postings
