"""Scoring chosen blocks a term at a time, with the reasoning of MaxScore (Turtle and Flood, 1995).

Each document of a block starts with the block's bound, which three stages tighten:

1. The *essential* terms, those with sparse lists, are added to the block's 16 accumulators.
2. Each common term's mask says which documents lack it, and their bounds lose its share. Most
   blocks are dropped after a few masks.
3. The *candidates* that are left get the common terms' true weights, one term after another.

So the common terms, which have most of the postings, are hardly read. After a sweep
(_document_bounds.pyx) the bounds are that tight already: stage 1 waits, and serves only the
candidates, and stage 2 has only the terms that the sweep left out.
"""

from libc.string cimport memcpy, memset

from termspace._base._intrinsics cimport (
    above16,
    dispatched,
    lowest_bit,
    prefetch,
    subtract_unless16,
)
from termspace._base._types cimport u8
from termspace.postings._cursor cimport (
    close_blocks,
    find_blocks,
    find_documents,
    open_blocks,
    packed_mask,
)
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    LEVELS,
    PACKED,
    List,
    has_block_levels,
    level_of,
)
from termspace.scoring._block_bounds cimport cut_of
from termspace.scoring._costs cimport first_candidates
from termspace.scoring._query cimport Term, needed_steps, offer_match
from termspace.scoring._top cimport settle
from termspace.scoring._weigher cimport find_divisors, weigh, weigh_holders

cdef enum:
    STRIDE = 1024  # candidates finished together, in the first-level cache


cdef int score_batch(Query* query, Batch* batch, Top* top) except -1 nogil:
    """After a sweep, the batch comes with its documents' `bounds`."""
    cdef i64 number, bounded = query.swept_terms or query.essential_terms
    cdef int cut, least = needed_steps(query, top)
    if not query.swept_terms:
        accumulate_essential(query, batch)
    bound_documents(query, batch, least)
    for number in range(bounded, query.size):
        subtract_absent(query.terms[number].list, query.terms[number].steps, batch, least)
    if not top.is_full:  # the likeliest documents will give a threshold for the others
        cut = cut_of(batch.bounds, batch.size * BLOCK, first_candidates(top.k))
        finish_from(query, batch, max(cut, least), top)
    finish_from(query, batch, needed_steps(query, top), top)
    query.work.blocks_scored += batch.size
    return 0


cdef inline int steps_of(f32 score, f32 steps_per_unit) noexcept nogil:
    """Rounded up, and at least 1, so that a match is never taken for none."""
    cdef f32 steps = score * steps_per_unit
    return <int> min(steps if steps > 0 else 0, <f32> 255) + 1


# Stage 1


cdef int accumulate_essential(Query* query, Batch* batch) except -1 nogil:
    cdef i64 number
    memset(batch.scores, 0, batch.size * BLOCK * sizeof(f32))
    memset(batch.bounds, 0, batch.size * BLOCK * sizeof(i16))
    memcpy(batch.blocks.numbers, batch.numbers, batch.size * sizeof(u16))
    batch.blocks.size = batch.size
    open_slots(query, &batch.blocks)
    for number in range(query.essential_terms):
        accumulate(query, &query.terms[number], batch)
    close_blocks(&batch.blocks)
    return 0


cdef void open_slots(const Query* query, Blocks* blocks) noexcept nogil:
    cdef i64 slot, width = query.weigher.x_width * BLOCK
    for slot in range(blocks.size):
        prefetch(<void*> (<size_t> query.weigher.x + blocks.numbers[slot] * width))
    open_blocks(blocks)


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
    cdef u32 lanes
    for slot in range(batch.size):
        batch.lanes[slot] = lanes = allowed[batch.numbers[slot]] if allowed else 0xFFFF
        subtract_unless16(batch.bounds + slot * BLOCK, ~lanes, -batch.remaining[slot])
        batch.alive[size] = slot
        size += above16(batch.bounds + slot * BLOCK, least - 1) & lanes != 0
    batch.alive_size = size


cdef dispatched subtract_absent(List list, const u8* steps, Batch* batch, int least) noexcept nogil:
    cdef i64 at, size = 0
    cdef u32 slot, block, mask
    for at in range(batch.alive_size):
        slot = batch.alive[at]
        block = batch.numbers[slot]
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


cdef int finish_from(Query* query, Batch* batch, int cut, Top* top) except -1 nogil:
    """Finish the documents whose bounds reach the cut."""
    cdef i64 at, found = 0
    cdef u32 slot, lanes
    for at in range(batch.alive_size):
        slot = batch.alive[at]
        lanes = above16(batch.bounds + slot * BLOCK, cut - 1) & batch.lanes[slot]
        batch.lanes[slot] ^= lanes
        batch.chosen[found] = slot << 16 | lanes
        found += lanes != 0
    if not found:
        return 0
    if query.swept_terms:
        return finish(query, batch, start_candidates(query, batch, found), top)
    found = list_candidates(query, batch, found)
    for at in range(found):
        batch.candidates.scores[at] = batch.scores[batch.places[at]]
    return finish(query, batch, found, top)


cdef inline i64 list_candidates(Query* query, Batch* batch, i64 slots) except -1 nogil:
    """Write the documents and places of the `chosen` slots' lanes. Returns their number."""
    cdef i64 at, left, size = 0
    cdef u32 slot, lanes, document
    # Each pass takes one document from each slot: a loop over a slot's bits would mispredict.
    while slots:
        left = 0
        for at in range(slots):
            slot, lanes = batch.chosen[at] >> 16, batch.chosen[at] & 0xFFFF
            document = batch.blocks.numbers[slot] << BLOCK_BITS | lowest_bit(lanes)
            batch.candidates.documents[size] = document
            batch.places[size] = slot << BLOCK_BITS | lowest_bit(lanes)
            size += document < query.span  # a forged level can reach past it
            lanes &= lanes - 1
            batch.chosen[left] = slot << 16 | lanes
            left += lanes != 0
        slots = left
    if query.swept_terms or query.essential_terms < query.size:
        find_divisors(query.weigher, batch.candidates.documents, size, batch.candidates.divisors)
    return size


cdef int finish(Query* query, Batch* batch, i64 size, Top* top) except -1 nogil:
    """Add the common terms to the candidates, and offer them."""
    cdef Candidates* candidates = &batch.candidates
    cdef const Term* term
    cdef i64 at, some, held, first = 0
    cdef int to_come, least
    while first < size:
        some, least, to_come = min(size - first, <i64> STRIDE), needed_steps(query, top), 0
        for at in range(query.essential_terms, query.size):
            to_come += query.terms[at].steps[LEVELS - 1]
        for at in range(query.essential_terms, query.size):
            term = &query.terms[at]
            if least - 2 > to_come:  # one step as `least` is rounded up, and one for float32
                some = keep_reaching(candidates, first, some, (least - 2 - to_come) * query.step)
            held = find_documents(
                &term.list, candidates.documents + first, some, batch.holders, batch.positions
            )
            add_to_holders(query, term, batch, first, held)
            to_come -= term.steps[LEVELS - 1]
        for at in range(first, first + some):
            offer_match(query, top, candidates.scores[at], candidates.documents[at])
        first += STRIDE
    settle(top)
    return 0


cdef inline i64 keep_reaching(Candidates* each, i64 first, i64 size, f32 least) noexcept nogil:
    """Drop the candidates whose scores so far are too low, if enough are to pay for that."""
    cdef i64 at, kept = first
    cdef int too_low = 0
    for at in range(first, first + size):
        too_low += each.scores[at] < least
    if 5 * too_low <= size:
        return size
    for at in range(first, first + size):
        each.documents[kept], each.divisors[kept] = each.documents[at], each.divisors[at]
        each.scores[kept], kept = each.scores[at], kept + (each.scores[at] >= least)
    return kept - first


cdef inline int add_to_holders(
    Query* query, const Term* term, Batch* batch, i64 first, i64 size
) except -1 nogil:
    """The holders count from candidate `first`."""
    cdef f32* scores = batch.candidates.scores + first
    cdef f32 weight = term.weight
    cdef i64 at
    weigh_holders(
        query.weigher, &term.list, batch.positions, batch.holders, size,
        batch.candidates.documents + first, batch.candidates.divisors + first, batch.weights,
    )
    for at in range(size):
        scores[batch.holders[at]] += weight * batch.weights[at]
    query.work.postings_weighed += size
    return 0


cdef i64 start_candidates(Query* query, Batch* batch, i64 slots) except -1 nogil:
    """After a sweep: list the candidates and give them the essential terms. Returns how many."""
    cdef Blocks* blocks = &batch.blocks
    cdef Candidates* candidates = &batch.candidates
    cdef i64 at, number, held
    cdef const Term* term
    cdef u32 candidate
    for at in range(slots):  # the other blocks need not be searched for
        blocks.numbers[at] = batch.numbers[batch.chosen[at] >> 16]
        batch.chosen[at] = at << 16 | batch.chosen[at] & 0xFFFF
    blocks.size = slots
    open_slots(query, blocks)
    cdef i64 size = list_candidates(query, batch, slots)
    memset(candidates.scores, 0, size * sizeof(f32))
    memset(candidates.at_place, 0, slots * BLOCK * sizeof(u16))
    for at in range(size):
        candidates.at_place[batch.places[at]] = at + 1
    for number in range(query.essential_terms):
        term, held = &query.terms[number], 0
        for at in range(find_blocks(&term.list, blocks, batch.places, batch.positions)):
            candidate = candidates.at_place[batch.places[at]]
            batch.holders[held], batch.positions[held] = candidate - 1, batch.positions[at]
            held += candidate != 0
        add_to_holders(query, term, batch, 0, held)
    close_blocks(blocks)
    return size
