"""Term-at-a-time scoring of every posting, one window of documents at a time.

An untouched sum is -0.0, which adding anything else changes: so a match that scores 0 is seen.
"""

from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

from termspace._base._intrinsics cimport lowest_bit
from termspace._base._types cimport i32, i64
from termspace.scoring._compare cimport reach16
from termspace.scoring._query cimport Cursor, with_offset
from termspace.scoring._term cimport BLOCK, BLOCK_BITS, first_from
from termspace.scoring._top cimport offer

cdef enum:
    SCAN_FROM = 16  # with a posting for this many documents, scanning beats revisiting them


cdef inline bint is_touched(const f32* total) noexcept nogil:
    cdef u32 bits
    memcpy(&bits, total, 4)
    return bits != 0x80000000U


cdef inline void reset(f32* sums, i64 size) noexcept nogil:
    cdef i64 at
    for at in range(size):
        sums[at] = -0.0


cdef void clear(Accumulator* accumulator) noexcept nogil:
    reset(accumulator.sums, WINDOW)


cdef void score_all(Query* query, Accumulator* accumulator, Top* top) noexcept nogil:
    cdef i64 term, postings, size
    cdef u32 base, following = 0
    cdef Cursor* cursor
    for term in range(query.size):
        query.terms[term].last = 0
    while following < query.span:
        base, following, postings = following & -<u32> BLOCK, 0xFFFFFFFFU, 0
        for term in range(query.size):
            cursor = &query.terms[term]
            accumulate(cursor, accumulator.sums, base)
            postings += cursor.last - cursor.first
            following = min(following, cursor.postings.documents[cursor.last])
        size = min(<i64> WINDOW, (query.span - base + BLOCK - 1) & -BLOCK)
        if postings * SCAN_FROM >= size:
            scan(query, accumulator.sums, base, size, top)
        else:
            revisit(query, accumulator.sums, base, top)


cdef inline void accumulate(Cursor* cursor, f32* sums, u32 base) noexcept nogil:
    cdef const u32* documents = cursor.postings.documents
    cdef const f32* weights = cursor.postings.weights
    cdef f32 weight = cursor.weight, zero = 0  # adding it turns a product of -0.0 into 0.0
    cdef i64 each, at = cursor.last
    cursor.first = at
    while at + 4 <= cursor.postings.size and documents[at + 3] - base < WINDOW:
        for each in range(4):
            sums[documents[at + each] - base] += weight * weights[at + each] + zero
        at += 4
    while documents[at] - base < WINDOW:
        sums[documents[at] - base] += weight * weights[at] + zero
        at += 1
    cursor.last = at


cdef inline void consider(const Query* query, f32* total, u32 document, Top* top) noexcept nogil:
    if is_touched(total) and (
        not query.allowed or query.allowed[document >> BLOCK_BITS] >> (document & (BLOCK - 1)) & 1
    ):
        offer(top, with_offset(query, total[0], document), document)


cdef void scan(const Query* query, f32* sums, u32 base, i64 size, Top* top) noexcept nogil:
    cdef i64 block, at
    cdef u32 reaching
    cdef f32 floor = -INFINITY
    if not (top.is_full or query.allowed or query.offsets) and top.k <= BLOCK:
        floor = floor_for(sums, size, top.k)
    for block in range(size // BLOCK):
        if not query.offsets:
            floor = max(floor, top.threshold)
        reaching = reach16(sums + block * BLOCK, floor)
        while reaching:
            at = block * BLOCK + lowest_bit(reaching)
            consider(query, sums + at, base + at, top)
            reaching &= reaching - 1
    reset(sums, size)


cdef f32 floor_for(const f32* sums, i64 size, i64 k) noexcept nogil:
    """A score that k matches reach: the k-th best of the peaks of 32 interleaved lanes."""
    cdef i32[2 * BLOCK] peaks  # positive floats order as their bits do
    cdef i32 bits, floor = 0
    cdef i64 row, lane, other
    cdef int reaching
    cdef f32 score
    memset(peaks, 0, sizeof(peaks))
    for row in range(size // (2 * BLOCK)):
        for lane in range(2 * BLOCK):
            memcpy(&bits, sums + row * 2 * BLOCK + lane, 4)
            peaks[lane] = max(peaks[lane], bits)
    for lane in range(2 * BLOCK):
        reaching = 0
        for other in range(2 * BLOCK):
            reaching += peaks[other] >= peaks[lane]
        floor = max(floor, peaks[lane] & -(reaching >= k))
    memcpy(&score, &floor, 4)
    return score if floor else -INFINITY


cdef void revisit(const Query* query, f32* sums, u32 base, Top* top) noexcept nogil:
    cdef i64 term, at
    cdef u32 document
    for term in range(query.size):
        for at in range(query.terms[term].first, query.terms[term].last):
            document = query.terms[term].postings.documents[at]
            if query.offsets or sums[document - base] >= top.threshold:
                consider(query, sums + (document - base), document, top)
            sums[document - base] = -0.0


cdef f32 score_one(const Query* query, u32 document) noexcept nogil:
    cdef i64 term, at
    cdef f32 total = 0
    cdef const Cursor* cursor
    for term in range(query.size):
        cursor = &query.terms[term]
        at = first_from(cursor.postings.documents, 0, cursor.postings.size, document)
        if cursor.postings.documents[at] == document:
            total += cursor.weight * cursor.postings.weights[at]
    return with_offset(query, total, document)
