"""An upper bound on every document's score, in one *sweep* over all of a query's lists.

A block's bound adds up the best of 16 documents for each term. For a long query or a large k, that
leaves too many blocks to score. Here each term adds its block's level only to the documents that
hold it. Nothing is weighed, and typically two or three documents for each hit are left to score.

The sums have a row for each of a block's 16 lanes, and a column for each block of a *tile*. So a
common term's masks and levels lie along a row as they do in its list, and are added by vectors.
"""

from termspace._base._intrinsics cimport (
    any_u16,
    count_bits,
    dispatched,
    has_widest,
    look_up16,
    prefetch,
    widest,
)
from termspace._base._types cimport u32
from termspace.postings._layout cimport (
    BLOCK_BITS,
    DENSE,
    WINDOW_BITS,
    List,
    has_block_levels,
    pieces_of,
)
from termspace.scoring._block_bounds cimport SUPERBLOCK, add_block_levels, close_bounds
from termspace.scoring._query cimport Term

cdef enum:
    TILE_DOCUMENTS = BLOCK * TILE

# For 8 blocks' bits of `occupied`: where each byte of their masks is, among the packed ones.
cdef u8[256][16] UNPACKED
cdef int byte, bit
for byte in range(256):
    for bit in range(16):
        UNPACKED[byte][bit] = 2 * count_bits(byte & ((1 << (bit >> 1)) - 1)) + (bit & 1)


cdef void sweep_bounds(Sweep* sweep, Bounds* bounds, Query* query) noexcept nogil:
    """A block's value in `bounds` becomes the highest of its documents' bounds."""
    if has_widest():
        sweep_widest(sweep, bounds, query)
    else:
        sweep_dispatched(sweep, bounds, query)


cdef widest sweep_widest(Sweep* sweep, Bounds* bounds, Query* query) noexcept nogil:
    sweep_tiles(sweep, bounds, query)


cdef dispatched sweep_dispatched(Sweep* sweep, Bounds* bounds, Query* query) noexcept nogil:
    sweep_tiles(sweep, bounds, query)


cdef inline void sweep_tiles(Sweep* sweep, Bounds* bounds, Query* query) noexcept nogil:
    cdef i64 at, first, size, vectors, padded, tile, blocks = pieces_of(query.span, BLOCK_BITS)
    cdef Term* term
    for at in range(query.size):
        term = &query.terms[at]
        term.swept, term.tile_postings = 0, <i64> term.list.size * TILE_DOCUMENTS // query.span
    bounds.superblocks = pieces_of(blocks, 7)
    for tile in range(pieces_of(blocks, TILE_BITS)):
        first = tile * TILE
        size = min(blocks - first, <i64> TILE)
        vectors, padded = pieces_of(size, 5), pieces_of(size, 7) * SUPERBLOCK
        for at in range(query.swept_terms):
            term = &query.terms[at]
            if has_block_levels(&term.list):
                add_masked(sweep, term, first, vectors)
            else:
                add_postings(sweep.sums, term, first)
        if query.allowed:
            for at in range(size):
                sweep.masks[at] = query.allowed[first + at]
            keep_masked(sweep, vectors)
        keep_as_bytes(sweep, tile, padded)
        for at in range(query.swept_terms, query.size):
            term = &query.terms[at]
            add_block_levels(<i16*> sweep.steps, term.list.levels + first // 2, vectors, term.steps)
        for at in range(padded):
            bounds.remaining[first + at] = sweep.steps[at]
            bounds.values[first + at], sweep.steps[at] = sweep.highest[at] + sweep.steps[at], 0
        close_bounds(bounds, query, first, size)


cdef inline void add_masked(Sweep* sweep, const Term* term, i64 first, i64 vectors) noexcept nogil:
    """Add a common term to `vectors` times 32 blocks."""
    cdef i64 at, lane
    cdef u16 high, low, step, bit
    add_block_levels(<i16*> sweep.steps, term.list.levels + first // 2, vectors, term.steps)
    unpack_masks(&term.list, first, vectors, sweep.masks)
    for at in range(32 * vectors):
        high, low, step = sweep.masks[at], sweep.masks[at] << 8, sweep.steps[at]
        sweep.steps[at] = 0
        for lane in range(PAIRS):
            bit = 256 << lane  # above any step, so the lesser of the two is the step or 0
            sweep.sums[lane * TILE + at] += min(<u16> (low & bit), step)
            sweep.sums[(PAIRS + lane) * TILE + at] += min(<u16> (high & bit), step)


cdef inline void unpack_masks(const List* list, i64 first, i64 vectors, u16* out) noexcept nogil:
    """A mask for every block. One without postings may get any, since its level adds nothing."""
    cdef const any_u16* masks = list.masks + first
    cdef const u8* occupied
    cdef i64 at, each
    if list.kind == DENSE:
        for at in range(vectors):
            prefetch(masks + 32 * at + TILE)
            for each in range(32):
                out[32 * at + each] = masks[32 * at + each]
        return
    masks, occupied = list.masks + list.masks_before[first >> 6], <const u8*> list.occupied
    for at in range(first // 32, first // 32 + vectors):
        prefetch(masks + TILE // 2)
        for each in range(4):
            look_up16(<u8*> out, <const u8*> masks, UNPACKED[occupied[4 * at + each]])
            masks, out = masks + count_bits(occupied[4 * at + each]), out + 8


cdef inline void add_postings(u16* sums, Term* term, i64 first) noexcept nogil:
    """Add a sparse term to the tile that starts at block `first`."""
    cdef const any_u16* lows = term.list.lows
    cdef const u8* levels = term.list.levels
    cdef const u8* steps = &term.steps[0]
    cdef i64 at = term.swept, end = term.list.windows[(first >> (WINDOW_BITS - BLOCK_BITS)) + 1]
    cdef i64 line, ahead = term.tile_postings + 48
    cdef u32 low, level, step = 0, start = <u16> (first << BLOCK_BITS)
    for line in range(at + ahead, at + 2 * ahead, 64):  # about the next tile's postings
        prefetch(lows + line)
        prefetch(lows + line + 32)
        prefetch(levels + line)
    while at < end:
        low, level = lows[at] - start, levels[at] >> 4
        if low >= TILE_DOCUMENTS:
            break
        step = steps[level] | step & -<u32> (level == 0)  # only a block's first posting has one
        # Rotating the document's bits makes its lane the row.
        sums[low * (TILE_DOCUMENTS + 1) >> BLOCK_BITS & (TILE_DOCUMENTS - 1)] += step
        at += 1
    term.swept = at


cdef inline void keep_masked(Sweep* sweep, i64 vectors) noexcept nogil:
    cdef i64 at, lane
    for at in range(32 * vectors):
        for lane in range(BLOCK):
            sweep.sums[lane * TILE + at] &= -<u16> (sweep.masks[at] >> lane & 1)


cdef inline void keep_as_bytes(Sweep* sweep, i64 tile, i64 size) noexcept nogil:
    """Round the sums up to whole units, move them to `kept`, and find each block's `highest`.

    No bound passes HIGHEST_BOUND by this rounding: `plan` leaves 2 steps a term to spare, which is
    more than a unit once there are terms enough to come near it.
    """
    cdef i64 at, lane
    cdef u16 highest, low, high, most = 0, unit = 1
    for at in range(size):
        highest = 0
        for lane in range(BLOCK):
            highest = max(highest, sweep.sums[lane * TILE + at])
        sweep.highest[at], most = highest, max(most, highest)
    while most > 255 * unit and unit < 128:
        unit *= 2
    sweep.units[tile] = unit
    cdef u16 up = unit - 1, to_high_byte = 256 // unit  # a product that divides by the unit too
    for at in range(size):
        sweep.highest[at] = (sweep.highest[at] + up) & ~up
        for lane in range(PAIRS):
            low = <u16> (sweep.sums[lane * TILE + at] + up) * to_high_byte
            high = <u16> (sweep.sums[(PAIRS + lane) * TILE + at] + up) * to_high_byte
            sweep.sums[lane * TILE + at] = sweep.sums[(PAIRS + lane) * TILE + at] = 0
            sweep.kept[(tile * PAIRS + lane) * TILE + at] = low >> 8 | high & 0xFF00


cdef void read_bounds(const Sweep* sweep, const u16* blocks, i64 size, i16* out) noexcept nogil:
    """The bounds of the 16 documents of each of these blocks."""
    read_kept(sweep, blocks, size, out)


cdef dispatched read_kept(const Sweep* sweep, const u16* blocks, i64 size, i16* out) noexcept nogil:
    cdef const u16* kept
    cdef i64 slot, lane
    cdef u16 unit, pair
    for slot in range(size):  # alone, so that the cache misses overlap
        kept = &sweep.kept[(blocks[slot] >> TILE_BITS) * PAIRS * TILE + blocks[slot] % TILE]
        for lane in range(PAIRS):
            out[slot * BLOCK + lane] = kept[lane * TILE]
    for slot in range(size):
        unit = sweep.units[blocks[slot] >> TILE_BITS]
        for lane in range(PAIRS):
            pair = out[slot * BLOCK + lane]
            out[slot * BLOCK + lane] = <u16> (pair & 255) * unit
            out[slot * BLOCK + PAIRS + lane] = <u16> (pair >> 8) * unit
