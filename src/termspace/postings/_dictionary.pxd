cimport cython

from termspace._base._types cimport i64, u8, u32, u64
from termspace.storage._pieces cimport Pieces


# Where a term's list lies. Its df is 0 if the segment lacks the term.
cdef struct Address:
    i64 start
    i64 size
    u32 df
    u32 term

cdef struct Scan:
    const u8* at
    const u8* end
    i64 shared  # bytes that the term has in common with the one before
    const u8* suffix
    i64 suffix_size
    Address address


@cython.final
cdef class Dictionary:
    cdef readonly i64 count
    cdef Pieces pieces
    cdef const u64[::1] keys
    cdef const i64[::1] pages
    cdef const u8[::1] entries

    cdef int start(self, i64 page, Scan* scan) except -1 nogil
    cdef int advance(self, Scan* scan) except -1 nogil
    cdef i64 page_of(self, const u8* text, i64 size) except -2 nogil
    cdef int find(self, const u8* text, i64 size, Address* address) except -1 nogil
    cdef void prefetch_page(self, i64 page) noexcept nogil
    cdef int find_on(self, i64 page, const u8* text, i64 size, Address* address) except -1 nogil
    cdef int address_of(self, i64 term, Address* address) except -1 nogil
