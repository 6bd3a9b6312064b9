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
from termspace.scoring._term cimport BLOCK, BLOCK_BITS, count_bits, first_from
from termspace.scoring._top cimport make_key, offer, score_of, select, settle

import os
cdef i64 SEEK_FROM = int(os.environ.get("SEEK_FROM", 8))

cdef u64[256] BITS_AS_BYTES = [
    sum([(byte >> bit & 1) << 8 * bit for bit in range(8)]) for byte in list(range(256))
]


cdef void score_blocks(
    const Query* query, const Plan* plan, Slots* slots, i64 first_block, const u16* blocks,
    i64 size, Top* top,
) noexcept nogil:
    """Offer the documents of ascending `blocks`, numbered from `first_block`."""
    cdef i64 slot, term
    memset(slots.sums, 0, size * BLOCK * sizeof(f32))
    for slot in range(size):
        slots.slot_of[blocks[slot]] = slot + 1
        slots.unscored[slot] = query.allowed[first_block + blocks[slot]] if query.allowed else 0xFFFF
    for term in range(plan.head):
        add_head_term(&query.terms[term], slots, first_block, blocks, size)
    for slot in range(size):
        slots.slot_of[blocks[slot]] = 0

    cdef const f32* uppers = slots.sums
    if plan.head < query.size:
        bound_tail(query, plan, slots, first_block, blocks, size)
        uppers = slots.uppers
    if not top.is_full and size > top.k:
        # There is no threshold yet. The likeliest documents will give a good one.
        finish(
            query, plan, slots, first_block, blocks, size, uppers,
            max(kth_peak(slots, uppers, size, top.k), needed(plan, top)), top,
        )
    finish(query, plan, slots, first_block, blocks, size, uppers, needed(plan, top), top)


cdef void add_head_term(
    const Cursor* cursor, Slots* slots, i64 first_block, const u16* blocks, i64 size
) noexcept nogil:
    cdef const u32* documents = cursor.postings.documents
    cdef i64 low = cursor.first, high = cursor.last
    low = first_from(documents, low, high, (first_block + blocks[0]) * BLOCK)
    high = first_from(documents, low, high, (first_block + blocks[size - 1] + 1) * BLOCK)
    if high - low > SEEK_FROM * size or (cursor.postings.levels and high - low > 2 * size):
        seek(cursor, slots, first_block, blocks, size, low, high)
        return
    while low < high:
        stream(cursor, slots, low, min(high, low + STRIDE))
        low += STRIDE


cdef inline void stream(const Cursor* cursor, Slots* slots, i64 low, i64 high) noexcept nogil:
    cdef const u32* documents = cursor.postings.documents
    cdef const f32* weights = cursor.postings.weights
    cdef f32 weight = cursor.weight
    cdef i64 at, slot, found = 0
    cdef u32 document
    for at in range(low, high):
        slots.positions[found] = at
        found += slots.slot_of[<u16> (documents[at] >> BLOCK_BITS)] != 0
    for at in range(found):
        document = documents[slots.positions[at]]
        slot = slots.slot_of[<u16> (document >> BLOCK_BITS)] - 1
        slots.sums[slot * BLOCK + (document & (BLOCK - 1))] += weight * weights[slots.positions[at]]


cdef inline void seek(
    const Cursor* cursor, Slots* slots, i64 first_block, const u16* blocks, i64 size,
    i64 low, i64 high,
) noexcept nogil:
    """Search for all the blocks in step, so that their cache misses overlap."""
    cdef const u32* documents = cursor.postings.documents
    cdef const f32* weights = cursor.postings.weights
    cdef const u8* levels = cursor.postings.levels
    cdef u32* positions = slots.positions
    cdef u32* targets = <u32*> slots.keys
    cdef f32 weight = cursor.weight
    cdef i64 at, slot, half, found = 0, wanted = 0, left = high - low
    cdef u32 position
    for slot in range(size):
        slots.chosen[wanted], positions[wanted] = slot, low
        targets[wanted] = (first_block + blocks[slot]) * BLOCK
        wanted += levels == NULL or levels[first_block + blocks[slot]] != 0
    while left > 1:
        half = left >> 1
        for at in range(wanted):
            positions[at] += half & -<i64> (documents[positions[at] + half - 1] < targets[at])
        left -= half
    for at in range(wanted):
        position = positions[at]
        prefetch(weights + position)
        slots.chosen[found], positions[found] = slots.chosen[at], position
        found += documents[position] - targets[at] < BLOCK
    cdef f32* sums
    cdef u32 block
    for at in range(found):
        sums, position = slots.sums + slots.chosen[at] * BLOCK, positions[at]
        block = documents[position] >> BLOCK_BITS
        while True:
            sums[documents[position] & (BLOCK - 1)] += weight * weights[position]
            position += 1
            if documents[position] >> BLOCK_BITS != block:
                break


cdef void bound_tail(
    const Query* query, const Plan* plan, Slots* slots, i64 first_block, const u16* blocks,
    i64 size,
) noexcept nogil:
    """Sum the tail's bounds eight documents to a word, scaled so that no byte overflows."""
    cdef i64 term, slot, at
    cdef const u8* levels
    cdef const u8* bits
    cdef u64 bound, scale, block
    cdef u64* tails = slots.tails
    memset(tails, 0, size * BLOCK)
    for term in range(plan.head, query.size):
        levels = query.terms[term].postings.levels + first_block
        bits = <const u8*> query.terms[term].postings.bits + 2 * first_block
        scale = query.terms[term].tail_scale
        for slot in range(size if scale else 0):
            block = blocks[slot]
            bound = (levels[block] * scale + 0xFFFF) >> 16
            tails[2 * slot] += BITS_AS_BYTES[bits[2 * block]] * bound
            tails[2 * slot + 1] += BITS_AS_BYTES[bits[2 * block + 1]] * bound
    cdef const u8* each = <const u8*> tails
    cdef f32 unit = plan.tail_unit
    for at in range(size * BLOCK):
        slots.uppers[at] = slots.sums[at] + unit * each[at]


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
    const Query* query, const Plan* plan, Slots* slots, i64 first_block, const u16* blocks,
    i64 size, const f32* uppers, f32 cut, Top* top,
) noexcept nogil:
    """Score and offer the documents, not yet scored, whose bounds reach the cut."""
    cdef i64 slot, at, lane, found = 0, survivors = 0
    cdef u32 bits
    for slot in range(size):
        bits = reach16(uppers + slot * BLOCK, cut) & slots.unscored[slot]
        slots.unscored[slot] ^= bits
        slots.chosen[found] = slot << 16 | bits
        found += bits != 0
    for at in range(found):
        slot, bits = slots.chosen[at] >> 16, slots.chosen[at] & 0xFFFF
        while bits:
            lane = lowest_bit(bits)
            slots.survivors[survivors] = (first_block + blocks[slot]) * BLOCK + lane
            slots.scores[survivors] = slots.sums[slot * BLOCK + lane]
            survivors += 1
            bits &= bits - 1
        if survivors >= STRIDE or at + 1 == found:
            offer_survivors(query, plan, slots, survivors, top)
            survivors = 0
    settle(top)


cdef void offer_survivors(
    const Query* query, const Plan* plan, Slots* slots, i64 size, Top* top
) noexcept nogil:
    cdef i64 term, at
    for term in range(plan.head, query.size):
        probe(&query.terms[term], slots, size)
    for at in range(size):
        offer(top, with_offset(query, slots.scores[at], slots.survivors[at]), slots.survivors[at])


cdef inline void probe(const Cursor* cursor, Slots* slots, i64 size) noexcept nogil:
    cdef const u64* bits = cursor.postings.bits
    cdef const u32* ranks = cursor.postings.ranks
    cdef const f32* weights = cursor.postings.weights
    cdef u32[STRIDE + 16] holders
    cdef f32 weight = cursor.weight
    cdef i64 at, found = 0
    cdef u32 document
    for at in range(size):
        document = slots.survivors[at]
        holders[found] = at
        found += bits[document >> 6] >> (document & 63) & 1
    for at in range(found):
        document = slots.survivors[holders[at]]
        slots.positions[at] = ranks[document >> 6] + count_bits(
            bits[document >> 6] << (63 - (document & 63))
        ) - 1
        prefetch(weights + slots.positions[at])
    for at in range(found):
        slots.scores[holders[at]] += weight * weights[slots.positions[at]]
