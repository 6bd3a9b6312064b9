"""The three ways to read a list where it lies: in order, by document, and by block.

Each works on many postings at once and branches little on what it reads, so that the processor
can overlap their cache misses.
"""

from termspace._base._bits cimport SET_BITS, append_set_bits
from termspace._base._intrinsics cimport any_u16, any_u64, dispatched
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    DENSE,
    PACKED,
    WINDOW_BITS,
    has_block_levels,
    pieces_of,
)

cdef enum:
    WINDOW_BLOCKS = 4096
    STRIDE = 256
    NARROW_FROM = 128
    SEEK_COST = 16  # of finding a block in a sparse list, in postings read in order


# In order


cdef i64 read_window(const List* list, i64 window, u32* documents) noexcept nogil:
    """Write the documents of one window, whose positions start at `list.windows[window]`."""
    cdef i64 at, first = list.windows[window], size = list.windows[window + 1] - first
    cdef const any_u16* lows = list.lows
    if has_block_levels(list):
        read_masks(list[0], window, documents)
    else:
        for at in range(size):
            documents[at] = window << WINDOW_BITS | lows[first + at]
    return size


cdef void read_list(const List* list, u32* documents) noexcept nogil:
    """Write all its documents, and up to OVERRUN more."""
    cdef i64 window
    for window in range(pieces_of(list.span, WINDOW_BITS)):
        if list.windows[window] < list.windows[window + 1]:
            read_window(list, window, documents + list.windows[window])


cdef dispatched read_masks(List list, i64 window, u32* documents) noexcept nogil:
    cdef i64 at, first = window * WINDOW_BLOCKS, size = 0
    cdef i64 end = min(first + WINDOW_BLOCKS, pieces_of(list.span, BLOCK_BITS))
    cdef u16[WINDOW_BLOCKS + 8] blocks
    cdef const any_u16* masks
    if list.kind == DENSE:
        for at in range(first, end):
            documents = append_block(documents, at, list.masks[at])
        return
    for at in range(first >> 3, pieces_of(end, 3)):
        size += append_set_bits(blocks + size, 8 * at, (<const unsigned char*> list.occupied)[at])
    masks = list.masks + list.masks_before[first >> 6]
    for at in range(size):
        documents = append_block(documents, blocks[at], masks[at])


cdef inline u32* append_block(u32* documents, u32 block, u32 mask) noexcept nogil:
    cdef const u16* low = SET_BITS[mask & 255]
    cdef const u16* high = SET_BITS[mask >> 8]
    cdef i64 lane
    for lane in range(8):
        documents[lane] = (block << BLOCK_BITS) + low[lane]
    documents += count_bits(mask & 255)
    for lane in range(8):
        documents[lane] = (block << BLOCK_BITS) + 8 + high[lane]
    return documents + count_bits(mask >> 8)


# By document


cdef inline u32 masked_position(const List* list, u32 place, u32 document) noexcept nogil:
    """The postings before a document, whose block has the mask at `place`."""
    cdef u32 bit = (place & 3) << BLOCK_BITS | document & (BLOCK - 1)
    cdef u64 before = (<const any_u64*> list.masks)[place >> 2] & ((<u64> 1 << bit) - 1)
    cdef u32 first = list.windows[document >> WINDOW_BITS]
    return first + <u16> (list.ranks[place >> 2] + count_bits(before) - first)


cdef inline u64 up_to(const any_u64* words, u32 bit) noexcept nogil:
    """The word that has this bit, shifted to make it the highest."""
    return words[bit >> 6] << (~bit & 63)


cdef i64 find_documents(
    const List* list, const u32* documents, i64 size, u32* holders, u32* positions
) noexcept nogil:
    """For each of the documents that has a posting, write its index and that position."""
    find_documents_of_any_kind(list[0], documents, &size, holders, positions)
    return size


cdef dispatched find_documents_of_any_kind(
    List list, const u32* documents, i64* size, u32* holders, u32* positions
) noexcept nogil:
    cdef i64 at, found = 0
    cdef u32 document, position, first, end
    cdef const any_u64* masks = <const any_u64*> list.masks
    cdef u64 word
    if list.kind == DENSE:
        for at in range(size[0]):
            document = documents[at]
            word = up_to(masks, document)
            holders[found], positions[found] = at, list.ranks[document >> 6] + count_bits(word) - 1
            found += word >> 63
    elif list.kind == PACKED:
        # First the documents whose blocks have masks, each with its bit among all the masks.
        end = 0
        for at in range(size[0]):
            document = documents[at]
            word = up_to(list.occupied, document >> BLOCK_BITS)
            position = list.masks_before[document >> (BLOCK_BITS + 6)] + count_bits(word) - 1
            holders[end], positions[end] = at, position << BLOCK_BITS | document & (BLOCK - 1)
            end += word >> 63
        for at in range(end):
            position = positions[at]
            word = up_to(masks, position)
            holders[found] = holders[at]
            positions[found] = list.ranks[position >> 6] + count_bits(word) - 1
            found += word >> 63
    else:
        for at in range(size[0]):
            document = documents[at]
            first = list.windows[document >> WINDOW_BITS]
            end = list.windows[(document >> WINDOW_BITS) + 1]
            position = first + postings_before(&list, first, end, <u16> document)
            holders[found], positions[found] = at, position
            found += (position < end) & (list.lows[position] == <u16> document)
    for at in range(found if has_block_levels(&list) and list.size > 0xFFFF else 0):
        first = list.windows[documents[holders[at]] >> WINDOW_BITS]  # ranks have wrapped round
        positions[at] = first + <u16> (positions[at] - first)
    size[0] = found


# By block


cdef void open_blocks(Blocks* blocks) noexcept nogil:
    """Make them ready for `find_blocks`, once their `numbers` and `size` are set."""
    cdef i64 slot, window
    cdef u32 block
    for window in range(WINDOWS + 1):
        blocks.windows[window] = blocks.size
    for slot in reversed(range(blocks.size)):
        block = blocks.numbers[slot]
        blocks.bits[block >> 6] |= <u64> 1 << (block & 63)
        blocks.slots_before[block >> 6] = blocks.windows[block // WINDOW_BLOCKS] = slot
    for window in reversed(range(WINDOWS)):
        blocks.windows[window] = min(blocks.windows[window], blocks.windows[window + 1])


cdef void close_blocks(Blocks* blocks) noexcept nogil:
    cdef i64 slot
    for slot in range(blocks.size):
        blocks.bits[blocks.numbers[slot] >> 6] = 0


cdef i64 find_blocks(
    const List* list, const Blocks* blocks, u16* places, u32* positions
) noexcept nogil:
    """Write the postings in some blocks.

    A posting's place is 16 times its block's slot, plus its document's lane in the block.
    """
    cdef i64 found
    if has_block_levels(list):
        find_in_masks(list[0], blocks, places, positions, &found)
    else:
        find_in_lows(list, blocks, places, positions, &found)
    return found


cdef dispatched find_in_lows(
    const List* list, const Blocks* blocks, u16* places, u32* positions, i64* size
) noexcept nogil:
    cdef i64 window, first, last, start, end, found = 0
    for window in range(pieces_of(list.span, WINDOW_BITS)):
        first, last = blocks.windows[window], blocks.windows[window + 1]
        start, end = list.windows[window], list.windows[window + 1]
        if first == last or start == end:
            continue
        # A batch often covers only part of its first window and of its last.
        if (first == 0 or last == blocks.size) and end - start > NARROW_FROM:
            end = start + postings_before(
                list, start, end, <u16> (blocks.numbers[last - 1] << BLOCK_BITS) + BLOCK
            )
            start += postings_before(list, start, end, <u16> (blocks.numbers[first] << BLOCK_BITS))
        if end - start <= SEEK_COST * (last - first):
            found += read_through(
                list, window, start, end, blocks, places + found, positions + found
            )
            continue
        while first < last:
            found += seek(
                list, start, end, blocks.numbers, first, min(last, first + STRIDE),
                places + found, positions + found,
            )
            first += STRIDE
    size[0] = found


cdef inline i64 postings_before(const List* list, i64 start, i64 end, u32 low) noexcept nogil:
    return count_below(<const any_u16*> list.lows + start, end - start, low, 1)


cdef dispatched find_in_masks(
    List list, const Blocks* blocks, u16* places, u32* positions, i64* found
) noexcept nogil:
    cdef i64 slot, lane, size = 0
    cdef u32 block, place, mask, first
    for slot in range(blocks.size):
        block = place = blocks.numbers[slot]
        if list.kind == PACKED:
            place, mask = packed_place(&list, block), packed_mask(&list, block)
        else:
            mask = list.masks[block]
        first = masked_position(&list, place, block << BLOCK_BITS)
        for lane in range(BLOCK):
            positions[size + lane] = first + lane
        size += append_set_bits(places + size, slot * BLOCK, mask & 255)
        size += append_set_bits(places + size, slot * BLOCK + 8, mask >> 8)
    found[0] = size


cdef inline i64 read_through(
    const List* list, i64 window, i64 start, i64 end, const Blocks* blocks,
    u16* places, u32* positions,
) noexcept nogil:
    cdef const any_u16* lows = list.lows
    cdef const any_u64* bits = <const any_u64*> &blocks.bits[window * WINDOW_BLOCKS >> 6]
    cdef const u16* slots_before = &blocks.slots_before[window * WINDOW_BLOCKS >> 6]
    cdef i64 at, size = 0
    cdef u32 block, slot
    for at in range(start, end):
        block, positions[size] = lows[at] >> BLOCK_BITS, at
        size += bits[block >> 6] >> (block & 63) & 1
    for at in range(size):
        block = lows[positions[at]] >> BLOCK_BITS
        slot = slots_before[block >> 6] + count_bits(up_to(bits, block)) - 1
        places[at] = slot << BLOCK_BITS | lows[positions[at]] & (BLOCK - 1)
    return size


cdef inline i64 seek(
    const List* list, u32 start, u32 end, const u16* blocks, i64 first, i64 last,
    u16* places, u32* positions,
) noexcept nogil:
    """A binary search for each of the slots first..last - 1, all in step."""
    cdef const any_u16* lows = list.lows
    cdef u32[STRIDE] at
    cdef u16[STRIDE] targets, present
    cdef u32 half, position, left = end - start
    cdef i64 slot, each, count = last - first, held = 0, size = 0
    for slot in range(count):
        at[slot], targets[slot] = start, blocks[first + slot] << BLOCK_BITS
    while left > 1:
        half = left >> 1
        for slot in range(count):
            at[slot] += half & -<u32> (lows[at[slot] + half - 1] < targets[slot])
        left -= half
    for slot in range(count):
        present[held] = slot
        held += <u16> (lows[at[slot]] - targets[slot]) < BLOCK
    for each in range(held):
        slot = present[each]
        position = at[slot]
        while True:
            places[size] = (first + slot) << BLOCK_BITS | lows[position] & (BLOCK - 1)
            positions[size], size, position = position, size + 1, position + 1
            if (position == end) | (<u16> (lows[position] - targets[slot]) >= BLOCK):
                break
    return size
