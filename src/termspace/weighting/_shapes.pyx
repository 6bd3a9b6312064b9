"""The arithmetic of shapes.py, on arrays."""

import numpy as np

cimport cython

from termspace._base._buffers cimport memory_of
from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport f32, i64, u32, u64

cdef enum:
    REMEMBERED = 1024  # counts and frequencies repeat, and a logarithm is slow
    AHEAD = 48  # postings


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
        cdef i64 at, last = tf.shape[0] - 1
        cdef bint is_raw = self.local.letter == c"n"
        with nogil:
            for at in range(tf.shape[0]):
                prefetch(&scales[documents[min(at + AHEAD, last)]])
                heights[at] = min(weight_of(self, is_raw, tf[at]) * scales[documents[at]], 3e38)
        return all_heights

    def add_powers(
        self, f64[::1] sums, postings, const f64[::1] idf, int order, const f64[::1] max_tf
    ):
        """Add each posting's (local x idf) ^ order to its document. `max_tf` is for SMART's a."""
        cdef const i64[::1] starts = postings.starts
        cdef const u32[::1] documents = postings.documents
        cdef const f64[::1] tf = postings.values
        cdef bint is_augmented = max_tf is not None
        cdef i64 term, at, last = documents.shape[0] - 1
        cdef f64 weight, factor
        cdef bint is_raw = self.local.letter == c"n"
        with nogil:
            for term in range(idf.shape[0]):
                factor = idf[term]
                for at in range(starts[term], starts[term + 1]):
                    prefetch(&sums[documents[min(at + AHEAD, last)]])
                    if is_augmented:
                        weight = augmented(tf[at], max_tf[documents[at]]) * factor
                    else:
                        weight = weight_of(self, is_raw, tf[at]) * factor
                    sums[documents[at]] += weight * weight if order == 2 else weight

    cdef inline f64 of(self, f64 count) noexcept nogil:
        return weight_of(self, self.local.letter == c"n", count)


cdef inline f64 weight_of(LocalWeights weights, bint is_raw, f64 count) noexcept nogil:
    if is_raw:  # which may be of a given weight
        return count
    cdef i64 whole = <i64> count
    if (<u64> (whole - 1) < TABLED) & (whole >= count):
        return weights.table[whole - 1]
    return local_weight(weights.local, count)
