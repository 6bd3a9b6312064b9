from termspace._base._types cimport u16
from termspace.postings._layout cimport BLOCKS
from termspace.scoring._block_bounds cimport Bounds
from termspace.scoring._blocks cimport Batch
from termspace.scoring._query cimport Query
from termspace.scoring._document_bounds cimport Sweep
from termspace.scoring._top cimport Top


cdef struct Pruner:
    Sweep sweep
    Bounds bounds
    u16[BLOCKS + 8] waiting
    Batch batch

cdef bint can_prune(const Query* query) noexcept nogil
cdef int score_best(Query* query, Pruner* pruner, Top* top, bint sweep) except -1 nogil
