"""Python strings, read in place: asking CPython for UTF-8 would cache a copy inside each."""

from cpython.unicode cimport PyUnicode_DecodeUTF8

from termspace._base._types cimport i64, u8, u32
from termspace._base._growable cimport Buffer, append, reserve


cdef extern from "Python.h":
    int PyUnicode_READY(object string) except -1
    void* PyUnicode_DATA(object string)
    int PyUnicode_KIND(object string)
    bint PyUnicode_IS_ASCII(object string)
    Py_ssize_t PyUnicode_GET_LENGTH(object string)
    u32 PyUnicode_READ(int kind, const void* data, Py_ssize_t index) nogil

cdef struct Text:
    const void* data
    i64 length
    int width  # bytes for each character
    bint is_ascii


cdef inline int view_text(object string, Text* text) except -1:
    """The view is valid for as long as `string`, which must be a str, is alive."""
    PyUnicode_READY(string)
    text.data = PyUnicode_DATA(string)
    text.length = PyUnicode_GET_LENGTH(string)
    text.width = PyUnicode_KIND(string)
    text.is_ascii = PyUnicode_IS_ASCII(string)
    return 0


cdef inline u32 character_at(const Text* text, i64 position) noexcept nogil:
    return PyUnicode_READ(text.width, text.data, position)


cdef inline i64 utf8_size(const Text* text) noexcept nogil:
    cdef i64 position, size = text.length
    cdef u32 code
    if not text.is_ascii:
        for position in range(text.length):
            code = character_at(text, position)
            size += <u32>(code >= 0x80) + <u32>(code >= 0x800) + <u32>(code >= 0x10000)
    return size


cdef inline int put_utf8(u8* out, u32 code) noexcept nogil:
    """Write one character and return its size. Surrogates pass, as with "surrogatepass"."""
    if code < 0x80:
        out[0] = code
        return 1
    if code < 0x800:
        out[0] = 0xC0 | code >> 6
        out[1] = 0x80 | code & 0x3F
        return 2
    if code < 0x10000:
        out[0] = 0xE0 | code >> 12
        out[1] = 0x80 | code >> 6 & 0x3F
        out[2] = 0x80 | code & 0x3F
        return 3
    out[0] = 0xF0 | code >> 18
    out[1] = 0x80 | code >> 12 & 0x3F
    out[2] = 0x80 | code >> 6 & 0x3F
    out[3] = 0x80 | code & 0x3F
    return 4


cdef inline int append_utf8(Buffer* buffer, object string) except -1:
    cdef Text text
    cdef i64 position
    view_text(string, &text)
    if text.is_ascii:
        return append(buffer, text.data, text.length)
    cdef u8* out = reserve(buffer, utf8_size(&text))
    for position in range(text.length):
        out += put_utf8(out, character_at(&text, position))
    buffer.size = out - buffer.data
    return 0


cdef inline str decode(const u8* data, i64 size):
    return PyUnicode_DecodeUTF8(<const char*>data, size, "surrogatepass")
