cimport cython

from termspace._base._types cimport i64, u16, u32, u64
from termspace.postings._dictionary cimport Address
from termspace.postings._lists cimport Inverted


@cython.final
cdef class LiveLists:
    cdef readonly Inverted lists
    cdef readonly object bits
    cdef const u16* live  # a bit for each document, or NULL if none is deleted
    cdef const u32[::1] deleted
    cdef LiveLists earlier
    cdef u64* remembered

    cdef i64 live_df(self, const Address* address) except -1 nogil


cdef inline bint has_bit(const u16* bits, u32 document) noexcept nogil:
    return bits[document >> 4] >> (document & 15) & 1
