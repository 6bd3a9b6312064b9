cimport cython
from cpython.object cimport PyObject

from termspace._base._types cimport f64, i64


cdef struct Entry:
    PyObject* term
    f64 value  # a count, then a weight


@cython.final
cdef class Queries:
    cdef readonly i64 count, longest
    cdef readonly bint needs_weights
    cdef list names  # every query's tokens end to end; each gives way to its Term
    cdef Entry* entries
    cdef i64* starts
    cdef char* is_weighted

    cdef void normalise(self, i64 query, int order) noexcept
    cdef i64 collapse(self, i64 query, i64 first, i64 last, i64 to) noexcept
