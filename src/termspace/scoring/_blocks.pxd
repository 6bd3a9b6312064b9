from termspace._types cimport f32, f64, i64, u16, u32, u64
from termspace.scoring._bounds cimport BLOCKS
from termspace.scoring._query cimport Query
from termspace.scoring._top cimport Top

cdef enum:
    SLOTS = 32768  # the most blocks scored together; memory is touched only as it is used
    STRIDE = 1024  # postings, or survivors, dealt with together

cdef struct Survivor:
    u32 document
    f32 score  # so far
    f32 upper

cdef struct Slots:
    u16[BLOCKS] slot_of  # a block's slot plus 1; all 0 between calls
    f32[SLOTS * 16] sums
    f32[SLOTS * 16] uppers
    u64[SLOTS * 2] tails  # a byte for each document
    u16[SLOTS] unscored  # a bit for each document
    u32[SLOTS + 1] chosen
    u64[SLOTS] keys
    Survivor[STRIDE + 16] survivors
    u32[STRIDE + 16] holders
    u32[STRIDE + 16] positions

cdef struct Plan:
    i64 head  # these terms are added to every block; the rest, the tail, only to survivors
    f64 block_unit
    f32 tail_unit
    f64 allowance  # the most that rounding and an offset can add to a bound

cdef struct Batch:
    const Query* query
    const Plan* plan
    i64 first  # the window's first block, from which `blocks` count
    const u16* blocks  # ascending
    i64 size

cdef void score_blocks(const Batch* batch, Slots* slots, Top* top) noexcept nogil


cdef inline f32 needed(const Plan* plan, const Top* top) noexcept nogil:
    """What a bound must reach. It is positive, so only a match can reach it."""
    cdef f64 least = top.threshold - plan.allowance
    return <f32> min(least, 3e38) if least > 1e-37 else <f32> 1e-45
