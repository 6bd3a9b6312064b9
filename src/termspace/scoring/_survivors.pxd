from termspace._base._types cimport f32, i64, u32
from termspace.scoring._query cimport Query
from termspace.scoring._top cimport Top

cdef enum:
    STRIDE = 1024  # survivors finished together

cdef struct Survivor:
    u32 document
    f32 score  # so far
    f32 upper

cdef struct Survivors:
    Survivor[STRIDE] each
    u32[STRIDE] holders
    u32[STRIDE] positions

cdef void finish(const Query* query, Survivors* survivors, i64 size, Top* top) noexcept nogil
