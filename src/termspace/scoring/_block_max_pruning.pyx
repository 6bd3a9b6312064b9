"""Block-Max Pruning (Mallia, Suel and Tonellotto, SIGIR 2024), without its approximations.

Sum the terms' block maxima into a bound for every block of 16 documents. Score the blocks from
the highest bound down, and stop when no bound reaches the threshold: the k-th best score so far.
With k = 1:

    block           0    1    2    3
    "leaf" adds   4.0    0  2.5    0    at most
    "the" adds    0.5  0.4  0.5  0.3
    bound         4.5  0.4  3.0  0.3

If block 0 holds a document that scores 4.2, no other block is read. If its best is 2.8, block 2
is scored too, and blocks 1 and 3 never are. In practice blocks go in rounds, from a few dozen
up, which costs less than sorting them: a round takes those whose bounds reach its *cut*.

A block's maximum is saved in four bits, as a *level*: one of 16 weights, or *rungs*, that the term
has (postings/_layout.pxd). Bounds are rounded up to whole *steps*, so that they add as 16-bit
integers. Each query chooses the size of a step.

For long queries or a large k, the bounds are those of single documents (_document_bounds.pyx).

The contract: a document is passed over only if its bound is under `threshold - allowance`, where
the allowance covers float32's rounding and the most that a document earns apart from its terms.
Whatever is scored is summed in the order of _term_at_a_time.pyx, and so has the same bits.
"""

from libc.float cimport FLT_EPSILON

from termspace._base._types cimport f32, f64, i16, i64
from termspace.postings._cursor cimport SLOTS
from termspace.postings._layout cimport LEVELS, has_block_levels
from termspace.scoring._block_bounds cimport (
    HIGHEST_BOUND,
    blocks_between,
    cut_among,
    cut_for,
    sum_bounds,
)
from termspace.scoring._blocks cimport score_batch
from termspace.scoring._costs cimport BATCH_BLOCKS, ROUND_GROWTH, first_round, swept_common
from termspace.scoring._document_bounds cimport read_bounds, sweep_bounds
from termspace.scoring._query cimport Term, needed_steps

cdef enum:
    MOST_STEPS = 255  # that one term may add to a bound, so that they fit a byte
    MOST_TERMS = 4096  # with more, rounding each one up would take most of a bound's 32,767 steps


cdef bint can_prune(const Query* query) noexcept nogil:
    """A negative query weight times a negative document weight is a gain that no level bounds."""
    cdef i64 number
    for number in range(query.size):
        if query.terms[number].weight < 0 and query.terms[number].lowest < 0:
            return False
    return query.size <= MOST_TERMS


cdef int score_best(Query* query, Pruner* pruner, Top* top, bint sweep) except -1 nogil:
    """Score blocks in growing rounds. Those with bounds from `ceiling` up are done."""
    cdef i64 size, wanted = first_round(top.k)
    cdef int cut, ceiling = HIGHEST_BOUND + 1
    if plan(query) < needed_steps(query, top):
        return 0
    # The order of summing is fixed, so a common term that comes before a sparse one is essential.
    cdef i64 essential = query.size
    while essential and has_block_levels(&query.terms[essential - 1].list):
        essential -= 1
    query.essential_terms = essential
    query.swept_terms = essential + swept_common(query.size - essential, top.k) if sweep else 0
    if query.swept_terms:
        sweep_bounds(&pruner.sweep, &pruner.bounds, query)
        query.work.swept_segments += 1
    else:
        sum_bounds(&pruner.bounds, query)
    if not top.is_full:
        cut = max(cut_for(&pruner.bounds, wanted), needed_steps(query, top))
        size = blocks_between(&pruner.bounds, cut, ceiling, pruner.waiting)
        score_round(query, pruner, size, cut, top)
        wanted, ceiling = wanted * ROUND_GROWTH, cut
    if needed_steps(query, top) >= ceiling:
        return 0
    size = blocks_between(&pruner.bounds, needed_steps(query, top), ceiling, pruner.waiting)
    while size:
        cut = cut_among(&pruner.bounds, pruner.waiting, size, wanted) if size > 2 * wanted else 0
        size = score_round(query, pruner, size, cut, top)
        wanted *= ROUND_GROWTH
    return 0


cdef inline f32 most_added(const Term* term, int level) noexcept nogil:
    return max(term.weight, 0) * max(term.highest[level], 0)


cdef i64 plan(Query* query) noexcept nogil:
    """Choose the size of a step, and each term's steps. Returns the highest possible bound."""
    cdef f64 total = 0, largest = 1e-25  # so that a step is never 0
    cdef i64 number, highest_bound = 0
    cdef Term* term
    for number in range(query.size):
        term = &query.terms[number]
        total += most_added(term, LEVELS - 1)
        largest = max(largest, most_added(term, LEVELS - 1))
    # The weightiest term must fit a byte, and the sum 15 bits with 3 steps a term for rounding.
    query.step = max(largest / (MOST_STEPS - 1), total / (HIGHEST_BOUND - 3 * query.size))
    # A block's share of the highest boost scales its offsets too, which helps only positive ones.
    query.allowance = max(query.most_offset, 0) if query.boosts else query.most_offset
    query.allowance += rounding_allowance(query)
    cdef f32 steps, steps_per_unit = 1 / query.step
    cdef int level
    for number in range(query.size):
        term = &query.terms[number]
        for level in range(LEVELS):
            steps = most_added(term, level) * steps_per_unit
            term.steps[level] = <int> steps + 1 if steps < MOST_STEPS - 1 else MOST_STEPS
        term.steps[0] = 0
        highest_bound += term.steps[LEVELS - 1]
    return highest_bound


cdef inline f64 rounding_allowance(const Query* query) noexcept nogil:
    """How far rounding can lift a score above its bound.

    One float32 operation errs by at most u = FLT_EPSILON / 2 of its result, and no result here is
    further from 0 than M, the query's magnitude. With n terms:

    - the score's n sums err by n u M, its products by u M together, and its offset by 2 u M;
    - the bound rounds each rung's weight, two products and the step's reciprocal: 4 u M together;
    - comparing the two rounds the threshold, the step, a product and a sum: 4 u M more.

    That is (n + 11) u M, and we allow twice as much. M also takes in the step by which each term's
    bound is rounded up. For 5 terms and scores up to 20 the allowance is 0.00004.
    """
    return (query.size + 11) * FLT_EPSILON * (query.magnitude + query.size * query.step)


cdef i64 score_round(Query* query, Pruner* pruner, i64 size, int cut, Top* top) except -1 nogil:
    """Score the waiting blocks that reach the cut. Returns how many others still wait."""
    cdef i64 at = 0, left = 0, taken, room
    cdef int least, high, bound
    cdef u16 block
    cdef Batch* batch = &pruner.batch
    cdef const i16* sums = pruner.bounds.values
    if query.boosts or query.swept_terms:
        sums = pruner.bounds.remaining
    while at < size:
        least, taken = needed_steps(query, top), 0
        high = max(least, cut)
        # Larger batches cost less, but the threshold rises only between them.
        room = min(<i64> SLOTS, BATCH_BLOCKS + top.k * (1 if top.is_full else 4))
        while at < size and taken < room:
            block = pruner.waiting[at]
            bound = pruner.bounds.values[block]
            # Write it to both lists, and advance the one that it belongs in: that needs no branch.
            batch.numbers[taken] = pruner.waiting[left] = block
            batch.remaining[taken] = sums[block]
            taken += bound >= high
            left += (bound >= least) - (bound >= high)
            at += 1
        if taken:
            batch.size = taken
            if query.swept_terms:
                read_bounds(&pruner.sweep, batch.numbers, taken, batch.bounds)
            score_batch(query, batch, top)
    return left
