from termspace._base._types cimport i64, u32, u64
from termspace.postings._layout cimport List
from termspace.query._nodes cimport Variant


cdef i64 choose_postings(
    const List* list, const Variant* variant, const u64* within, const u64* also, u32* documents,
    u32* positions,
) noexcept nogil
cdef i64 read_reaching(const List* list, i64 window, u32 level, u32* documents) noexcept nogil
