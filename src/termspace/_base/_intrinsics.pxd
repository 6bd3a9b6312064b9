from termspace._base._types cimport f32, f64, i16, u8, u16, u32, u64


cdef extern from "_base/_intrinsics.h" nogil:
    ctypedef u16 any_u16 "ts_u16"
    ctypedef u32 any_u32 "ts_u32"
    ctypedef u64 any_u64 "ts_u64"
    ctypedef f32 any_f32 "ts_f32"
    ctypedef f64 any_f64 "ts_f64"
    ctypedef void dispatched "TS_DISPATCHED"
    ctypedef void widest "TS_WIDEST"

    bint has_widest "ts_has_widest" () noexcept
    int lowest_bit "ts_lowest_bit" (u64 bits) noexcept
    void prefetch "ts_prefetch" (const void* address) noexcept
    u32 above16 "ts_above16" (const i16* values, i16 cut) noexcept
    void look_up16 "ts_look_up16" (u8* values, const u8* table, const u8* indexes) noexcept
    void add_looked_up16 "ts_add_looked_up16" (
        i16* values, const u8* table, const u8* nibbles, int shift
    ) noexcept
    void subtract_unless16 "ts_subtract_unless16" (i16* values, u32 bits, int by) noexcept


cdef inline u32 count_bits(u64 bits) noexcept nogil:
    """Compilers know this form, and make it one instruction where there is one."""
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL
    return bits * 0x0101010101010101ULL >> 56
