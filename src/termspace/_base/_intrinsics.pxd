from termspace._base._types cimport u64


cdef extern from "_base/_intrinsics.h" nogil:
    int lowest_bit "ts_lowest_bit" (u64 bits) noexcept
    void prefetch "ts_prefetch" (const void* address) noexcept
