"""Safe pruning: score the blocks with the highest bounds first, until none can hold a hit.

The contract: a document is passed over only if its bound, plus `Plan.allowance`, is strictly
under the threshold. Whatever is scored is summed in the same order as in _exhaustive.pyx.
"""

from libc.float cimport FLT_EPSILON
from libc.math cimport ceil, fabs

from termspace._types cimport f64, i64, u32
from termspace.scoring._blocks cimport SLOTS, Batch, Plan, needed, score_blocks
from termspace.scoring._bounds cimport HIGHEST_BOUND, cut_among, cut_for, reaching, sum_bounds
from termspace.scoring._query cimport Cursor
from termspace.scoring._term cimport BLOCK, TOP_LEVEL, first_from, top_weight

import os
cdef i64 BATCH = int(os.environ.get("BATCH", 512))
cdef i64 GROWTH = int(os.environ.get("GROWTH", 6))
cdef i64 FIRST = int(os.environ.get("FIRST", 48))
cdef i64 PER_HIT = int(os.environ.get("PER_HIT", 6))
cdef enum:
    MOST_TERMS = 1000  # each may lose 18 of a bound's 32,767 steps to rounding
    LONGEST_TAIL = 64  # each may lose 1 of a byte's 255


cdef inline f64 bound_of(const Cursor* cursor) noexcept nogil:
    return <f64> max(cursor.weight, 0) * top_weight(&cursor.postings)


cdef bint score_best(Query* query, f32[2] offset_range, Pruner* pruner, Top* top) noexcept nogil:
    """Returns whether the top k was found; if not, every posting must be scored."""
    cdef Plan plan
    if not make_plan(query, offset_range, &plan):
        return False
    cdef i64 term, first = 0, blocks = (query.span + BLOCK - 1) // BLOCK, size
    cdef Cursor* cursor
    for term in range(query.size):
        query.terms[term].last = 0
    while first < blocks:
        size = min(<i64> BLOCKS, blocks - first)
        for term in range(query.size):
            cursor = &query.terms[term]
            cursor.first = cursor.last
            cursor.last = cursor.postings.size if first + size == blocks else first_from(
                cursor.postings.documents, cursor.first, cursor.postings.size, (first + size) * BLOCK
            )
        sum_bounds(&pruner.bounds, query, first, size)
        score_window(query, &plan, pruner, first, top)
        first += size
    # Bounds find only matches of positive weight. Could one of the others be a hit?
    if top.threshold > plan.allowance:
        return True
    for term in range(query.size):
        cursor = &query.terms[term]
        if not (cursor.weight > 0 and cursor.weight * cursor.postings.lowest > 1e-30):
            return False
    return True


cdef bint make_plan(Query* query, f32[2] offset_range, Plan* plan) noexcept nogil:
    cdef f64 total = 0, tail = 0, magnitude = 0
    cdef i64 term
    cdef Cursor* cursor
    if query.size > MOST_TERMS:
        return False
    plan.head = query.size
    while (
        plan.head and query.terms[plan.head - 1].postings.bits
        and query.size - plan.head < LONGEST_TAIL
    ):
        plan.head -= 1
    for term in range(query.size):
        cursor = &query.terms[term]
        if cursor.weight < 0 and cursor.postings.lowest < 0:
            return False  # levels bound weights from above only
        total += bound_of(cursor)
        tail += bound_of(cursor) if term >= plan.head else 0
        magnitude += fabs(cursor.weight) * max(cursor.postings.highest, -cursor.postings.lowest)
    if total < 1e-20:
        return False

    cdef f64 low = query.offset_weight * offset_range[0], high = query.offset_weight * offset_range[1]
    magnitude += max(fabs(low), fabs(high))
    plan.allowance = max(low, high) + (4 * query.size + 16) * FLT_EPSILON * magnitude
    plan.block_unit = total / (HIGHEST_BOUND - (BLOCK + 2) * query.size)
    plan.tail_unit = max(tail / (TOP_LEVEL - 1 - (query.size - plan.head)), 1e-30)
    for term in range(query.size):
        cursor = &query.terms[term]
        cursor.block_scale = <u32> ceil(bound_of(cursor) / TOP_LEVEL / plan.block_unit * 0x100)
        if term >= plan.head:
            cursor.tail_scale = <u32> ceil(bound_of(cursor) / TOP_LEVEL / plan.tail_unit * 0x10000)
    return True


cdef inline int needed_bound(const Plan* plan, const Top* top) noexcept nogil:
    return <int> max(1.0, min(needed(plan, top) / plan.block_unit, HIGHEST_BOUND + 1.0))


cdef void score_window(
    const Query* query, const Plan* plan, Pruner* pruner, i64 first_block, Top* top
) noexcept nogil:
    """Take the blocks in growing rounds from the highest bounds down, as the threshold rises."""
    cdef i64 size, wanted = FIRST + top.k * PER_HIT // 4
    cdef int cut
    if not top.is_full:
        cut = max(cut_for(&pruner.bounds, wanted), needed_bound(plan, top))
        size = reaching(&pruner.bounds, cut, pruner.waiting)
        score_round(query, plan, pruner, first_block, size, cut, top)
        if cut <= needed_bound(plan, top):
            return
        wanted *= GROWTH
    size = reaching(&pruner.bounds, needed_bound(plan, top), pruner.waiting)
    while size:
        cut = cut_among(&pruner.bounds, pruner.waiting, size, wanted) if size > 2 * wanted else 0
        size = score_round(query, plan, pruner, first_block, size, cut, top)
        wanted *= GROWTH


cdef i64 score_round(
    const Query* query, const Plan* plan, Pruner* pruner, i64 first_block, i64 size, int cut,
    Top* top,
) noexcept nogil:
    """Score the waiting blocks that reach the cut. Returns how many others still wait."""
    cdef i64 at = 0, left = 0, taken, room
    cdef int least, bound
    cdef u16 block
    cdef Batch batch
    for taken in range(plan.head):
        query.terms[taken].next = query.terms[taken].first
    while at < size:
        least, taken = needed_bound(plan, top), 0
        room = BATCH if top.is_full else min(<i64> SLOTS, BATCH + 4 * top.k)
        while at < size and taken < room:
            block = pruner.waiting[at]
            bound = pruner.bounds.values[block]
            pruner.batch[taken] = pruner.waiting[left] = block
            taken += (bound >= least) & (bound >= cut)
            left += (bound >= least) & (bound < cut)
            at += 1
        for room in range(taken):
            pruner.bounds.values[pruner.batch[room]] = 0
        if taken:
            batch = Batch(query, plan, first_block, &pruner.batch[0], taken)
            score_blocks(&batch, &pruner.slots, top)
    return left
