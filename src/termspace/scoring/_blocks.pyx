"""Scoring chosen blocks a term at a time, with the reasoning of MaxScore (Turtle and Flood, 1995).

Each document of a block starts with the block's bound, which three stages tighten:

1. The *essential* terms, those with sparse lists, are added to the block's 16 accumulators.
2. Each common term's mask says which documents lack it, and their bounds lose its share. Most
   blocks are dropped after a few masks.
3. The *candidates* that are left get the common terms' true weights, one term after another,
   and are dropped as soon as their bounds fall short.

So the common terms, which have most of the postings, are hardly read.
"""

from libc.string cimport memset

from termspace._base._intrinsics cimport (
    above16,
    dispatched,
    lowest_bit,
    prefetch,
    subtract_unless16,
)
from termspace._base._types cimport u8
from termspace.postings._cursor cimport find_blocks, find_documents, packed_mask
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    PACKED,
    WINDOW_BITS,
    WINDOWS,
    List,
    has_block_levels,
    level_of,
)
from termspace.scoring._block_bounds cimport cut_of
from termspace.scoring._costs cimport first_candidates
from termspace.scoring._query cimport Term, needed_steps, offer_match
from termspace.scoring._top cimport settle
from termspace.scoring._weigher cimport weigh


cdef int score_batch(Query* query, Batch* batch, Top* top) except -1 nogil:
    # The order of summing is fixed, so a common term that comes before a sparse one is essential.
    cdef i64 number, essential = query.size
    cdef int cut, least = needed_steps(query, top)
    while essential and has_block_levels(&query.terms[essential - 1].list):
        essential -= 1
    open_slots(query, batch)
    for number in range(essential):
        accumulate(query, &query.terms[number], batch)
    bound_documents(query, batch, least)
    for number in range(essential, query.size):
        subtract_absent(query.terms[number].list, query.terms[number].steps, batch, least)
    if not top.is_full:  # the likeliest documents will give a threshold for the others
        cut = cut_of(batch.bounds, batch.blocks.size * BLOCK, first_candidates(top.k))
        finish_from(query, essential, batch, max(cut, least), top)
    finish_from(query, essential, batch, needed_steps(query, top), top)
    query.work.blocks_scored += batch.blocks.size
    return 0


cdef inline int steps_of(f32 score, f32 steps_per_unit) noexcept nogil:
    """Rounded up, and at least 1, so that a match is never taken for none."""
    cdef f32 steps = score * steps_per_unit
    return <int> min(steps if steps > 0 else 0, <f32> 255) + 1


# Stage 1


cdef void open_slots(const Query* query, Batch* batch) noexcept nogil:
    cdef Blocks* blocks = &batch.blocks
    cdef const u8* x = query.weigher.x
    cdef i64 slot, window, width = query.weigher.x_width * BLOCK
    memset(blocks.windows, 0, sizeof(blocks.windows))
    for slot in range(blocks.size):
        blocks.slot_of[blocks.numbers[slot]] = slot + 1
        blocks.windows[(blocks.numbers[slot] >> (WINDOW_BITS - BLOCK_BITS)) + 1] = slot + 1
        prefetch(<void*> (<size_t> x + blocks.numbers[slot] * width))
    for window in range(WINDOWS):
        blocks.windows[window + 1] = max(blocks.windows[window + 1], blocks.windows[window])
    memset(batch.scores, 0, blocks.size * BLOCK * sizeof(f32))
    memset(batch.bounds, 0, blocks.size * BLOCK * sizeof(i16))


cdef int accumulate(Query* query, const Term* term, Batch* batch) except -1 nogil:
    cdef const u16* numbers = batch.blocks.numbers
    cdef const u8* levels = term.list.levels
    cdef i64 at, size = find_blocks(&term.list, &batch.blocks, batch.places, batch.positions)
    cdef u32 place, level
    for at in range(size):
        place = batch.places[at]
        batch.documents[at] = numbers[place >> BLOCK_BITS] << BLOCK_BITS | place & (BLOCK - 1)
    if has_block_levels(&term.list):
        for at in range(batch.blocks.size):
            batch.remaining[at] -= term.steps[level_of(levels, numbers[at])]
    else:
        for at in range(size):
            level = levels[batch.positions[at]] >> 4
            batch.remaining[batch.places[at] >> BLOCK_BITS] -= term.steps[level]
    weigh(query.weigher, &term.list, batch.positions, batch.documents, size, batch.weights)
    add_weights(batch, size, term.weight, 1 / query.step)
    query.work.postings_weighed += size
    return 0


cdef dispatched add_weights(Batch* batch, i64 size, f32 weight, f32 steps_per_unit) noexcept nogil:
    cdef i64 at
    for at in range(size):
        batch.weights[at] *= weight
        batch.positions[at] = steps_of(batch.weights[at], steps_per_unit)
    for at in range(size):
        batch.scores[batch.places[at]] += batch.weights[at]
        batch.bounds[batch.places[at]] += batch.positions[at]


# Stage 2


cdef dispatched bound_documents(const Query* query, Batch* batch, int least) noexcept nogil:
    """Add what the common terms could, and find the slots that are still alive."""
    cdef const u16* allowed = query.allowed
    cdef i64 slot, size = 0
    cdef u32 block, lanes
    for slot in range(batch.blocks.size):
        block = batch.blocks.numbers[slot]
        batch.blocks.slot_of[block] = 0
        batch.lanes[slot] = lanes = allowed[block] if allowed else 0xFFFF
        subtract_unless16(batch.bounds + slot * BLOCK, ~lanes, -batch.remaining[slot])
        batch.alive[size] = slot
        size += above16(batch.bounds + slot * BLOCK, least - 1) & lanes != 0
    batch.alive_size = size


cdef dispatched subtract_absent(List list, const u8* steps, Batch* batch, int least) noexcept nogil:
    cdef i64 at, size = 0
    cdef u32 slot, block, mask
    for at in range(batch.alive_size):
        slot = batch.alive[at]
        block = batch.blocks.numbers[slot]
        mask = packed_mask(&list, block) if list.kind == PACKED else list.masks[block]
        batch.chosen[at] = mask << 16 | steps[level_of(list.levels, block)]
    for at in range(batch.alive_size):
        slot = batch.alive[size] = batch.alive[at]
        subtract_unless16(
            batch.bounds + slot * BLOCK, batch.chosen[at] >> 16, <u16> batch.chosen[at]
        )
        size += above16(batch.bounds + slot * BLOCK, least - 1) & batch.lanes[slot] != 0
    batch.alive_size = size


# Stage 3


cdef int finish_from(Query* query, i64 essential, Batch* batch, int cut, Top* top) except -1 nogil:
    """Finish the documents whose bounds reach the cut."""
    cdef Candidates* candidates = &batch.candidates
    cdef i64 at, left, found = 0, size = 0
    cdef u32 slot, lanes, lane
    for at in range(batch.alive_size):
        slot = batch.alive[at]
        lanes = above16(batch.bounds + slot * BLOCK, cut - 1) & batch.lanes[slot]
        batch.lanes[slot] ^= lanes
        batch.chosen[found] = slot << 16 | lanes
        found += lanes != 0
    # Each pass takes one document from each slot: a loop over a slot's bits would mispredict.
    while found:
        left = 0
        for at in range(found):
            slot, lanes = batch.chosen[at] >> 16, batch.chosen[at] & 0xFFFF
            lane = lowest_bit(lanes)
            candidates.documents[size] = batch.blocks.numbers[slot] << BLOCK_BITS | lane
            candidates.scores[size] = batch.scores[slot * BLOCK + lane]
            candidates.bounds[size] = batch.bounds[slot * BLOCK + lane]
            size += candidates.documents[size] < query.span  # a forged level can reach past it
            lanes &= lanes - 1
            batch.chosen[left] = slot << 16 | lanes
            left += lanes != 0
            if size == STRIDE:
                size = finish(query, essential, batch, size, top)
        found = left
    finish(query, essential, batch, size, top)
    settle(top)
    return 0


cdef int finish(Query* query, i64 essential, Batch* batch, i64 size, Top* top) except -1 nogil:
    cdef Candidates* candidates = &batch.candidates
    cdef i64 at, holders
    cdef int least = needed_steps(query, top)
    for at in range(essential, query.size):
        if size:
            holders = add_true_weights(query, &query.terms[at], batch, size)
            if least > 1 and at + 1 < query.size:
                tighten(query, &query.terms[at], batch, holders)
                size = keep_reaching(candidates, size, least)
    for at in range(size):
        offer_match(query, top, candidates.scores[at], candidates.documents[at])
    return 0


cdef inline i64 keep_reaching(Candidates* candidates, i64 size, int least) noexcept nogil:
    cdef i64 at, kept = 0
    cdef int bound
    for at in range(size):
        bound = candidates.bounds[kept] = candidates.bounds[at]
        candidates.documents[kept] = candidates.documents[at]
        candidates.scores[kept] = candidates.scores[at]
        kept += bound >= least
    return kept


cdef i64 add_true_weights(Query* query, const Term* term, Batch* batch, i64 size) except -1 nogil:
    """Add a common term to the candidates that hold it, and return their number."""
    cdef Candidates* candidates = &batch.candidates
    cdef f32 weight = term.weight
    cdef i64 at
    size = find_documents(&term.list, candidates.documents, size, batch.holders, batch.positions)
    for at in range(size):
        batch.documents[at] = candidates.documents[batch.holders[at]]
    weigh(query.weigher, &term.list, batch.positions, batch.documents, size, batch.weights)
    for at in range(size):
        candidates.scores[batch.holders[at]] += weight * batch.weights[at]
    query.work.postings_weighed += size
    return size


cdef dispatched tighten(
    const Query* query, const Term* term, Batch* batch, i64 size
) noexcept nogil:
    """In the bounds of those holders, put the true weight in place of the block's level."""
    cdef const u8* levels = term.list.levels
    cdef f32 weight = term.weight, steps_per_unit = 1 / query.step
    cdef i64 at
    for at in range(size):
        batch.positions[at] = steps_of(weight * batch.weights[at], steps_per_unit)
    for at in range(size):
        batch.candidates.bounds[batch.holders[at]] += <int> batch.positions[at] - term.steps[
            level_of(levels, batch.documents[at] >> BLOCK_BITS)
        ]
