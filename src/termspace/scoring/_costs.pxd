"""The choices that affect only speed.

Each was set by timing the benchmark's workloads at half and at twice its value.
"""

from termspace._base._types cimport i64

cdef enum:
    FIRST_ROUND_BLOCKS = 32  # beside those for each hit wanted
    ROUND_GROWTH = 8
    BATCH_BLOCKS = 512  # scored between looks at the threshold, beside one for each hit wanted


cdef inline i64 first_round(i64 k) noexcept nogil:
    return FIRST_ROUND_BLOCKS + k + k // 4


cdef inline bint pruning_pays(i64 postings, i64 documents, i64 k) noexcept nogil:
    """Whether to bound every block. The costs are in postings scored without pruning."""
    cdef i64 planning = 100, bounding = documents // 1500, first_blocks = 7 * k
    return postings > planning + bounding + first_blocks


cdef inline bint sweeping_pays(i64 terms, i64 documents, i64 k) noexcept nogil:
    """Whether blocks' bounds would be so loose that it is quicker to bound every document."""
    return terms * terms * (k + 200) > documents // 16


cdef inline i64 swept_common(i64 terms, i64 k) noexcept nogil:
    """For a small k, the commonest terms' masks are better read only for the best blocks."""
    return terms if k > 32 else terms - min(terms // 2, 16)


cdef inline i64 first_candidates(i64 k) noexcept nogil:
    """The documents that are finished while there is no threshold."""
    return k + k // 2 + 4
