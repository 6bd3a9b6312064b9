"""Weighted sums of sparse vectors, cut down to their heaviest terms."""

import numpy as np

from libc.stdlib cimport qsort

from termspace._base._types cimport f64, i64, u8, u32


cdef struct Candidate:
    f64 weight
    i64 term


cdef int heaviest_first(const void* left, const void* right) noexcept nogil:
    cdef const Candidate* a = <const Candidate*> left
    cdef const Candidate* b = <const Candidate*> right
    if a.weight != b.weight:
        return 1 if a.weight < b.weight else -1
    return (a.term > b.term) - (a.term < b.term)


cdef inline i64 keep_best(Candidate* candidates, i64 size, i64 limit) noexcept nogil:
    qsort(candidates, size, sizeof(Candidate), heaviest_first)
    return min(size, limit)


def mix(recipes, vectors, kept, i64 width, i64 limit):
    """Sum r adds up the `vectors` that row r of `recipes` names, each times its weight there.

    Its row in the result has the terms of row r of `kept`, then up to `limit` others of positive
    weight, heaviest first. All three are `Rows`; terms are below `width`.
    """
    cdef const i64[::1] recipe_starts = recipes.starts, vector_starts = vectors.starts
    cdef const i64[::1] kept_starts = kept.starts
    cdef const u32[::1] members = recipes.terms, vector_terms = vectors.terms
    cdef const u32[::1] kept_terms = kept.terms
    cdef const f64[::1] shares = recipes.weights, vector_weights = vectors.weights
    cdef i64 rows = recipe_starts.shape[0] - 1
    cdef i64 entries = np.diff(vectors.starts)[recipes.terms].sum()
    cdef i64 room = kept_terms.shape[0] + min(entries, rows * limit)
    result = np.zeros(rows + 1, np.int64), np.empty(room, np.uint32), np.empty(room)
    cdef i64[::1] starts = result[0]
    cdef u32[::1] terms = result[1], touched = np.empty(width + 1, np.uint32)
    cdef f64[::1] weights = result[2], sums = np.zeros(width)
    cdef u8[::1] seen = np.zeros(width, np.uint8)
    cdef f64[:, ::1] storage = np.empty((2 * limit + 1, 2))
    cdef Candidate* best = <Candidate*> &storage[0, 0]
    cdef i64 row, member, at, count, size, end = 0
    cdef u32 term
    cdef f64 floor
    with nogil:
        for row in range(rows):
            count = size = 0
            for member in range(recipe_starts[row], recipe_starts[row + 1]):
                for at in range(vector_starts[members[member]], vector_starts[members[member] + 1]):
                    term = touched[count] = vector_terms[at]
                    count += not seen[term]
                    seen[term] = True
                    sums[term] += shares[member] * vector_weights[at]
            for at in range(kept_starts[row], kept_starts[row + 1]):
                term = kept_terms[at]
                terms[end], weights[end] = term, sums[term]
                sums[term] = 0
                end += 1
            floor = 0
            for at in range(count):
                term = touched[at]
                if limit and sums[term] > 0 and sums[term] >= floor:
                    best[size] = Candidate(sums[term], term)
                    size += 1
                    if size == 2 * limit:
                        size = keep_best(best, size, limit)
                        floor = best[size - 1].weight
                sums[term], seen[term] = 0, False
            for at in range(keep_best(best, size, limit)):
                terms[end], weights[end] = best[at].term, best[at].weight
                end += 1
            starts[row + 1] = end
    return result[0], result[1][:end], result[2][:end]
