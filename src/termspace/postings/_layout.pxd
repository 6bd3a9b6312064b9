"""How one term's postings lie in a segment's bytes. docs/format.md has the same as tables.

Documents are taken in *blocks* of 16 and *windows* of 65,536. The more documents a term has, the
closer its list is to a plain bitmap:

    SHORT   under 64 postings  a document's low 16 bits; its window shares a byte with its count
    SPARSE                     the same 16 bits, and the position at which each window starts
    PACKED  1 document in 64   a 16-bit mask for each block that has postings
    DENSE   1 document in 16   a mask for every block

A posting's *position* is its place in the list, and so in the array of counts or weights.

For pruning, each block has a *level* from 0 to 15. Level 0 says that the term
is absent; any other names a rung of the list's *ladder*, which no posting of the block exceeds.
"""

from termspace._base._intrinsics cimport any_f32, any_u16, any_u32, any_u64
from termspace._base._types cimport f32, i64, u8, u32

cdef enum:
    BLOCK_BITS = 4
    BLOCK = 16
    WINDOW_BITS = 16
    WINDOW = 65536
    WINDOWS = 16  # the most that a segment has
    BLOCKS = 65536  # likewise, so that a block's number is 16 bits
    SHORT_BELOW = 64
    LEVELS = 16
    ESCAPE_BYTES = 12  # a u32 position, and the f64 count that did not fit there
    SLACK = 64  # bytes after the last list, so that loops may read whole vectors
    WIDE = 4  # in a list's first number, beside its kind: a count takes 8 bits, not 4

cdef enum Kind:
    SHORT
    SPARSE
    PACKED
    DENSE

cdef struct List:
    Kind kind
    u32 size  # postings, those of deleted documents included
    u32 span  # the segment's documents
    u32[WINDOWS + 1] windows  # the position at which each window starts
    any_u16* ladder  # the high halves of float32s
    # PACKED and DENSE have four bits for each block. SPARSE has a byte for each posting, whose
    # high four bits are the level if the posting is its block's first, and otherwise 0.
    u8* levels
    const void* saved_windows  # u16 for SPARSE, from the second; otherwise u32
    any_u16* lows
    u32 mask_count
    any_u16* masks
    any_u16* ranks  # the postings before each four masks, modulo 65,536
    any_u64* occupied  # for PACKED, a bit for each block that has a mask
    any_u16* masks_before  # each 64 blocks
    u8* counts  # each less 1
    u32 count_width  # bits from one count to the next
    u32 escaped  # the mask of a count, and the value which says that it is among the escapes
    any_f32* weights  # if there are any, they stand in place of the counts
    u8* escapes
    u32 escape_count


cdef inline i64 pieces_of(i64 size, int bits) noexcept nogil:
    """size / 2^bits, rounded up."""
    return (size + (<i64> 1 << bits) - 1) >> bits


cdef inline bint has_block_levels(const List* list) noexcept nogil:
    return list.kind >= PACKED


cdef inline i64 level_bytes(const List* list) noexcept nogil:
    if has_block_levels(list):
        return 16 * pieces_of(list.span, BLOCK_BITS + 5)
    return list.size if list.kind == SPARSE else 0


cdef inline i64 level_byte(u32 block) noexcept nogil:
    """Sixteen bytes hold 32 blocks' levels: the first 16 in their low halves, for vector code."""
    return (block >> 5 << 4) | (block & 15)


cdef inline u32 level_shift(u32 block) noexcept nogil:
    return (block & 16) >> 2


cdef inline u32 level_of(const u8* levels, u32 block) noexcept nogil:
    return levels[level_byte(block)] >> level_shift(block) & 15


cdef inline f32 rung(const List* list, int level) noexcept nogil:
    cdef u32 bits = <u32> list.ladder[level] << 16
    return (<any_f32*> &bits)[0]


cdef inline u8* take(size_t* end, i64 size) noexcept nogil:
    end[0] += size
    return <u8*> (end[0] - size)


cdef inline i64 lay_out(List* list, const u8* start, int form, bint weighted) noexcept nogil:
    """Point a list of known size and span at its arrays. Returns their bytes, up to the escapes.

    Unless it is SHORT, it starts with its `form`, in the place of the ladder's rung 0. A PACKED
    list's `mask_count`, which must be known too, follows the ladder.
    """
    cdef size_t end = <size_t> start
    cdef i64 size = list.size, windows = pieces_of(list.span, WINDOW_BITS)
    list.kind, list.count_width, list.escaped = <Kind> (form & 3), 8, 15
    list.ladder = <any_u16*> take(&end, 0 if list.kind == SHORT else 2 * LEVELS)
    take(&end, 2 * (list.kind == PACKED))
    if has_block_levels(list):
        list.levels = take(&end, level_bytes(list))
        list.saved_windows = take(&end, 4 * windows)
        if list.kind == PACKED:
            list.occupied = <any_u64*> take(&end, 8 * pieces_of(list.span, BLOCK_BITS + 6))
            list.masks_before = <any_u16*> take(&end, 2 * pieces_of(list.span, BLOCK_BITS + 6))
        else:
            list.mask_count = pieces_of(list.span, BLOCK_BITS)
        list.masks = <any_u16*> take(&end, 8 * pieces_of(list.mask_count, 2))
        list.ranks = <any_u16*> take(&end, 2 * pieces_of(list.mask_count, 2))
        list.count_width = 8 if form & WIDE else 4
        list.escaped = (1 << list.count_width) - 1
        list.counts = take(&end, 0 if weighted else pieces_of(size * list.count_width, 3))
    else:
        list.saved_windows = take(&end, 0 if list.kind == SHORT else 2 * (windows - 1))
        list.lows = <any_u16*> take(&end, 2 * size)
        list.counts = list.levels = take(&end, size)
    list.weights = <any_f32*> take(&end, 4 * size) if weighted else NULL
    list.escapes = <u8*> end
    return end - <size_t> start
