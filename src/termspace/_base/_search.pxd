"""Binary search."""

from termspace._base._intrinsics cimport any_u16, any_u32
from termspace._base._types cimport i64, u64

ctypedef fused sorted_number:
    any_u16
    any_u32
    u64


cdef inline i64 count_below(
    const sorted_number* values, i64 size, u64 target, i64 stride
) noexcept nogil:
    """How many of `size` ascending values, `stride` items apart, are under the target.

    It does not branch on the values, so several searches can be under way at once.
    """
    cdef i64 half, low = 0
    while size > 1:
        half = size >> 1
        low += half & -<i64> (values[(low + half - 1) * stride] < target)
        size -= half
    return low + (size > 0 and values[low * stride] < target)
