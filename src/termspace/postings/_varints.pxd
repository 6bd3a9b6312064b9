"""Whole numbers in as few bytes as they need: seven bits each, the lowest first."""

from termspace._base._types cimport i64, u8, u64


cdef inline u8* put_varint(u8* out, u64 value) noexcept nogil:
    while value >= 0x80:
        out[0], out, value = <u8> value | 0x80, out + 1, value >> 7
    out[0] = value
    return out + 1


cdef inline i64 next_varint(const u8** at) noexcept nogil:
    """Reads at most 7 bytes, whatever they hold."""
    cdef u64 byte = at[0][0], value = byte & 0x7F
    cdef int shift = 7
    at[0] += 1
    while byte & 0x80 and shift < 49:
        byte, at[0] = at[0][0], at[0] + 1
        value |= (byte & 0x7F) << shift
        shift += 7
    return value
