from termspace._base._types cimport i64, u64


cdef u64 select(u64* keys, i64 size, i64 rank) noexcept nogil
cdef void sort(u64* keys, i64 size, i64 wanted) noexcept nogil
