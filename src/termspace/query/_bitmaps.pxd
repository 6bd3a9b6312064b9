from termspace._base._types cimport i64, u32, u64
from termspace.postings._layout cimport List


cdef void add_list(const List* list, const u64* within, u64* out) noexcept nogil
cdef void add_documents(const u32* documents, i64 size, const u64* within, u64* out) noexcept nogil
cdef i64 count_documents(const u64* bits, i64 words) noexcept nogil
cdef i64 list_documents(const u64* bits, i64 words, u32* documents) noexcept nogil


cdef inline bint holds(const u64* bits, u32 document) noexcept nogil:
    return bits[document >> 6] >> (document & 63) & 1


cdef inline void mark(u64* bits, u32 document) noexcept nogil:
    bits[document >> 6] |= <u64> 1 << (document & 63)
