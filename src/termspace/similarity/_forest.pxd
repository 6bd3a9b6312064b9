cimport cython

from termspace._base._types cimport u32


@cython.final
cdef class Forest:
    cdef u32[::1] parents, sizes

    cdef inline u32 root(self, u32 member) noexcept nogil:
        while self.parents[member] != member:
            self.parents[member] = self.parents[self.parents[member]]
            member = self.parents[member]
        return member

    cdef void unite(self, u32 one, u32 other) noexcept nogil
