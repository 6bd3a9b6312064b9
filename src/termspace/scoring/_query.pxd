"""One query as the scoring loops see it."""

from termspace._types cimport f32, i64, u16, u32
from termspace.scoring._term cimport PostingList


cdef struct Cursor:
    PostingList postings
    f32 weight
    i64 first  # the postings in the window at hand
    i64 last
    i64 next
    u32 block_scale  # from a level to a block's bound, in 256ths
    u32 tail_scale  # from a level to a document's bound, in 65,536ths

cdef struct Query:
    Cursor* terms  # in the order of summing
    i64 size
    i64 span  # document numbers are below this
    const u16* allowed  # a bit for each document, or NULL
    const f32* offsets  # or NULL
    f32 offset_weight


cdef inline f32 with_offset(const Query* query, f32 total, u32 document) noexcept nogil:
    return total + query.offset_weight * query.offsets[document] if query.offsets else total
