from termspace._base._types cimport f32, f64, i64, u32

cdef enum:
    SWEPT_TOGETHER = 256  # rows


cdef struct Entry:  # of a row, whose keys are terms; or of a list, whose keys are places
    u32 key
    f32 weight


cdef struct Probe:  # a term of a row's prefix, with the part of its list that precedes the row
    i64 first
    u32 size
    f32 weight


cdef struct Row:
    i64 start  # among the entries
    i64 first_probe
    u32 prefix
    u32 size


cdef class Prefixes:
    cdef readonly i64 count, size, terms, longest
    cdef readonly object documents, costs
    cdef const Entry[::1] entries
    cdef Entry[::1] postings
    cdef Probe[::1] probes
    cdef Row[::1] rows
    cdef const u32[::1] boundaries
    cdef const f32[::1] rests  # followed by room to sweep past the end

    cdef void fill(self, i64[::1] starts, i64[::1] cursors, i64[::1] costs) noexcept nogil
