cimport cython
from cpython.object cimport PyObject

from termspace._base._types cimport f32, f64, i64, u8, u32
from termspace.postings._layout cimport List
from termspace.weighting._shapes cimport Damping, Local


# A declared shape, in one segment.
cdef struct Weigher:
    Local local
    const f64* locals  # of the counts from 1 to 256
    Damping damping
    const u8* x  # each document's measure, or NULL
    int x_width
    const f64* x_table  # if x holds u16 codes: what they stand for, window after window
    const u32* x_table_starts
    i64 x_table_size
    const u32* long_documents  # if x holds bytes: those whose byte is 255, ascending
    const u32* long_x
    i64 long_count
    f64 least_x
    i64 span
    PyObject* unverified  # the Pieces of x, until it has all been verified
    i64 verified_singly
    f64 stretch  # heights have grown by at most this factor since the levels were set
    # If set, this stands in for `weigh`, and takes the owner first. _fields.pyx sets it.
    int (*weigh_otherwise)(void*, const List*, const u32*, const u32*, i64, f32*) except -1 nogil
    void* owner

cdef int weigh(
    Weigher* weigher, const List* list, const u32* positions, const u32* documents, i64 size,
    f32* weights,
) except -1 nogil
cdef int find_divisors(Weigher* weigher, const u32* documents, i64 size, f64* by) except -1 nogil
cdef int weigh_holders(
    Weigher* weigher, const List* list, const u32* positions, const u32* holders, i64 size,
    const u32* documents, const f64* divisors, f32* weights,
) except -1 nogil
cdef int weigh_given(
    Weigher* weigher, const f64* counts, const u32* documents, i64 size, f32* weights
) except -1 nogil
cdef void weigh_rungs(const Weigher* weigher, const List* list, f32* weights) noexcept nogil
