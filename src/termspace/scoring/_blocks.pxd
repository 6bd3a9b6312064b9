from termspace._base._types cimport f32, i64, u8, u16, u32, u64
from termspace.scoring._bounds cimport BLOCKS
from termspace.scoring._query cimport Query
from termspace.scoring._survivors cimport Survivors
from termspace.scoring._top cimport Top

cdef enum:
    SLOTS = 32768  # the most blocks scored together; memory is touched only as it is used
    HITS = 1024  # postings found before their weights are fetched

cdef struct Slots:
    i64 first  # the window's first block, from which `blocks` count
    i64 size
    u16[SLOTS + 1] blocks  # ascending
    u16[BLOCKS] slot_of  # a block's slot plus 1; all 0 between calls
    f32[SLOTS * 16] sums
    f32[SLOTS * 16] uppers
    u16[SLOTS] unseen  # a bit for each document
    u32[SLOTS + 1] chosen
    u64[SLOTS] keys
    u32[HITS] positions
    Survivors survivors

cdef void score_blocks(const Query* query, Slots* slots, Top* top) noexcept nogil
