from termspace._base._types cimport i16, i64, u16
from termspace.postings._layout cimport BLOCKS
from termspace.scoring._query cimport Query

cdef enum:
    SUPERBLOCK = 128  # blocks that one comparison can rule out
    HIGHEST_BOUND = 32767

cdef struct Bounds:
    i16[BLOCKS] values
    i16[BLOCKS >> 3] maxima  # 16 for each superblock: the highest of every 16th value
    i64 superblocks
    i16[BLOCKS] unboosted  # the values before `Query.block_boosts`, if there are any

cdef void sum_bounds(Bounds* bounds, const Query* query) noexcept nogil
cdef int cut_for(Bounds* bounds, i64 wanted) noexcept nogil
cdef int cut_among(const Bounds* bounds, const u16* blocks, i64 size, i64 wanted) noexcept nogil
cdef int cut_of(const i16* values, i64 size, i64 wanted) noexcept nogil
cdef i64 blocks_between(const Bounds* bounds, int low, int high, u16* blocks) noexcept nogil
