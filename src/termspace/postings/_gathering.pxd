"""A stride of postings' counts, or of documents' measures, as float64."""

from termspace._base._types cimport f64, i64, u8, u16, u32
from termspace.postings._cursor cimport escaped_count, stored_count
from termspace.postings._layout cimport List

cdef enum:
    STRIDE = 256

ctypedef fused measure:
    u8
    u16
    u32
    f64

# One for each document of a segment: unsigned integers, or with a width of 8, floats.
cdef struct Measures:
    const void* values
    int width


cdef inline void gather_as(
    const measure* values, const u32* documents, i64 size, f64* out
) noexcept nogil:
    cdef measure[STRIDE] gathered  # so that they are converted many at a time
    cdef i64 at
    for at in range(size):
        gathered[at] = values[documents[at]]
    for at in range(size):
        out[at] = gathered[at]


cdef inline void gather(Measures x, const u32* documents, i64 size, f64* out) noexcept nogil:
    if x.width == 1:
        gather_as(<const u8*> x.values, documents, size, out)
    elif x.width == 2:
        gather_as(<const u16*> x.values, documents, size, out)
    elif x.width == 4:
        gather_as(<const u32*> x.values, documents, size, out)
    else:
        gather_as(<const f64*> x.values, documents, size, out)


cdef inline void read_counts(
    const List* list, const u32* positions, i64 size, f64* counts
) noexcept nogil:
    cdef u8[STRIDE] stored
    cdef u8 highest = 0
    cdef i64 at
    for at in range(size):
        stored[at] = stored_count(list, positions[at])
    for at in range(size):
        counts[at], highest = stored[at] + 1, max(highest, stored[at])
    for at in range(size if highest == list.escaped else 0):
        if stored[at] == highest:
            counts[at] = escaped_count(list, positions[at])


cdef inline void read_run(const List* list, i64 first, i64 size, f64* counts) noexcept nogil:
    """The counts at consecutive positions, from an even one."""
    cdef u8[STRIDE + 1] stored
    cdef u8 highest = 0, escaped = list.escaped
    cdef const u8* source = list.counts + first * list.count_width // 8
    cdef i64 at
    if list.count_width == 8:
        for at in range(size):
            stored[at] = source[at] & escaped
    else:
        for at in range((size + 1) // 2):
            stored[2 * at], stored[2 * at + 1] = source[at] & 15, source[at] >> 4
    for at in range(size):
        counts[at], highest = stored[at] + 1, max(highest, stored[at])
    for at in range(size if highest == escaped else 0):
        if stored[at] == highest:
            counts[at] = escaped_count(list, first + at)
