"""Columns to lines of UTF-8, with no Python object for a number."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport fabs
from libc.stdlib cimport free

from termspace._base._types cimport f32, f64, i64, u64
from termspace._base._growable cimport Buffer, append


cdef enum:
    LONGEST_NUMBER = 24

cdef enum Kind:
    TEXTS
    INTEGERS
    FLOATS


@cython.final
cdef class Cells:
    """Cells, as a list of str or an array of int64 or finite float32, and what precedes each."""

    cdef bytes before
    cdef Kind kind
    cdef list texts
    cdef const i64[::1] integers
    cdef const f32[::1] floats
    cdef i64 size

    def __cinit__(self, str before not None, cells):
        self.before, self.size = before.encode(), len(cells)
        if isinstance(cells, list):
            self.kind, self.texts = TEXTS, list(cells)
        elif cells.dtype.kind == "f":
            self.kind, self.floats = FLOATS, cells
        else:
            self.kind, self.integers = INTEGERS, cells


cdef inline int append_text(Buffer* lines, str text) except -1:
    cdef Py_ssize_t size
    cdef const char* encoded = PyUnicode_AsUTF8AndSize(text, &size)
    return append(lines, encoded, size)


cdef int append_decimal(Buffer* lines, bint negative, u64 digits, int places) except -1:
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
    return append(lines, &room[at], LONGEST_NUMBER - at)


cdef int append_float(Buffer* lines, f64 value) except -1:
    """Nine significant digits, which tell any two float32s apart."""
    cdef f64 size = fabs(value), scale = 10
    cdef int places = 1
    if not 1e-4 <= size < 1e8:
        return append_text(lines, f"{value:.9g}" if size else "0.0")
    while size * scale < 1e8:
        scale *= 10
        places += 1
    cdef u64 digits = <u64> (size * scale + 0.5)
    while places > 1 and digits % 10 == 0:
        digits //= 10
        places -= 1
    return append_decimal(lines, value < 0, digits, places)


cdef inline int append_cell(Buffer* lines, Cells column, i64 row) except -1:
    append(lines, <const char*> column.before, len(column.before))
    if column.kind == TEXTS:
        return append_text(lines, column.texts[row])
    if column.kind == FLOATS:
        return append_float(lines, column.floats[row])
    cdef i64 integer = column.integers[row]
    return append_decimal(lines, integer < 0, 0 - <u64> integer if integer < 0 else integer, 0)


def join_rows(list columns not None, str ending not None):
    """Every row's cells in turn, and then the ending."""
    cdef Buffer lines = Buffer(NULL, 0, 0)
    cdef Cells column
    cdef i64 row
    if len({(<Cells?> each).size for each in columns}) != 1:
        raise ValueError("the columns differ in length")
    try:
        for row in range((<Cells> columns[0]).size):
            for column in columns:
                append_cell(&lines, column, row)
            append_text(&lines, ending)
        return (<char*> lines.data)[:lines.size] if lines.size else b""
    finally:
        free(lines.data)
