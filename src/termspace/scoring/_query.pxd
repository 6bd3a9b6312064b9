"""One query as the scoring loops see it."""

from libc.float cimport FLT_MIN

from termspace._base._types cimport f32, f64, i64, u16, u32
from termspace.scoring._term cimport PostingList


cdef struct Cursor:
    PostingList postings
    f32 weight
    i64 first  # the postings in the window at hand
    i64 last
    i64 next
    u16 block_scale  # from a level to steps of a block's bound, in 256ths
    u16 tail_scale  # from a level to steps of a document's bound, in 65,536ths

cdef struct Query:
    Cursor* terms  # in the order of summing
    i64 size
    i64 span  # document numbers are below this
    const u16* allowed  # a bit for each document, or NULL
    const f32* offsets  # or NULL
    f32 offset_weight
    # The rest is set for pruning.
    bint may_give_up  # when pruning turns out not to pay
    i64 head  # these terms are added in every block scored; the others, the tail, to survivors
    f64 block_step
    f32 tail_step
    f64 allowance  # the most that rounding and an offset can add to a bound


cdef inline f32 with_offset(const Query* query, f32 total, u32 document) noexcept nogil:
    return total + query.offset_weight * query.offsets[document] if query.offsets else total


cdef inline f32 needed(const Query* query, f32 threshold) noexcept nogil:
    """What a bound must reach for its document to have a chance."""
    return <f32> max(min(threshold - query.allowance, 3e38), -3e38)


cdef inline f32 needed_of_match(const Query* query, f32 threshold) noexcept nogil:
    """The same, but positive, so that a document without any of the terms cannot reach it."""
    return max(needed(query, threshold), FLT_MIN)


cdef inline u16 tail_steps(u16 level, u16 scale) noexcept nogil:
    """level * scale / 65,536, rounded up, in arithmetic that fits 16-bit lanes."""
    cdef u16 rest = <u16> (level * (scale & 255) + 255) >> 8
    return <u16> (level * (scale >> 8) + rest + 255) >> 8
