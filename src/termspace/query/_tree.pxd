cimport cython

from termspace._base._types cimport i64, u16
from termspace.query._nodes cimport Node
from termspace.query._sections cimport Sections


@cython.final
cdef class Tree:
    cdef readonly Node root
    cdef Sections sections
    cdef list other_shards

    cdef int expand(self, Node node) except -1
    cdef const u16* bits_of(self, allowed) except? NULL
    cdef i64 match(self, allowed, u16* out) except -1
