"""The arithmetic of shapes.py, on arrays."""

import numpy as np

cimport cython

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._intrinsics cimport dispatched, prefetch
from termspace._base._types cimport f32, i64, u8, u16, u32

cdef enum:
    REMEMBERED = 1024  # counts and frequencies repeat, and a logarithm is slow
    STRIDE = 512  # postings
    AHEAD = 48


def local_weights(const f64[:] tf, Local local):
    all_weights = np.empty(tf.shape[0])
    cdef f64* weights = <f64*> memory_of(all_weights)
    cdef f64[REMEMBERED] keys, values
    cdef i64 at, slot
    with nogil:
        for slot in range(REMEMBERED):
            keys[slot] = -1
        for at in range(tf.shape[0]):
            slot = <i64> min(tf[at], 1e18) & (REMEMBERED - 1)
            if keys[slot] != tf[at]:
                keys[slot], values[slot] = tf[at], local_weight(local, tf[at])
            weights[at] = values[slot]
    return all_weights


def idf_weights(f64 n, const f64[:] df, Idf idf):
    all_weights = np.empty(df.shape[0])
    cdef f64* weights = <f64*> memory_of(all_weights)
    cdef f64[REMEMBERED] keys, values
    cdef i64 at, slot
    with nogil:
        for slot in range(REMEMBERED):
            keys[slot] = -1
        for at in range(df.shape[0]):
            slot = <i64> df[at] & (REMEMBERED - 1)
            if keys[slot] != df[at]:
                keys[slot], values[slot] = df[at], idf_weight(idf, n, df[at])
            weights[at] = values[slot]
    return all_weights


def likelihood_weights(const f64[:] tf, const f64[:] cf, Likelihood likelihood):
    all_weights = np.empty(tf.shape[0])
    cdef f64* weights = <f64*> memory_of(all_weights)
    cdef f64[REMEMBERED] counts, frequencies, values
    cdef i64 at, slot
    with nogil:
        for slot in range(REMEMBERED):
            counts[slot] = -1
        for at in range(min(tf.shape[0], cf.shape[0])):
            slot = <i64> min(tf[at], 1e18) & (REMEMBERED - 1)
            if counts[slot] != tf[at] or frequencies[slot] != cf[at]:
                counts[slot], frequencies[slot] = tf[at], cf[at]
                values[slot] = likelihood_weight(likelihood, tf[at], cf[at])
            weights[at] = values[slot]
    return all_weights


def damped_weights(const f64[::1] undamped, const f64[::1] x, Damping damping):
    all_weights = np.empty(undamped.shape[0])
    cdef f64* weights = <f64*> memory_of(all_weights)
    cdef i64 at
    with nogil:
        for at in range(min(undamped.shape[0], x.shape[0])):
            weights[at] = damped(damping, undamped[at], x[at])
    return all_weights


@cython.final
cdef class LocalWeights:
    """A local weight, with a table of it for the counts from 1 to 256."""

    def __init__(self, Local local):
        self.local = local
        cdef int count
        for count in range(TABLED):
            self.table[count] = local_weight(local, count + 1)

    def heights(self, const f64[::1] tf, const u32[::1] documents, const f32[::1] scales):
        """Each posting's local weight times its document's scale."""
        all_heights = np.empty(tf.shape[0], np.float32)
        cdef f32* heights = <f32*> memory_of(all_heights)
        cdef f64[STRIDE] local
        cdef i64 first = 0, some
        with nogil:
            while first < tf.shape[0]:
                some = min(tf.shape[0] - first, <i64> STRIDE)
                scale(
                    weigh_many(self, &tf[first], some, local), &scales[0], &documents[first], some,
                    heights + first,
                )
                first += STRIDE
        return all_heights

    def add_powers(
        self, f64[::1] sums, postings, const f64[::1] idf, int order, const f64[::1] max_tf
    ):
        """Add each posting's (local x idf) ^ order to its document. `max_tf` is for SMART's a."""
        cdef const i64[::1] starts = postings.starts
        cdef const u32[::1] documents = postings.documents
        cdef const f64[::1] tf = postings.values
        cdef bint is_augmented = max_tf is not None
        cdef i64 term, at, whole, last = documents.shape[0] - 1
        cdef f64 weight, factor
        with nogil:
            for term in range(idf.shape[0]):
                factor = idf[term]
                for at in range(starts[term], starts[term + 1]):
                    prefetch(&sums[documents[min(at + AHEAD, last)]])
                    whole = <i64> min(tf[at], <f64> TABLED)
                    if is_augmented:
                        weight = augmented(tf[at], max_tf[documents[at]]) * factor
                    elif whole == tf[at] and whole > 0:
                        weight = self.table[whole - 1] * factor
                    else:
                        weight = self.of(tf[at]) * factor
                    sums[documents[at]] += power(weight, order)

    def add_draft_powers(self, f64[::1] sums, const u16[::1] documents, tf, int order):
        """The same without idf, for a draft's counts of one or two bytes."""
        cdef int width = tf.itemsize
        cdef const void* counts = items_of(tf, documents.shape[0], width)
        cdef f64[TABLED] powers
        cdef i64 at, count
        for at in range(1, TABLED):
            powers[at] = power(self.table[at - 1], order)
        with nogil:
            for at in range(documents.shape[0]):
                count = (<const u8*> counts)[at] if width == 1 else (<const u16*> counts)[at]
                sums[documents[at]] += (
                    powers[count] if count < TABLED else power(self.of(count), order)
                )

    cdef inline f64 of(self, f64 count) noexcept nogil:
        if self.local.letter == c"n":  # which may be of a given weight
            return count
        if 1 <= count <= TABLED and count == <int> count:
            return self.table[<int> count - 1]
        return local_weight(self.local, count)


cdef inline f64 power(f64 weight, int order) noexcept nogil:
    return weight * weight if order == 2 else weight


cdef inline const f64* weigh_many(
    LocalWeights weights, const f64* tf, i64 size, f64* room
) noexcept nogil:
    """The local weights of whole counts, or of given weights."""
    cdef i64 at, entry
    if weights.local.letter == c"n":
        return tf
    for at in range(size):
        entry = <i64> tf[at] - 1
        room[at] = weights.table[entry] if <size_t> entry < TABLED else weights.of(tf[at])
    return room


cdef dispatched scale(
    const f64* local, const f32* scales, const u32* documents, i64 size, f32* heights
) noexcept nogil:
    cdef i64 at
    for at in range(size):
        heights[at] = scales[documents[at]]
    for at in range(size):
        heights[at] = <f32> (local[at] * heights[at])
    for at in range(size):
        heights[at] = heights[at] if heights[at] < <f32> 3e38 else <f32> 3e38
