from termspace._base._types cimport f32, u16
from termspace.scoring._blocks cimport Slots
from termspace.scoring._bounds cimport BLOCKS, Bounds
from termspace.scoring._query cimport Query
from termspace.scoring._top cimport Top


cdef struct Pruner:
    Bounds bounds
    Slots slots
    u16[BLOCKS + 8] waiting

cdef bint score_best(Query* query, f32[2] offset_range, Pruner* pruner, Top* top) noexcept nogil
