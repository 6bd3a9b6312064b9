"""Bits to the numbers of those that are set, without a loop whose end is hard to predict."""

from libc.string cimport memcpy

from termspace._base._intrinsics cimport count_bits
from termspace._base._types cimport u16, u32, u64


cdef u16[256][8] SET_BITS  # of each byte


cdef inline u32 append_set_bits(u16* out, u16 first, u32 byte) noexcept nogil:
    """Write `first` plus the place of each set bit, then junk up to eight. Returns their number."""
    cdef u64[2] fours
    memcpy(fours, SET_BITS[byte], sizeof(fours))
    fours[0] += first * 0x0001000100010001ULL
    fours[1] += first * 0x0001000100010001ULL
    memcpy(out, fours, sizeof(fours))
    return count_bits(byte)
