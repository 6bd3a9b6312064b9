cimport cython

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f64, i64, u32, u64
from termspace.postings._layout cimport List
from termspace.postings._lists cimport Lists
from termspace.postings._positions cimport Occurrences, TermPositions
from termspace.query._nodes cimport Node

cdef enum:
    STRIDE = 128  # candidates that are located at a time

# Some documents: always as bits, and also in a list if they are few. That list may have others.
cdef struct Within:
    const u64* bits
    const u32* documents
    i64 size

cdef struct Member:
    List list
    TermPositions positions
    Occurrences found
    i64 gap  # from the member before
    i64 at  # among its occurrences
    u32[STRIDE] postings  # of the located candidates


@cython.final
cdef class Sequence:
    cdef Buffer memory, candidates
    cdef Member* members
    cdef i64 count, slop

    cdef i64 open(self, Node node, Lists lists, Within within, u64* scratch) except -1 nogil
    cdef int add_member(self, Node term, Lists lists) except -1 nogil
    cdef i64 intersect(self, Within within, u64* scratch) except -1 nogil
    cdef void locate(self, const u32* documents, i64 size) noexcept nogil
    cdef void prefetch(self, i64 candidate) noexcept nogil
    cdef f64 count_of(self, Lists lists, i64 candidate) except -1 nogil
