cimport cython

from termspace._base._types cimport f32, f64, i64, u32
from termspace.postings._lists cimport Lists
from termspace.postings._live cimport LiveLists
from termspace.scoring._queries cimport Entry
from termspace.scoring._query cimport Query
from termspace.scoring._weigher cimport Weigher


@cython.final
cdef class SegmentScorer:
    cdef LiveLists live
    cdef Lists lists
    cdef u32 base
    cdef Weigher weigher
    cdef const f32[::1] boosts, block_boosts
    cdef f64 most_boost  # 0 without boosts
    cdef tuple held  # what the weigher points into

    cdef int check(self, const u32[::1] documents) except -1
    cdef void prefetch_lists(self, const Entry* entries, i64 size, i64 number) noexcept nogil
    cdef i64 load(self, const Entry* entries, i64 size, i64 number, Query* query) except -1 nogil
