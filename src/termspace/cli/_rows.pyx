"""Columns to lines of UTF-8, with no Python object for a cell."""

cimport cython
from libc.math cimport fabs, nearbyint
from libc.stdlib cimport free
from libc.string cimport memset

from termspace._base._strings cimport Strings
from termspace._base._types cimport f32, f64, i64, u8, u64
from termspace._base._growable cimport Buffer, append, reserve


cdef enum:
    LONGEST_NUMBER = 24

cdef enum Kind:
    TEXTS
    INTEGERS
    FLOATS


@cython.final
cdef class Cells:
    """Cells, as Strings or an array of int64 or finite float32, and what precedes each.

    With a `width` they are laid out for people: floats get four decimals, and must be under 1e14.
    """

    cdef bytes before
    cdef Kind kind
    cdef Strings texts
    cdef const i64[::1] integers
    cdef const f32[::1] floats
    cdef i64 size, width

    def __cinit__(self, str before not None, cells, i64 width=0):
        self.before, self.size, self.width = before.encode(), len(cells), width
        if isinstance(cells, Strings):
            self.kind, self.texts = TEXTS, cells
        elif cells.dtype.kind == "f":
            self.kind, self.floats = FLOATS, cells
        else:
            self.kind, self.integers = INTEGERS, cells


def longest_within(Strings texts not None, bytes first not None, bytes allowed not None):
    """The greatest length, if each starts with one of the bytes `first` and holds only `allowed`.

    Otherwise it is None.
    """
    cdef u8[256] may_start, may_hold
    cdef i64 number, at, start, end, longest = 0
    cdef bint are_within = True
    for at in range(256):
        may_start[at], may_hold[at] = at in first, at in allowed
    for number in range(len(texts)):
        start, end = texts._offsets[number], texts._offsets[number + 1]
        are_within &= start < end and may_start[texts._bytes[start]]
        longest = max(longest, end - start)
    for at in range(texts._data.shape[0]):
        are_within &= may_hold[texts._bytes[at]]
    return longest if are_within else None


cdef inline int append_spaces(Buffer* lines, i64 count) except -1:
    if count > 0:
        memset(reserve(lines, count), b" ", count)
        lines.size += count
    return 0


cdef inline int append_text(Buffer* lines, Strings texts, i64 row, i64 width) except -1:
    cdef i64 start = texts._offsets[row], size = texts._offsets[row + 1] - start
    append(lines, texts._bytes + start, size)
    return append_spaces(lines, width - size)


cdef int append_decimal(Buffer* lines, bint negative, u64 digits, int places, i64 width) except -1:
    """Write digits / 10**places, from the last digit back."""
    cdef char[LONGEST_NUMBER] room
    cdef int at = LONGEST_NUMBER
    while digits or places >= 0:
        at -= 1
        room[at] = ord("0") + digits % 10
        digits //= 10
        places -= 1
        if places == 0:
            at -= 1
            room[at] = b"."
    if negative:
        at -= 1
        room[at] = b"-"
    append_spaces(lines, width - (LONGEST_NUMBER - at))
    return append(lines, &room[at], LONGEST_NUMBER - at)


cdef int append_float(Buffer* lines, f64 value) except -1:
    """Nine significant digits, which tell any two float32s apart."""
    cdef f64 size = fabs(value), scale = 10
    cdef int places = 1
    cdef bytes unusual
    if not 1e-4 <= size < 1e8:
        unusual = f"{value:.9g}".encode() if size else b"0.0"
        return append(lines, <const char*> unusual, len(unusual))
    while size * scale < 1e8:
        scale *= 10
        places += 1
    cdef u64 digits = <u64> (size * scale + 0.5)
    while places > 1 and digits % 10 == 0:
        digits //= 10
        places -= 1
    return append_decimal(lines, value < 0, digits, places, 0)


cdef inline int append_cell(Buffer* lines, Cells column, i64 row) except -1:
    append(lines, <const char*> column.before, len(column.before))
    if column.kind == TEXTS:
        return append_text(lines, column.texts, row, column.width)
    cdef f64 real
    if column.kind == FLOATS:
        real = column.floats[row]
        if not column.width:
            return append_float(lines, real)
        # The product is exact, so this rounds as Python's formatting does.
        return append_decimal(lines, real < 0, <u64> nearbyint(fabs(real) * 1e4), 4, column.width)
    cdef i64 integer = column.integers[row]
    cdef u64 digits = 0 - <u64> integer if integer < 0 else integer
    return append_decimal(lines, integer < 0, digits, 0, column.width)


def join_rows(list columns not None, str ending not None):
    """Every row's cells in turn, and then the ending."""
    cdef Buffer lines = Buffer(NULL, 0, 0)
    cdef Cells column
    cdef i64 row
    cdef bytes end = ending.encode()
    if len({(<Cells?> each).size for each in columns}) != 1:
        raise ValueError("the columns differ in length")
    try:
        for row in range((<Cells> columns[0]).size):
            for column in columns:
                append_cell(&lines, column, row)
            append(&lines, <const char*> end, len(end))
        return (<char*> lines.data)[:lines.size] if lines.size else b""
    finally:
        free(lines.data)
