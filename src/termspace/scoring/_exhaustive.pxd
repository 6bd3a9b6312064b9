from termspace._base._types cimport f32, u32
from termspace.scoring._query cimport Query
from termspace.scoring._top cimport Top

cdef enum:
    WINDOW = 65536

cdef struct Accumulator:
    f32[WINDOW] sums

cdef void clear(Accumulator* accumulator) noexcept nogil
cdef void score_all(Query* query, Accumulator* accumulator, Top* top) noexcept nogil
cdef f32 score_one(const Query* query, u32 document) noexcept nogil
