"""The top k of each row of a sparse product, for few enough documents that their sums stay in the
cache. It adds as scoring/_term_at_a_time.pyx does, and so gives the same bits.
"""

import numpy as np

from libc.string cimport memset

from termspace._base._intrinsics cimport above16, dispatched, lowest_bit
from termspace._base._types cimport f32, f64, i16, i32, i64, u32, u64
from termspace.scoring._top cimport Top, drain, lowest_float32_from, offer, reset

cdef enum:
    LANES = 32


def best_products(rows, columns, i64 span, i64 k, f64 min_score):
    """Each row's hits, as `Ranked` has them. Every weight must be a float32 above 0."""
    cdef const i64[::1] row_starts = rows.starts, starts = columns.starts
    cdef const u32[::1] terms = rows.terms, documents = columns.documents
    cdef const f32[::1] factors = rows.weights, weights = columns.weights
    cdef i64 row, entry, at, count = row_starts.shape[0] - 1
    cdef i64 room = count * k + 1
    found = np.zeros(count + 1, np.int64), np.empty(room, np.uint32), np.empty(room, np.float32)
    cdef i64[::1] ends = found[0]
    cdef u32[::1] hits = found[1]
    cdef f32[::1] scores = found[2], all_sums = np.zeros(span + LANES, np.float32)
    cdef u64[::1] keys = np.empty(2 * k + 1, np.uint64)
    cdef f32* sums = &all_sums[0]
    cdef f32 factor, least = lowest_float32_from(min_score)
    cdef Top top
    top.keys, top.k = &keys[0], k
    with nogil:
        for row in range(count if k else 0):
            for entry in range(row_starts[row], row_starts[row + 1]):
                factor = factors[entry]
                for at in range(starts[terms[entry]], starts[terms[entry] + 1]):
                    sums[documents[at]] += factor * weights[at]
            reset(&top, least)
            offer_highest(sums, (span + LANES - 1) // LANES, &top)
            memset(sums, 0, span * sizeof(f32))
            ends[row + 1] = ends[row] + drain(&top, &hits[ends[row]], &scores[ends[row]])
    return found[0], found[1][:ends[count]].copy(), found[2][:ends[count]].copy()


cdef dispatched offer_highest(const f32* sums, i64 vectors, Top* top) noexcept nogil:
    """No hit is under the k-th highest of the lanes' maxima. Floats order as their bits do."""
    cdef const i32* bits = <const i32*> sums
    cdef i32[LANES] maxima, rivals
    cdef i16[LANES] flags
    cdef i32 cut = 1, k = min(top.k, LANES + 1)
    cdef i64 at, lane
    cdef u32 reaching
    for lane in range(LANES):
        maxima[lane] = rivals[lane] = 0
    for at in range(vectors):
        for lane in range(LANES):
            maxima[lane] = max(maxima[lane], bits[at * LANES + lane])
    for at in range(LANES):
        for lane in range(LANES):
            rivals[lane] += maxima[at] >= maxima[lane]
    for lane in range(LANES):
        cut = max(cut, maxima[lane] & -<i32> (rivals[lane] >= k))
    for at in range(vectors):
        for lane in range(LANES):
            flags[lane] = bits[at * LANES + lane] >= cut
        reaching = above16(flags, 0) | above16(flags + 16, 0) << 16
        while reaching:
            lane = at * LANES + lowest_bit(reaching)
            offer(top, sums[lane], lane)
            reaching &= reaching - 1
