from termspace._base._types cimport f32, f64, i64, u8, u16, u32


cdef enum:
    SKIP = 0
    LARGE = 255


cdef class Lists:
    cdef readonly dict arrays
    cdef readonly bint weighted
    cdef const i64[::1] starts
    cdef const u32[::1] df
    cdef const u16[::1] gaps
    cdef const u8[::1] counts
    cdef const i64[::1] large_at
    cdef const f64[::1] large
    cdef const f32[::1] weights

    cdef i64 first_large(self, i64 position) noexcept nogil
    cdef i64 count_live(self, i64 term, const u8* deleted) noexcept nogil
    cdef i64 decode(
        self, i64 term, const u8* deleted, u32 base, u32* documents, f64* values
    ) noexcept nogil
