cimport cython
from cpython.object cimport PyObject

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f64, i64, u8
from termspace.postings._dictionary cimport Address
from termspace.scoring._query cimport Work


# One distinct term of one query.
cdef struct Entry:
    const u8* text
    i64 width
    f64 value  # a count, then a weight
    f64 df
    f64 cf  # known only for terms with overlays
    Address* addresses  # one for each segment
    PyObject* overlays


@cython.final
cdef class Queries:
    cdef readonly i64 count, longest
    cdef readonly bint needs_weights
    cdef public Work work
    cdef public f64 tallied_weight  # of a lone query's terms that are scored outside the kernel
    cdef Buffer texts, ends
    cdef Entry* entries
    cdef Address* addresses
    cdef i64* starts
    cdef char* is_weighted
    cdef list held  # the entries' overlays

    cdef int add_term(self, name) except -1
    cdef bint add_given(self, query, str label, list weights) except -1
    cdef void count_repeats(self) noexcept nogil
    cdef void put_in_order(self) noexcept nogil
    cdef void normalise(self, i64 query, int order) noexcept
