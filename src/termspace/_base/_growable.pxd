"""Growable memory that works without the GIL. A zeroed Buffer is empty; its owner frees it."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport realloc
from libc.string cimport memcpy

from termspace._base._types cimport i64, u8, u64


cdef enum:
    SLACK = 80  # bytes always allocated past the end, so that loops may work in whole blocks

cdef struct Buffer:
    u8* data
    i64 size  # in bytes, as is capacity
    i64 capacity


cdef inline int grow(Buffer* buffer, i64 capacity) except -1 nogil:
    cdef void* data = realloc(buffer.data, capacity)
    if data == NULL:
        raise MemoryError()
    buffer.data = <u8*>data
    buffer.capacity = capacity
    return 0


cdef inline u8* reserve(Buffer* buffer, i64 extra) except NULL nogil:
    """Make room for `extra` more bytes, and return where they go."""
    cdef i64 needed = buffer.size + extra + SLACK
    if needed > buffer.capacity:
        grow(buffer, max(needed, 2 * buffer.capacity))
    return buffer.data + buffer.size


cdef inline int append(Buffer* buffer, const void* source, i64 size) except -1 nogil:
    memcpy(reserve(buffer, size), source, size)
    buffer.size += size
    return 0


cdef inline void* address_of(object array) except? NULL:
    """Where a writable array's items are, for as long as it is alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* address = view.buf
    PyBuffer_Release(&view)
    return address


cdef inline u64 load(const u8* address) noexcept nogil:
    """Eight bytes from any alignment, the first in the lowest bits."""
    cdef u64 block = 0
    memcpy(&block, address, 8)
    return block
