"""A binary min-heap in an array: heap[0] is the least, and i has the children 2i + 1 and 2i + 2.

The k best hits so far are such a heap. A new hit need only beat its root, and then replaces it.
A key packs a hit's score above its document's number, so that the better hit has the greater key.
_top.pxd makes the keys, and for k over 32 collects them in a buffer, which costs less there.
"""

from termspace._base._types cimport i64, u64


cdef inline void push(u64* heap, i64 size, u64 key) noexcept nogil:
    """Add a key to a heap of `size` keys, moving greater ancestors down to make room."""
    cdef i64 at = size
    while at and heap[(at - 1) // 2] > key:
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = key


cdef inline void replace_least(u64* heap, i64 size, u64 key) noexcept nogil:
    """Drop the root and add a key, moving lesser children up to make room."""
    cdef i64 at = 0, child = 1
    while child < size:
        child += (child + 1 < size) & (heap[child + 1] < heap[child])  # the lesser of the two
        if heap[child] > key:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = key
