from libc.stdint cimport int16_t

from termspace._base._types cimport f32, u32, u64


cdef extern from "scoring/_compare.h" nogil:
    ctypedef void dispatched "TS_DISPATCHED"
    u64 above16 "ts_above16" (const int16_t* values, int16_t cut) noexcept
    u32 reach16 "ts_reach16" (const f32* values, f32 cut) noexcept
