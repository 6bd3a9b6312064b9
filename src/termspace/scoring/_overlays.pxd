cimport cython

from termspace._base._intrinsics cimport any_f32, any_u16
from termspace._base._types cimport f32, f64, i64, u8
from termspace.postings._layout cimport List


# What stands in place of one list's own counts and levels.
cdef struct Overlay:
    any_f32* weights
    any_u16* ladder
    u8* levels
    f32 lowest


@cython.final
@cython.no_gc
cdef class Overlays:
    cdef Overlay* each  # for each segment
    cdef f64 cf
    cdef i64 nbytes
    cdef bint was_used


cdef Overlays lay_over(list segments, str name, List* lists)
