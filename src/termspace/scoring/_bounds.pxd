from libc.stdint cimport int16_t as i16

from termspace._base._types cimport i64, u16
from termspace.scoring._query cimport Query

cdef enum:
    BLOCKS = 65536  # in a window, so that a block's number is 16 bits
    PATCH = 128  # blocks that one comparison of peaks can rule out
    HIGHEST_BOUND = 32767

cdef struct Bounds:
    i16[BLOCKS + PATCH] values
    i16[BLOCKS >> 3] peaks  # for each patch, the highest of every 16th value
    i64 patches

cdef void sum_bounds(Bounds* bounds, const Query* query, i64 first, i64 size) noexcept nogil
cdef int cut_for(Bounds* bounds, i64 wanted) noexcept nogil
cdef int cut_among(const Bounds* bounds, const u16* blocks, i64 size, i64 wanted) noexcept nogil
cdef i64 between(const Bounds* bounds, int low, int high, u16* blocks) noexcept nogil
