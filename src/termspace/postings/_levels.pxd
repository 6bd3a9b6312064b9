cimport cython

from termspace._base._types cimport f32, u16, u32
from termspace.postings._layout cimport BLOCKS, List


@cython.final
cdef class Leveller:
    cdef u32* firsts  # for each block with postings, the position of the first
    cdef u16* keys  # and the highest, as the high half of a float32, rounded up

    cdef void set_levels(
        self, List* list, const u32* documents, u32 base, const f32* heights
    ) noexcept nogil
