from libc.string cimport memcmp

from termspace._base._types cimport i64, u8, u32


cdef class Strings:
    cdef readonly object data, offsets
    cdef const u8[::1] _data
    cdef const i64[::1] _offsets
    cdef const u8* _bytes

    cdef str _decode(self, i64 number)
    cdef i64 _find(self, const u8* text, i64 size, const u32* order) noexcept nogil


cdef inline int compare(const u8* a, i64 a_size, const u8* b, i64 b_size) noexcept nogil:
    cdef int sign = memcmp(a, b, max(min(a_size, b_size), 0))
    return sign if sign else (a_size > b_size) - (a_size < b_size)
