from termspace._base._types cimport i16, i64, u8, u16
from termspace.postings._layout cimport BLOCK, BLOCKS
from termspace.scoring._block_bounds cimport Bounds
from termspace.scoring._query cimport Query

cdef enum:
    TILE_BITS = 9
    TILE = 512  # blocks, whose documents' sums stay in the first-level cache
    PAIRS = 8  # of lanes in a block

cdef struct Sweep:
    # The tile at hand. `sums` and `steps` are all 0 between uses.
    u16[BLOCK * TILE] sums
    u16[TILE] masks
    u16[TILE] steps
    u16[TILE] highest  # of each block's sums
    # Every document's bound in a byte, tile after tile: row r has lanes r and r + 8.
    u16[PAIRS * BLOCKS] kept
    u8[BLOCKS >> TILE_BITS] units  # what 1 there stands for, in steps

cdef void sweep_bounds(Sweep* sweep, Bounds* bounds, Query* query) noexcept nogil
cdef void read_bounds(const Sweep* sweep, const u16* blocks, i64 size, i16* out) noexcept nogil
