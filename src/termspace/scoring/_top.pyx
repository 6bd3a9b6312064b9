"""Selection of the top k, on 64-bit keys that are all different."""

cdef enum:
    FEW = 16


cdef void reset(Top* top, f32 min_score) noexcept nogil:
    top.size, top.is_full = 0, False
    top.least, top.threshold = make_key(min_score, 0xFFFFFFFFU), min_score


cdef inline void raise_bar(Top* top, u64 least) noexcept nogil:
    top.least, top.threshold, top.is_full = least, score_of(least), True


cdef void admit(Top* top, u64 key) noexcept nogil:
    if top.k > LARGEST_HEAP:
        top.keys[top.size] = key
        top.size += 1
        settle(top)
        return
    if top.is_full:
        sift_down(top.keys, top.k, key)
    else:
        sift_up(top.keys, top.size, key)
        top.size += 1
    if top.size == top.k:
        raise_bar(top, top.keys[0])


cdef inline void sift_up(u64* heap, i64 at, u64 key) noexcept nogil:
    while at and heap[(at - 1) >> 1] > key:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = key


cdef inline void sift_down(u64* heap, i64 size, u64 key) noexcept nogil:
    cdef i64 at = 0, child = 1
    while child < size:
        child += (child + 1 < size) & (heap[child + 1] < heap[child])
        if heap[child] > key:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = key


cdef void settle(Top* top) noexcept nogil:
    """Bring a buffer's threshold up to date, if enough has come in to pay for that."""
    if top.k > LARGEST_HEAP and top.size >= top.k + top.is_full * (top.k >> 1):
        raise_bar(top, select(top.keys, top.size, top.k - 1))
        top.size = top.k


cdef i64 drain(Top* top, u32* documents, f32* scores) noexcept nogil:
    """Write the hits, best first, and return their number."""
    cdef i64 at, size = min(top.size, top.k)
    sort(top.keys, top.size, size)
    for at in range(size):
        documents[at], scores[at] = ~<u32> top.keys[at], score_of(top.keys[at])
    return size


cdef inline i64 partition(u64* keys, i64 size) noexcept nogil:
    """Put the keys above a pivot before it and the rest after, without branching on them."""
    # The places vary with the keys, so that no order of documents is always unlucky.
    cdef u64 mixed = (keys[0] ^ keys[size - 1] >> 7) * 0x9E3779B97F4A7C15ULL
    cdef i64 a = (mixed >> 32) * size >> 32, b = (mixed & 0xFFFFFFFFU) * size >> 32, c = size >> 1
    cdef i64 at = a if (keys[a] > keys[b]) == (keys[a] < keys[c]) else c, end = 0
    at = b if (keys[b] > keys[a]) == (keys[b] < keys[c]) else at
    cdef u64 key, pivot = keys[at]
    keys[at] = keys[size - 1]
    for at in range(size - 1):
        key = keys[at]
        keys[at] = keys[end]
        keys[end] = key
        end += key > pivot
    keys[size - 1] = keys[end]
    keys[end] = pivot
    return end


cdef u64 select(u64* keys, i64 size, i64 rank) noexcept nogil:
    """Put the key that has `rank` above it in its place, with those before it, and return it."""
    cdef i64 pivot
    while size > 1:
        pivot = partition(keys, size)
        if pivot == rank:
            break
        if pivot > rank:
            size = pivot
        else:
            keys, size, rank = keys + pivot + 1, size - pivot - 1, rank - pivot - 1
    return keys[rank]


cdef void sort(u64* keys, i64 size, i64 wanted) noexcept nogil:
    """Put the `wanted` highest keys first, in descending order."""
    cdef i64 at, other, rank
    cdef u64[FEW] few
    while size > FEW:
        at = partition(keys, size)
        if at + 1 < wanted:
            sort(keys + at + 1, size - at - 1, wanted - at - 1)
        size = at
    memcpy(few, keys, size * sizeof(u64))
    for at in range(size):
        rank = 0
        for other in range(size):
            rank += few[other] > few[at]
        keys[rank] = few[at]
