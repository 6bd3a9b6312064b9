"""Disjoint sets, by union by size and path halving."""

import numpy as np

cimport cython

from termspace._base._types cimport i64


@cython.final
cdef class Forest:
    def __init__(self, i64 count):
        self.parents, self.sizes = np.arange(count, dtype=np.uint32), np.ones(count, np.uint32)

    cdef void unite(self, u32 one, u32 other) noexcept nogil:
        one, other = self.root(one), self.root(other)
        if one != other:
            if self.sizes[one] < self.sizes[other]:
                one, other = other, one
            self.parents[other] = one
            self.sizes[one] += self.sizes[other]

    def link(self, const u32[::1] ones, const u32[::1] others):
        cdef i64 at
        for at in range(ones.shape[0]):
            self.unite(ones[at], others[at])

    def labels(self):
        """For each member, the least member of its set."""
        cdef i64 member, count = self.parents.shape[0]
        all_labels = np.empty(count, np.uint32)
        cdef u32[::1] labels = all_labels, least = np.empty(count, np.uint32)
        for member in range(count - 1, -1, -1):
            least[self.root(member)] = member
        for member in range(count):
            labels[member] = least[self.root(member)]
        return all_labels
