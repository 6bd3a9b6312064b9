"""One query in one segment, as the scoring loops see it."""

from libc.float cimport FLT_MAX, FLT_MIN

from termspace._base._types cimport f32, f64, i64, u8, u16, u32
from termspace.postings._layout cimport LEVELS, SHORT_BELOW, List
from termspace.postings._live cimport has_bit
from termspace.scoring._top cimport Top, offer
from termspace.scoring._weigher cimport Weigher


cdef struct Term:
    List list
    f32 weight  # in the query
    f32 lowest  # no document's weight is under this
    f32[LEVELS] highest  # or over this, at each level
    u8[LEVELS] steps  # the most that the term adds to a score at each level, in `Query.step`s
    # For _document_bounds.pyx.
    u32 swept  # postings passed so far
    u32 tile_postings  # on average
    # A short list has no levels of its own, so it is weighed whole and given some.
    f32[SHORT_BELOW] short_weights
    u8[SHORT_BELOW] short_levels

# What a search has done, for tests and for tuning.
cdef struct Work:
    i64 postings_weighed
    i64 blocks_scored
    i64 exhaustive_segments
    i64 swept_segments

cdef struct Query:
    Term* terms  # in the order of summing: the rarest first
    i64 size
    Weigher* weigher
    u32 base  # the number of the segment's first document
    u32 span  # the segment's documents, deleted ones included
    const u16* allowed  # a bit for each document, or NULL
    bint is_filtered  # by more than deletions
    const f32* offsets  # what each document earns apart from its terms, as in Dirichlet; or NULL
    f32 offset_weight
    f64 most_offset  # of the products of those two
    f64 magnitude  # no sum on the way to a score is further from 0
    const f32* boosts  # what each document's score is multiplied by, or NULL
    const f32* block_boosts  # each block's highest, as a share of `most_boost`, rounded up
    f64 most_boost
    Work work
    # Set by _block_max_pruning.pyx.
    f64 step
    f64 allowance
    i64 essential_terms  # up to the last with a sparse list
    i64 swept_terms  # the first so many are bounded for each document; 0 without a sweep


cdef inline int check_magnitude(f64 magnitude) except -1 nogil:
    if not magnitude < FLT_MAX / 4:
        with gil:
            raise ValueError("the weights are so large that a score could overflow float32")
    return 0


cdef inline bint is_allowed(const Query* query, u32 document) noexcept nogil:
    return not query.allowed or has_bit(query.allowed, document)


cdef inline f32 with_offset(const Query* query, f32 total, u32 document) noexcept nogil:
    total = total + query.offset_weight * query.offsets[document] if query.offsets else total
    return total * query.boosts[document] + <f32> 0 if query.boosts else total  # never -0.0


cdef inline void offer_match(const Query* query, Top* top, f32 total, u32 document) noexcept nogil:
    offer(top, with_offset(query, total, document), query.base + document)


cdef inline int needed_steps(const Query* query, const Top* top) noexcept nogil:
    """What a bound must reach for a document to have a chance. Any match has at least 1."""
    cdef f64 threshold = top.threshold
    if query.boosts:  # a product under FLT_MIN is rounded coarsely
        threshold = (threshold - FLT_MIN) / query.most_boost
    cdef f64 steps = min((threshold - query.allowance) / query.step, 32767.0)
    return <int> steps + 1 if steps > 0 else 1
