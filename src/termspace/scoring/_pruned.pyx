"""Safe pruning: score the blocks with the highest bounds first, until none can hold a hit.

The contract: a document is passed over only if its bound, plus `Query.allowance`, is strictly
under the threshold. Whatever is scored is summed in the same order as in _exhaustive.pyx.
"""

from libc.float cimport FLT_EPSILON, FLT_MIN
from libc.math cimport ceil, fabs

from termspace._base._types cimport f64, i64
from termspace.scoring._blocks cimport SLOTS, score_blocks
from termspace.scoring._bounds cimport HIGHEST_BOUND, between, cut_among, cut_for, sum_bounds
from termspace.scoring._query cimport Cursor, needed, needed_of_match
from termspace.scoring._term cimport BLOCK, TOP_LEVEL, first_from, top_weight

cdef enum:
    FIRST_ROUND = 48  # blocks, and 1.25 more for each hit wanted
    GROWTH = 16  # from round to round
    BATCH = 512  # blocks scored between looks at the threshold
    POSTINGS_A_BLOCK = 16  # what a block costs, in postings scored exhaustively...
    POSTINGS_A_BITMAP = 3  # ...and what each term of the tail adds to that
    POSTINGS_A_PROBE = 14
    MOST_TERMS = 1000  # each may lose 18 of a bound's 32,767 steps to rounding
    LONGEST_TAIL = 64  # each may lose 1 of a byte's 255


cdef bint score_best(Query* query, f32[2] offset_range, Pruner* pruner, Top* top) noexcept nogil:
    """Returns whether the top k was found; if not, every posting must be scored, though
    the threshold reached still holds.
    """
    if not plan(query, offset_range):
        return False
    if query.may_give_up and not pays(query, 0, top.k):
        return False
    cdef i64 term, size, head = query.head, first = 0, blocks = (query.span + BLOCK - 1) // BLOCK
    cdef Cursor* cursor
    for term in range(query.size):
        query.terms[term].last = 0
    while first < blocks:
        size = min(<i64> BLOCKS, blocks - first)
        for term in range(query.size):
            cursor = &query.terms[term]
            cursor.first, cursor.last = cursor.last, cursor.postings.size
            if first + size < blocks:
                cursor.last = first_from(
                    cursor.postings.documents, cursor.first, cursor.last, (first + size) * BLOCK
                )
        sum_bounds(&pruner.bounds, query, first, size)
        pruner.slots.first, query.head = first, head
        if not score_window(query, pruner, top):
            return False
        first += size
    # Bounds find only the matches of positive weight. Could one of the others be a hit?
    if needed(query, top.threshold) >= FLT_MIN:
        return True
    for term in range(query.size):
        cursor = &query.terms[term]
        if not (cursor.weight > 0 and cursor.weight * cursor.postings.lowest > 1e-30):
            return False
    return True


cdef inline f64 bound_of(const Cursor* cursor) noexcept nogil:
    return <f64> max(cursor.weight, 0) * top_weight(&cursor.postings)


cdef bint plan(Query* query, f32[2] offset_range) noexcept nogil:
    """Split head from tail, and choose the bounds' steps. Returns False if bounds cannot serve."""
    cdef f64 total = 0, tail = 0, magnitude = 0
    cdef i64 term
    cdef Cursor* cursor
    if query.size > MOST_TERMS:
        return False
    query.head = query.size
    while query.head and query.terms[query.head - 1].postings.bits:
        query.head -= 1
    if query.size - query.head > LONGEST_TAIL:
        return False
    for term in range(query.size):
        cursor = &query.terms[term]
        if cursor.weight < 0 and cursor.postings.lowest < 0:
            return False  # levels bound weights from above only
        total += bound_of(cursor)
        tail += bound_of(cursor) if term >= query.head else 0
        magnitude += fabs(cursor.weight) * max(cursor.postings.highest, -cursor.postings.lowest)
    if total < 1e-20:
        return False

    cdef f64 low = <f64> query.offset_weight * offset_range[0]
    cdef f64 high = <f64> query.offset_weight * offset_range[1]
    magnitude += max(fabs(low), fabs(high))
    query.allowance = max(low, high) + (4 * query.size + 16) * FLT_EPSILON * max(magnitude, total)
    query.block_step = total / (HIGHEST_BOUND - (BLOCK + 2) * query.size)
    query.tail_step = max(tail / (TOP_LEVEL - 1 - (query.size - query.head)), 1e-30)
    for term in range(query.size):
        cursor = &query.terms[term]
        cursor.block_scale = <u16> ceil(bound_of(cursor) / TOP_LEVEL / query.block_step * 0x100)
        if term >= query.head:
            cursor.tail_scale = <u16> ceil(bound_of(cursor) / TOP_LEVEL / query.tail_step * 0x10000)
    return True


cdef inline int needed_bound(const Query* query, const Top* top) noexcept nogil:
    cdef f64 steps = needed_of_match(query, top.threshold) / query.block_step
    return <int> max(1.0, min(steps, HIGHEST_BOUND + 1.0))


cdef bint score_window(Query* query, Pruner* pruner, Top* top) noexcept nogil:
    """Take the blocks in growing rounds from the highest bounds down, as the threshold rises.

    Returns False if the first round shows that scoring every posting would be quicker.
    """
    cdef i64 size, wanted = FIRST_ROUND + top.k + top.k // 4
    cdef int cut, ceiling = HIGHEST_BOUND + 1
    if not top.is_full:
        cut = max(cut_for(&pruner.bounds, wanted), needed_bound(query, top))
        size = between(&pruner.bounds, cut, ceiling, pruner.waiting)
        score_round(query, pruner, size, cut, top)
        if cut <= needed_bound(query, top):
            return True
        wanted, ceiling = wanted * GROWTH, cut
    size = between(&pruner.bounds, needed_bound(query, top), ceiling, pruner.waiting)
    cdef bint is_last_round = size <= 2 * wanted
    if query.may_give_up and not pruner.slots.first:
        if not pays(query, size if is_last_round else size // 4, 0):  # later rounds thin them
            return False
    # A term with fewer postings than there are blocks to score is quicker streamed than bounded.
    while is_last_round and query.head < query.size and (
        query.terms[query.head].last - query.terms[query.head].first < size
    ):
        query.head += 1
    while size:
        cut = cut_among(&pruner.bounds, pruner.waiting, size, wanted) if size > 2 * wanted else 0
        size = score_round(query, pruner, size, cut, top)
        wanted *= GROWTH
    return True


cdef inline bint pays(const Query* query, i64 blocks, i64 hits) noexcept nogil:
    """Whether scoring some blocks, and finding some hits, beats scoring every posting."""
    cdef i64 term, tail = query.size - query.head
    cdef f64 postings = query.span / 2.0
    for term in range(query.size):
        postings += query.terms[term].postings.size
    # A longer tail has looser bounds, so more survivors, and more terms to probe for each.
    return (
        blocks * (POSTINGS_A_BLOCK + POSTINGS_A_BITMAP * tail)
        + hits * POSTINGS_A_PROBE * tail * tail
    ) < postings


cdef i64 score_round(
    const Query* query, Pruner* pruner, i64 size, int cut, Top* top
) noexcept nogil:
    """Score the waiting blocks that reach the cut. Returns how many others still wait."""
    cdef i64 at = 0, left = 0, taken, room, term
    cdef int least, high, bound
    cdef u16 block
    for term in range(query.head):
        query.terms[term].next = query.terms[term].first
    while at < size:
        least, taken = needed_bound(query, top), 0
        high = max(least, cut)
        room = min(<i64> SLOTS, BATCH + top.k * (1 if top.is_full else 4))
        while at < size and taken < room:
            block = pruner.waiting[at]
            bound = pruner.bounds.values[block]
            pruner.slots.blocks[taken] = pruner.waiting[left] = block
            taken += bound >= high
            left += (bound >= least) - (bound >= high)
            at += 1
        if taken:
            pruner.slots.size = taken
            score_blocks(query, &pruner.slots, top)
    return left
