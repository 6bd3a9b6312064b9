cimport cython

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f64, i64, u16, u32
from termspace.postings._layout cimport List
from termspace.postings._lists cimport Lists
from termspace.postings._positions cimport Occurrences, TermPositions
from termspace.query._nodes cimport Node

cdef enum:
    STRIDE = 256  # candidates that are located at a time

# How much is wanted of a phrase's count.
cdef enum Precision:
    AT_MOST  # a bound, for which no position is read
    ANY  # 0 or 1
    EXACT

cdef struct Member:
    List list
    u32 term
    TermPositions positions
    Occurrences found
    i64 position
    i64 gap  # from the member before it in `in_turn`
    i64 at  # among its occurrences
    u32[STRIDE + 16] postings  # of the located candidates


@cython.final
cdef class Sequence:
    cdef Buffer memory
    cdef Member* members
    cdef Member** by_size  # the rarest first
    cdef Member** in_turn  # as positions are read: the same, or with slop as in the phrase
    cdef i64 count, slop
    cdef bint has_positions  # whether they have been opened

    cdef bint open(self, Node node, Lists lists, bint is_whole) except -1 nogil
    cdef int add_counts(
        self, Lists lists, const u32* candidates, i64 size, u16* slots, Precision precision,
        f64 weight, f64* counts,
    ) except -1 nogil
    cdef i64 locate(self, const u32* candidates, i64 size, u16* slots, u32* holders) noexcept nogil
    cdef f64 count_of(self, Lists lists, i64 candidate, i64 enough) except -1 nogil
