"""Term-at-a-time scoring inside chosen blocks.

Each block gets a slot of 16 accumulators, and the rarer terms, the head, are added to them.
For the common terms, the tail, a bitmap and a level bound what each document can still gain.
The few documents that can reach the threshold survive.
"""

from libc.string cimport memset

from termspace._base._intrinsics cimport lowest_bit, prefetch
from termspace.scoring._compare cimport dispatched, reach16
from termspace.scoring._query cimport Cursor, needed_of_match, tail_steps
from termspace.scoring._survivors cimport STRIDE, Survivor, finish
from termspace.scoring._term cimport BLOCK, BLOCK_BITS, PostingList
from termspace.scoring._top cimport make_key, score_of, select, settle

cdef enum:
    SEEK_FROM = 24  # with this many postings for each block, searching beats streaming
    GROUP = 1024  # slots whose tails are bounded together, in the first-level cache


cdef void score_blocks(const Query* query, Slots* slots, Top* top) noexcept nogil:
    """Offer the documents of the slots' blocks, which no cursor's `next` may be past."""
    cdef i64 slot, term
    cdef Cursor* cursor
    memset(slots.sums, 0, slots.size * BLOCK * sizeof(f32))
    for slot in range(slots.size):
        slots.slot_of[slots.blocks[slot]] = slot + 1
        slots.unseen[slot] = (
            query.allowed[slots.first + slots.blocks[slot]] if query.allowed else 0xFFFF
        )
    for term in range(query.head):
        cursor = &query.terms[term]
        # Summing the bounds has brought a rare term's documents into the cache.
        if cursor.postings.rises and slots.size <= min(
            <i64> HITS, (cursor.last - cursor.first) // SEEK_FROM
        ):
            seek(cursor, slots)
        else:
            stream(cursor, slots)
    for slot in range(slots.size):
        slots.slot_of[slots.blocks[slot]] = 0

    cdef const f32* uppers = slots.sums
    if query.head < query.size:
        for slot in range((slots.size + GROUP - 1) // GROUP):
            bound_tail(query, slots, slot * GROUP, min(<i64> GROUP, slots.size - slot * GROUP))
        uppers = slots.uppers
    cdef f32 cut
    if not top.is_full and slots.size > top.k:
        # There is no threshold yet. The likeliest documents will give a good one.
        cut = max(kth_peak(slots, uppers, top.k), needed_of_match(query, top.threshold))
        collect(query, slots, uppers, cut, top)
    collect(query, slots, uppers, needed_of_match(query, top.threshold), top)


cdef void stream(Cursor* cursor, Slots* slots) noexcept nogil:
    cdef const u32* documents = cursor.postings.documents
    cdef const f32* weights = cursor.postings.weights
    cdef f32 weight = cursor.weight
    cdef i64 at = cursor.next, each, slot, found = HITS
    cdef u32 document, end = (slots.first + slots.blocks[slots.size - 1] + 1) * BLOCK
    while found == HITS:
        found = 0
        while documents[at] < end and found < HITS:
            slots.positions[found] = at
            found += slots.slot_of[<u16> (documents[at] >> BLOCK_BITS)] != 0
            at += 1
        for each in range(found):
            prefetch(weights + slots.positions[each])
        for each in range(found):
            document = documents[slots.positions[each]]
            slot = slots.slot_of[<u16> (document >> BLOCK_BITS)] - 1
            slots.sums[slot * BLOCK + (document & (BLOCK - 1))] += (
                weight * weights[slots.positions[each]]
            )
    cursor.next = at


cdef void seek(const Cursor* cursor, Slots* slots) noexcept nogil:
    """Search for all the blocks in step, without branches."""
    cdef const u32* documents = cursor.postings.documents
    cdef const f32* weights = cursor.postings.weights
    cdef u32[HITS] targets
    cdef u32* positions = slots.positions
    cdef i64 slot, at, found = 0, size = slots.size, left = cursor.last - cursor.next + 1
    cdef u32 position, half
    for slot in range(size):
        positions[slot], targets[slot] = cursor.next, (slots.first + slots.blocks[slot]) * BLOCK
    while left > 1:
        half = left >> 1
        for slot in range(size):
            positions[slot] += half & -<u32> (documents[positions[slot] + half - 1] < targets[slot])
        left -= half
    for slot in range(size):
        slots.chosen[found] = slot
        found += documents[positions[slot]] - targets[slot] < BLOCK
    for at in range(found):
        prefetch(weights + positions[slots.chosen[at]])
    for at in range(found):
        slot = slots.chosen[at]
        position = positions[slot]
        while documents[position] - targets[slot] < BLOCK:
            slots.sums[slot * BLOCK + documents[position] - targets[slot]] += (
                cursor.weight * weights[position]
            )
            position += 1


cdef dispatched bound_tail(const Query* query, Slots* slots, i64 start, i64 size) noexcept nogil:
    """Bound each document of some slots, in bytes scaled so that their sum cannot overflow.

    The steps are laid out lane by lane, so that one vector instruction serves many blocks.
    """
    cdef u8[8][2 * GROUP] steps
    cdef u16[GROUP] masks, bounds
    cdef const u16* blocks = slots.blocks + start
    cdef const u16* all_masks
    cdef const u8* levels
    cdef const PostingList* coming
    cdef const u16* coming_masks
    cdef const u8* coming_levels
    cdef const u8* half_masks = <const u8*> masks
    cdef const u8* half_bounds = <const u8*> bounds
    cdef i64 term, slot, half, lane, padded = (size + 15) & -16
    cdef u16 scale
    cdef u8 mask, bound
    for lane in range(8):
        memset(steps[lane], 0, 2 * padded)
    for slot in range(size, padded):
        masks[slot] = bounds[slot] = 0
    for term in range(query.head, query.size):
        all_masks = <const u16*> query.terms[term].postings.bits + slots.first
        levels = query.terms[term].postings.levels + slots.first
        scale = query.terms[term].tail_scale
        # The processor does not look far enough ahead to hide these cache misses by itself.
        coming = &query.terms[min(term + 1, query.size - 1)].postings
        coming_masks = <const u16*> coming.bits + slots.first
        coming_levels = coming.levels + slots.first
        for slot in range(size):
            prefetch(coming_masks + blocks[slot])
            prefetch(coming_levels + blocks[slot])
            masks[slot], bounds[slot] = all_masks[blocks[slot]], levels[blocks[slot]]
        for slot in range(padded):
            bounds[slot] = tail_steps(bounds[slot], scale) * 0x101
        for half in range(2 * padded):
            mask, bound = half_masks[half], half_bounds[half]
            for lane in range(8):
                steps[lane][half] += bound if mask & <u8> (1 << lane) else 0
    cdef u8[GROUP * BLOCK] by_document
    for half in range(2 * padded):
        for lane in range(8):
            by_document[8 * half + lane] = steps[lane][half]
    cdef const f32* sums = slots.sums + start * BLOCK
    cdef f32* uppers = slots.uppers + start * BLOCK
    cdef f32 step = query.tail_step
    for lane in range(size * BLOCK):
        uppers[lane] = sums[lane] + step * by_document[lane]


cdef f32 kth_peak(Slots* slots, const f32* uppers, i64 k) noexcept nogil:
    """The k-th highest of the slots' highest bounds."""
    cdef i64 slot, lane
    cdef f32[4] peaks
    cdef const f32* row
    for slot in range(slots.size):
        row = uppers + slot * BLOCK
        for lane in range(4):
            peaks[lane] = max(max(row[lane], row[lane + 4]), max(row[lane + 8], row[lane + 12]))
        slots.keys[slot] = make_key(max(max(peaks[0], peaks[1]), max(peaks[2], peaks[3])), slot)
    return score_of(select(slots.keys, slots.size, k - 1))


cdef void collect(
    const Query* query, Slots* slots, const f32* uppers, f32 cut, Top* top
) noexcept nogil:
    """Finish the documents, not yet seen, whose bounds reach the cut."""
    cdef i64 slot, at, lane, found = 0, size = 0, left
    cdef u32 bits
    for slot in range(slots.size):
        bits = reach16(uppers + slot * BLOCK, cut) & slots.unseen[slot]
        slots.unseen[slot] ^= bits
        slots.chosen[found] = slot << 16 | bits
        found += bits != 0
    # Each pass takes one document from each slot: a loop over a slot's bits would mispredict.
    while found:
        left = 0
        for at in range(found):
            slot, bits = slots.chosen[at] >> 16, slots.chosen[at] & 0xFFFF
            lane = lowest_bit(bits)
            slots.survivors.each[size] = Survivor(
                (slots.first + slots.blocks[slot]) * BLOCK + lane,
                slots.sums[slot * BLOCK + lane],
                uppers[slot * BLOCK + lane],
            )
            bits &= bits - 1
            slots.chosen[left] = slot << 16 | bits
            left += bits != 0
            size += 1
            if size == STRIDE:
                finish(query, &slots.survivors, size, top)
                size = 0
        found = left
    finish(query, &slots.survivors, size, top)
    settle(top)
