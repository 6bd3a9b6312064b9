from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, fabs, nextafterf
from libc.string cimport memcpy

from termspace._base._types cimport f32, f64, i64, u32, u64

cdef enum:
    LARGEST_HEAP = 32

# The best k keys so far. Up to LARGEST_HEAP they are a min-heap; for a larger k, a buffer of 2k
# that is cut back from time to time costs less.
cdef struct Top:
    u64* keys
    i64 k
    i64 size
    bint is_full
    u64 least  # a key must exceed this
    f32 threshold  # a score must reach this

cdef void reset(Top* top, f32 min_score) noexcept nogil
cdef void admit(Top* top, u64 key) noexcept nogil
cdef void settle(Top* top) noexcept nogil
cdef i64 drain(Top* top, u32* documents, f32* scores) noexcept nogil


cdef inline f32 lowest_float32_from(f64 value) noexcept nogil:
    if fabs(value) > FLT_MAX:
        return INFINITY if value > 0 else -INFINITY
    cdef f32 nearest = <f32> value
    return (nearest if nearest >= value else nextafterf(nearest, INFINITY)) + <f32> 0


cdef inline u64 make_key(f32 score, u32 document) noexcept nogil:
    """Keys order as hits rank: by score, then the earlier document. So ties cost nothing."""
    cdef u32 bits
    memcpy(&bits, &score, 4)
    bits ^= -(bits >> 31) | 0x80000000U
    return <u64> bits << 32 | <u32> ~document


cdef inline f32 score_of(u64 key) noexcept nogil:
    cdef u32 bits = key >> 32
    cdef f32 score
    bits ^= ((bits >> 31) - 1) | 0x80000000U
    memcpy(&score, &bits, 4)
    return score


cdef inline void offer(Top* top, f32 score, u32 document) noexcept nogil:
    cdef u64 key = make_key(score, document)
    if top.k > LARGEST_HEAP and top.size + 1 < 2 * top.k:
        top.keys[top.size] = key
        top.size += key > top.least
    elif key > top.least:
        admit(top, key)
