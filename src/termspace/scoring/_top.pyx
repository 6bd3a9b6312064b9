"""The k best hits so far, and the threshold that the next must reach."""

from termspace.scoring._heap cimport push, replace_least
from termspace.scoring._quickselect cimport select, sort


cdef void reset(Top* top, f32 min_score) noexcept nogil:
    top.size, top.is_full = 0, False
    set_least(top, make_key(min_score, 0xFFFFFFFFU))


cdef inline void set_least(Top* top, u64 least) noexcept nogil:
    top.least, top.threshold = least, score_of(least)


cdef void admit(Top* top, u64 key) noexcept nogil:
    if top.k > LARGEST_HEAP:
        top.keys[top.size] = key
        top.size += 1
        settle(top)
        return
    if top.is_full:
        replace_least(top.keys, top.k, key)
    else:
        push(top.keys, top.size, key)
        top.size += 1
        top.is_full = top.size == top.k
    if top.is_full:
        set_least(top, top.keys[0])


cdef void settle(Top* top) noexcept nogil:
    """Cut a buffer back to k, if enough has come in to pay for that."""
    if top.k > LARGEST_HEAP and top.size >= top.k + top.is_full * (top.k >> 1):
        set_least(top, select(top.keys, top.size, top.k - 1))
        top.size, top.is_full = top.k, True


cdef i64 drain(Top* top, u32* documents, f32* scores) noexcept nogil:
    """Write the hits, best first, and return their number."""
    cdef i64 at, size = min(top.size, top.k)
    sort(top.keys, top.size, size)
    for at in range(size):
        documents[at], scores[at] = ~<u32> top.keys[at], score_of(top.keys[at])
    return size
