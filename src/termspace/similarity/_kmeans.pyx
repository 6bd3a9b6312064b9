"""The loops of spherical k-means. Documents are unit vectors, as float32 `Rows`.

The clusters' sums are kept term by term: a dense row over the clusters for a common term, a short
list for a rare one. So their size follows the postings, not terms times clusters.
"""

import numpy as np

cimport cython
from libc.math cimport sqrt

from termspace._base._types cimport f32, f64, i32, i64, u32

cdef enum:
    LANES = 16  # clusters whose dot products stay in registers together


def padded(i64 clusters):
    return (clusters + LANES - 1) // LANES * LANES


@cython.final
cdef class Sparse:
    cdef const i64[::1] starts
    cdef const u32[::1] terms
    cdef const f32[::1] weights
    cdef i64 rows

    def __init__(self, starts, terms, weights):
        self.starts, self.terms, self.weights, self.rows = starts, terms, weights, len(starts) - 1


def add_cosines(Sparse rows not None, Sparse columns not None, i64 document, f32[::1] cosines):
    """Add one document's dot product with each."""
    cdef i64 entry, at, term
    cdef f32 weight
    with nogil:
        for entry in range(rows.starts[document], rows.starts[document + 1]):
            term, weight = rows.terms[entry], rows.weights[entry]
            for at in range(columns.starts[term], columns.starts[term + 1]):
                cosines[columns.terms[at]] += weight * columns.weights[at]


@cython.final
cdef class Sums:
    """The sum of each cluster's documents, from the columns of the common and the rare terms."""

    cdef readonly object norms
    cdef const f64[::1] _norms, inverses
    cdef const i32[::1] labels
    cdef f32[:, ::1] dense
    cdef i64[::1] starts
    cdef i32[::1] clusters
    cdef f32[::1] values

    def __init__(self, Sparse common not None, Sparse rare not None, labels, i64 count):
        self.labels = labels
        self.dense = np.empty((common.rows + 1, padded(count)), np.float32)
        self.starts = np.zeros(rare.rows + 1, np.int64)
        self.clusters = np.empty(rare.terms.shape[0] + 1, np.int32)
        self.values = np.empty(rare.terms.shape[0] + 1, np.float32)
        cdef f64[::1] squares = np.zeros(padded(count)), scratch = np.zeros(padded(count))
        with nogil:
            self.sum_common(common, &scratch[0], &squares[0])
            self.sum_rare(rare, &scratch[0], &squares[0])
        self._norms = self.norms = np.sqrt(squares[:count])
        self.inverses = 1 / np.maximum(self.norms, 1e-30)

    cdef void sum_common(self, Sparse columns, f64* sums, f64* squares) noexcept nogil:
        cdef i64 term, at, cluster
        for term in range(columns.rows):
            for at in range(columns.starts[term], columns.starts[term + 1]):
                sums[self.labels[columns.terms[at]]] += columns.weights[at]
            for cluster in range(self.dense.shape[1]):
                self.dense[term, cluster] = <f32> sums[cluster]
                squares[cluster] += sums[cluster] * sums[cluster]
                sums[cluster] = 0

    cdef void sum_rare(self, Sparse columns, f64* sums, f64* squares) noexcept nogil:
        cdef i64 term, at, end = 0
        cdef i32 cluster
        for term in range(columns.rows):
            for at in range(columns.starts[term], columns.starts[term + 1]):
                cluster = self.clusters[end] = self.labels[columns.terms[at]]
                end += sums[cluster] == 0
                sums[cluster] += columns.weights[at]
            for at in range(self.starts[term], end):
                cluster = self.clusters[at]
                self.values[at] = <f32> sums[cluster]
                squares[cluster] += sums[cluster] * sums[cluster]
                sums[cluster] = 0
            self.starts[term + 1] = end

    cdef void dot(self, Sparse common, Sparse rare, i64 document, f32* dots) noexcept nogil:
        """The document's dot product with every sum."""
        cdef f32[LANES] lanes
        cdef const f32* row
        cdef f32 weight
        cdef i64 block, lane, entry, at, term
        for block in range(self.dense.shape[1] // LANES):
            for lane in range(LANES):
                lanes[lane] = 0
            for entry in range(common.starts[document], common.starts[document + 1]):
                row, weight = &self.dense[common.terms[entry], block * LANES], common.weights[entry]
                for lane in range(LANES):
                    lanes[lane] += weight * row[lane]
            for lane in range(LANES):
                dots[block * LANES + lane] = lanes[lane]
        for entry in range(rare.starts[document], rare.starts[document + 1]):
            term, weight = rare.terms[entry], rare.weights[entry]
            for at in range(self.starts[term], self.starts[term + 1]):
                dots[self.clusters[at]] += weight * self.values[at]

    def best_moves(self, Sparse common not None, Sparse rare not None, i64 first, i64 last):
        """For documents first..last - 1: the best cluster, what moving there alone would add to
        the total of the sums' norms, and the cosine to the present cluster.
        """
        found = np.empty(last - first, np.int32), np.empty(last - first), np.empty(last - first)
        cdef i32[::1] targets = found[0]
        cdef f64[::1] gains = found[1], cosines = found[2]
        cdef f32[::1] dots = np.empty(self.dense.shape[1], np.float32)
        cdef i64 at
        cdef i32 cluster, own
        cdef f64 loss, best, gain
        with nogil:
            for at in range(last - first):
                self.dot(common, rare, first + at, &dots[0])
                own = targets[at] = self.labels[first + at]
                best = loss = -growth(self._norms[own], -dots[own])
                for cluster in range(self._norms.shape[0]):
                    # This bound on the growth spares nearly every square root.
                    if (dots[cluster] + 0.5) * self.inverses[cluster] > best and cluster != own:
                        gain = growth(self._norms[cluster], dots[cluster])
                        if gain > best:
                            best, targets[at] = gain, cluster
                gains[at], cosines[at] = best - loss, dots[own] * self.inverses[own]
        return found


cdef inline f64 growth(f64 norm, f64 dot) noexcept nogil:
    """How much longer a sum gets when a unit vector with this dot product is added."""
    return sqrt(max(norm * norm + 2 * dot + 1, 0.0)) - norm
