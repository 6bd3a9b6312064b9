"""Arrays' memory without a typed memoryview, which takes a microsecond to set up.

For the few calls on a lone query's path. The caller keeps the array alive, and knows its type.
"""

from cpython.buffer cimport PyBUF_SIMPLE, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer


cdef inline void* memory_of(array) except NULL:
    """The items of an array that the caller has just made."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* items = view.buf
    PyBuffer_Release(&view)
    return items


cdef inline const void* items_of(array, Py_ssize_t count, Py_ssize_t width) except NULL:
    """The items of a contiguous array, which must be `count` of `width` bytes."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef const void* items = view.buf
    cdef bint fits = view.itemsize == width and view.len == count * width
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError(f"{count} items of {width} bytes are needed")
    return items
