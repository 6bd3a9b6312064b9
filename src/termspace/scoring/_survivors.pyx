"""Adding the tail's true weights to the documents whose bounds reach the threshold."""

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport u8, u16, u64
from termspace.scoring._compare cimport dispatched
from termspace.scoring._query cimport Cursor, needed, tail_steps, with_offset
from termspace.scoring._term cimport BLOCK_BITS, count_bits
from termspace.scoring._top cimport offer


cdef void finish(const Query* query, Survivors* survivors, i64 size, Top* top) noexcept nogil:
    cdef f32 least = needed(query, top.threshold)
    cdef i64 term, at
    cdef Survivor each
    for term in range(query.head, query.size):
        size = keep_reaching(survivors.each, size, least)
        probe(&query.terms[term], query.tail_step, survivors, size)
    for at in range(size):
        each = survivors.each[at]
        offer(top, with_offset(query, each.score, each.document), each.document)


cdef inline i64 keep_reaching(Survivor* survivors, i64 size, f32 least) noexcept nogil:
    cdef i64 at, kept = 0
    cdef Survivor each
    for at in range(size):
        each = survivors[kept] = survivors[at]
        kept += each.upper >= least
    return kept


cdef dispatched probe(
    const Cursor* cursor, f32 step, Survivors* survivors, i64 size
) noexcept nogil:
    """Give the survivors that hold this term its true weight in place of its bound.

    No loop branches on what it reads, so that the cache misses overlap.
    """
    cdef const u64* bits = cursor.postings.bits
    cdef const u32* ranks = cursor.postings.ranks
    cdef const u8* levels = cursor.postings.levels
    cdef const f32* weights = cursor.postings.weights
    cdef f32 contribution, weight = cursor.weight
    cdef i64 at, found = 0
    cdef Survivor* holder
    cdef u32 document
    cdef u16 scale = cursor.tail_scale
    for at in range(size):
        document = survivors.each[at].document
        survivors.holders[found] = at
        found += bits[document >> 6] >> (document & 63) & 1
    for at in range(found):
        document = survivors.each[survivors.holders[at]].document
        survivors.positions[at] = ranks[document >> 6] - 1 + count_bits(
            bits[document >> 6] << (63 - (document & 63))
        )
        prefetch(weights + survivors.positions[at])
    for at in range(found):
        holder = &survivors.each[survivors.holders[at]]
        contribution = weight * weights[survivors.positions[at]]
        holder.score += contribution
        holder.upper += contribution - step * tail_steps(
            levels[holder.document >> BLOCK_BITS], scale
        )
