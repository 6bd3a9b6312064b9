"""Exact term-at-a-time scoring inside chosen blocks.

Each block gets a slot of 16 accumulators, and the rarer terms, the head, are added to them.
For the common terms, the tail, a bitmap and a level bound what each document can still gain.
The few documents that can reach the threshold survive, and have the tail's weights added.
"""

from libc.string cimport memset

from termspace._intrinsics cimport lowest_bit, prefetch
from termspace._types cimport u8
from termspace.scoring._compare cimport reach16
from termspace.scoring._query cimport Cursor, with_offset
from termspace.scoring._term cimport BLOCK, BLOCK_BITS, count_bits
from termspace.scoring._top cimport make_key, offer, score_of, select, settle

cdef u64[256] BITS_AS_BYTES, IN_EVERY_BYTE
for byte in list(range(256)):
    BITS_AS_BYTES[byte] = sum([(byte >> bit & 1) * 0xFF << 8 * bit for bit in list(range(8))])
    IN_EVERY_BYTE[byte] = byte * 0x0101010101010101


cdef void score_blocks(const Batch* batch, Slots* slots, Top* top) noexcept nogil:
    """Offer the blocks' documents. Each cursor's `next` must not be past the first block."""
    cdef const Query* query = batch.query
    cdef i64 slot, term
    memset(slots.sums, 0, batch.size * BLOCK * sizeof(f32))
    for slot in range(batch.size):
        slots.slot_of[batch.blocks[slot]] = slot + 1
        slots.unscored[slot] = (
            query.allowed[batch.first + batch.blocks[slot]] if query.allowed else 0xFFFF
        )
    for term in range(batch.plan.head):
        add_head_term(&query.terms[term], slots, batch.first + batch.blocks[batch.size - 1])
    for slot in range(batch.size):
        slots.slot_of[batch.blocks[slot]] = 0

    cdef const f32* uppers = slots.sums
    if batch.plan.head < query.size:
        bound_tail(batch, slots)
        uppers = slots.uppers
    cdef f32 cut
    if not top.is_full and batch.size > top.k:
        # There is no threshold yet. The likeliest documents will give a good one.
        cut = max(kth_peak(slots, uppers, batch.size, top.k), needed(batch.plan, top))
        finish(batch, slots, uppers, cut, top)
    finish(batch, slots, uppers, needed(batch.plan, top), top)


cdef void add_head_term(Cursor* cursor, Slots* slots, u32 last_block) noexcept nogil:
    cdef const u32* documents = cursor.postings.documents
    cdef const f32* weights = cursor.postings.weights
    cdef f32 weight = cursor.weight
    cdef i64 at = cursor.next, each, slot, found = STRIDE
    cdef u32 document
    while found == STRIDE:
        found = 0
        while documents[at] >> BLOCK_BITS <= last_block and found < STRIDE:
            slots.positions[found] = at
            found += slots.slot_of[<u16> (documents[at] >> BLOCK_BITS)] != 0
            at += 1
        for each in range(found):
            document = documents[slots.positions[each]]
            slot = slots.slot_of[<u16> (document >> BLOCK_BITS)] - 1
            slots.sums[slot * BLOCK + (document & (BLOCK - 1))] += (
                weight * weights[slots.positions[each]]
            )
    cursor.next = at


cdef struct Bitmap:
    const u8* levels
    const u8* bits
    u64 scale


cdef inline Bitmap bitmap_of(const Cursor* cursor, i64 first_block) noexcept nogil:
    return Bitmap(
        cursor.postings.levels + first_block,
        <const u8*> cursor.postings.bits + 2 * first_block,
        cursor.tail_scale,
    )


cdef inline u64 tail_steps(Bitmap term, u64 block) noexcept nogil:
    return (term.levels[block] * term.scale + 0xFFFF) >> 16


cdef inline void add_bounds(Bitmap term, u64 block, u64* low, u64* high) noexcept nogil:
    cdef u64 bound = IN_EVERY_BYTE[tail_steps(term, block)]
    low[0] += BITS_AS_BYTES[term.bits[2 * block]] & bound
    high[0] += BITS_AS_BYTES[term.bits[2 * block + 1]] & bound


cdef void bound_tail(const Batch* batch, Slots* slots) noexcept nogil:
    """Sum the tail's bounds eight documents to a word, scaled so that no byte overflows."""
    cdef i64 term = batch.plan.head, size = batch.size, slot, at
    cdef const u16* blocks = batch.blocks
    cdef u64* tails = slots.tails
    cdef Bitmap one, other
    cdef u64 low, high
    cdef bint has_other
    memset(tails, 0, size * BLOCK)
    while term < batch.query.size:
        has_other = term + 1 < batch.query.size
        one = bitmap_of(&batch.query.terms[term], batch.first)
        other = bitmap_of(&batch.query.terms[term + has_other], batch.first)
        for slot in range(size):
            low, high = tails[2 * slot], tails[2 * slot + 1]
            add_bounds(one, blocks[slot], &low, &high)
            if has_other:
                add_bounds(other, blocks[slot], &low, &high)
            tails[2 * slot], tails[2 * slot + 1] = low, high
        term += 2
    cdef const u8* steps = <const u8*> tails
    cdef f32 unit = batch.plan.tail_unit
    for at in range(size * BLOCK):
        slots.uppers[at] = slots.sums[at] + unit * steps[at]


cdef f32 kth_peak(Slots* slots, const f32* uppers, i64 size, i64 k) noexcept nogil:
    """The k-th highest of the slots' highest bounds."""
    cdef i64 slot, lane
    cdef f32[4] peaks
    cdef const f32* row
    for slot in range(size):
        row = uppers + slot * BLOCK
        for lane in range(4):
            peaks[lane] = max(max(row[lane], row[lane + 4]), max(row[lane + 8], row[lane + 12]))
        slots.keys[slot] = make_key(max(max(peaks[0], peaks[1]), max(peaks[2], peaks[3])), slot)
    return score_of(select(slots.keys, size, k - 1))


cdef void finish(
    const Batch* batch, Slots* slots, const f32* uppers, f32 cut, Top* top
) noexcept nogil:
    """Score and offer the documents, not yet scored, whose bounds reach the cut."""
    cdef i64 slot, at, lane, found = 0, survivors = 0
    cdef u32 bits
    for slot in range(batch.size):
        bits = reach16(uppers + slot * BLOCK, cut) & slots.unscored[slot]
        slots.unscored[slot] ^= bits
        slots.chosen[found] = slot << 16 | bits
        found += bits != 0
    for at in range(found):
        slot, bits = slots.chosen[at] >> 16, slots.chosen[at] & 0xFFFF
        while bits:
            lane = lowest_bit(bits)
            slots.survivors[survivors] = Survivor(
                (batch.first + batch.blocks[slot]) * BLOCK + lane,
                slots.sums[slot * BLOCK + lane],
                uppers[slot * BLOCK + lane],
            )
            survivors += 1
            bits &= bits - 1
        if survivors >= STRIDE or at + 1 == found:
            offer_survivors(batch, slots, survivors, top)
            survivors = 0
    settle(top)


cdef void offer_survivors(const Batch* batch, Slots* slots, i64 size, Top* top) noexcept nogil:
    cdef const Query* query = batch.query
    cdef f32 least = <f32> max(top.threshold - batch.plan.allowance, -3e38)
    cdef i64 term, at
    cdef Survivor each
    for term in range(batch.plan.head, query.size):
        size = probe(&query.terms[term], batch.plan.tail_unit, least, slots, size)
    for at in range(size):
        each = slots.survivors[at]
        offer(top, with_offset(query, each.score, each.document), each.document)


cdef i64 probe(const Cursor* cursor, f32 unit, f32 least, Slots* slots, i64 size) noexcept nogil:
    """Drop the survivors that have fallen behind, and give the rest this term's true weight.

    Each loop is free of branches, so that the weights' cache misses overlap.
    """
    cdef const u64* bits = cursor.postings.bits
    cdef const u32* ranks = cursor.postings.ranks
    cdef const f32* weights = cursor.postings.weights
    cdef Bitmap bitmap = bitmap_of(cursor, 0)
    cdef f32 contribution, weight = cursor.weight
    cdef i64 at, found = 0, kept = 0
    cdef Survivor each
    cdef Survivor* holder
    cdef u32 document
    for at in range(size):
        each = slots.survivors[at]
        slots.survivors[kept], slots.holders[found] = each, kept
        found += (each.upper >= least) & bits[each.document >> 6] >> (each.document & 63)
        kept += each.upper >= least
    for at in range(found):
        document = slots.survivors[slots.holders[at]].document
        slots.positions[at] = ranks[document >> 6] - 1 + count_bits(
            bits[document >> 6] << (63 - (document & 63))
        )
        prefetch(weights + slots.positions[at])
    for at in range(found):
        holder = &slots.survivors[slots.holders[at]]
        contribution = weight * weights[slots.positions[at]]
        holder.score += contribution
        holder.upper += contribution - unit * <int> tail_steps(bitmap, holder.document >> BLOCK_BITS)
    return kept
