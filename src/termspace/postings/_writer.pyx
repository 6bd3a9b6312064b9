"""Postings to the bytes of _layout.pxd."""

import numpy as np

from termspace._base._buffers cimport memory_of
from termspace._base._intrinsics cimport any_f64, any_u16, any_u32, any_u64, count_bits, dispatched
from termspace._base._search cimport count_below
from termspace._base._types cimport f32, f64, i64, u8, u32
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    DENSE,
    ESCAPE_BYTES,
    LEVELS,
    PACKED,
    SHORT,
    SHORT_BELOW,
    SPARSE,
    WIDE,
    WINDOW,
    WINDOW_BITS,
    WINDOWS,
    List,
    has_block_levels,
    lay_out,
    pieces_of,
)
from termspace.postings._levels cimport Leveller

# A term in one document of so many. Lower figures would save space, and higher ones time.
cdef enum:
    PACKED_FROM = 64
    DENSE_FROM = 16
    WIDE_FROM = 64  # with an escape for so many postings, counts take 8 bits

MAX_DOCUMENTS = WINDOWS * WINDOW


def encode_lists(
    const i64[::1] starts, const u32[::1] documents, const f64[::1] values,
    const f32[::1] heights, u32 span, bint weighted,
):
    """The lists end to end, and each one's bytes.

    Term t has the ascending documents[starts[t]:starts[t + 1]], at least one and all below
    `span`. The values are counts, or else weights. The levels bound the heights.
    """
    cdef i64 term, first, rest, total = 0, terms = starts.shape[0] - 1
    if span > MAX_DOCUMENTS:
        raise ValueError(f"a segment holds at most {MAX_DOCUMENTS:,} documents")
    all_sizes = np.empty(terms, np.int64)
    cdef i64[::1] sizes = all_sizes
    cdef u8[::1] forms = np.empty(terms, np.uint8)
    cdef u32[::1] masks = np.zeros(terms, np.uint32)
    cdef u8[::1] capped = np.empty(values.shape[0], np.uint8)
    cdef List list
    list.span = span
    with nogil:
        if terms and not weighted:
            cap_counts(&values[0], values.shape[0], &capped[0])
        for term in range(terms):
            list.size = starts[term + 1] - starts[term]
            forms[term] = choose_form(&list, &capped[starts[term]], weighted)
            if forms[term] & 3 == PACKED:
                masks[term] = list.mask_count = count_blocks(&documents[starts[term]], list.size)
            sizes[term] = lay_out(&list, NULL, forms[term], weighted)
            sizes[term] += ESCAPE_BYTES * list.escape_count
            total += sizes[term]
    data = np.zeros(total, np.uint8)
    cdef u8* out = <u8*> memory_of(data)
    cdef Leveller leveller = Leveller()
    with nogil:
        for term in range(terms):
            first, list.size = starts[term], starts[term + 1] - starts[term]
            list.mask_count = masks[term]
            rest = sizes[term] - lay_out(&list, out, forms[term], weighted)
            list.escape_count = rest // ESCAPE_BYTES
            write_values(list, &values[first], &capped[first])
            write_documents(list, &documents[first])
            if list.kind != SHORT:
                list.ladder[0] = forms[term]
                leveller.set_levels(&list, &documents[first], 0, &heights[first])
            out += sizes[term]
    return data, all_sizes


cdef dispatched cap_counts(const f64* counts, i64 size, u8* capped) noexcept nogil:
    """Each less 1, and at most 255."""
    cdef i64 at
    for at in range(size):
        capped[at] = <int> min(counts[at] - 1, 255.0)


cdef inline int choose_form(List* list, const u8* capped, bint weighted) noexcept nogil:
    """Also counts the escapes."""
    cdef i64 at, size = list.size
    cdef u32 over_four_bits = 0, over_eight_bits = 0
    cdef int kind = SPARSE
    if size < SHORT_BELOW:
        kind = SHORT
    elif size * PACKED_FROM >= list.span:
        kind = DENSE if size * DENSE_FROM >= list.span else PACKED
    for at in range(0 if weighted else size):
        over_four_bits += capped[at] >= 15
        over_eight_bits += capped[at] == 255
    cdef bint is_wide = kind >= PACKED and over_four_bits * WIDE_FROM > size
    list.escape_count = over_eight_bits if is_wide else over_four_bits
    return kind | WIDE * is_wide


cdef inline void write_values(List list, const f64* values, const u8* capped) noexcept nogil:
    cdef i64 at, first, some, size = list.size
    cdef u8 highest, most = list.escaped
    cdef u8* escape = list.escapes
    if list.weights:
        for at in range(size):
            list.weights[at] = <f32> values[at]
        return
    if list.count_width == 8:
        for at in range(size):
            list.counts[at] = min(capped[at], most)
    else:
        for at in range(size // 2):
            list.counts[at] = min(capped[2 * at], most) | min(capped[2 * at + 1], most) << 4
        if size % 2:
            list.counts[size // 2] = min(capped[size - 1], most)
    for first in range(pieces_of(size, 6) if list.escape_count else 0):
        some, highest = min(size - 64 * first, 64), 0
        for at in range(some):  # escapes are rare, and this loop is vectorised
            highest = max(highest, capped[64 * first + at])
        for at in range(64 * first, 64 * first + (some if highest >= most else 0)):
            if capped[at] >= most:
                (<any_u32*> escape)[0], (<any_f64*> (escape + 4))[0] = at, values[at]
                escape += ESCAPE_BYTES


cdef inline u32 count_blocks(const u32* documents, i64 size) noexcept nogil:
    cdef i64 at
    cdef u32 count = 1
    for at in range(1, size):
        count += documents[at] >> BLOCK_BITS != documents[at - 1] >> BLOCK_BITS
    return count


cdef inline void write_documents(List list, const u32* documents) noexcept nogil:
    cdef i64 at, size = list.size
    cdef u32 start
    for at in range(0 if has_block_levels(&list) else size):
        list.lows[at] = documents[at]
    if list.kind == SHORT:
        for at in range(size):
            list.counts[at] |= documents[at] >> WINDOW_BITS << 4
        return
    for at in range(1, pieces_of(list.span, WINDOW_BITS)):
        start = count_below(<const any_u32*> documents, size, at << WINDOW_BITS, 1)
        if list.kind == SPARSE:
            (<any_u16*> list.saved_windows)[at - 1] = start
        else:
            (<any_u32*> list.saved_windows)[at] = start
    if has_block_levels(&list):
        write_masks(list, documents)


cdef inline void write_masks(List list, const u32* documents) noexcept nogil:
    cdef i64 at, place = -1
    cdef u32 block, is_new, before = 0xFFFFFFFFU, mask = 0
    for at in range(list.size):
        block = documents[at] >> BLOCK_BITS
        is_new, before = block != before, block
        mask = mask & (is_new - 1) | <u32> 1 << (documents[at] & (BLOCK - 1))
        place = place + is_new if list.kind == PACKED else block
        list.masks[place] = mask
        if list.kind == PACKED:
            (<u8*> list.occupied)[block >> 3] |= 1 << (block & 7)
    write_ranks(<any_u64*> list.masks, pieces_of(list.mask_count, 2), list.ranks)
    if list.kind == PACKED:
        list.ladder[LEVELS] = list.mask_count
        write_ranks(list.occupied, pieces_of(list.span, BLOCK_BITS + 6), list.masks_before)


cdef dispatched write_ranks(const any_u64* words, i64 size, any_u16* ranks) noexcept nogil:
    cdef i64 at
    cdef u32 before = 0
    for at in range(size):
        ranks[at] = before
        before += count_bits(words[at])
