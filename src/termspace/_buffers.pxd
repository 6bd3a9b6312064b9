from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer


cdef inline void* memory_of(array) except NULL:
    """The items of an array that the caller has just made, and keeps alive.

    A typed memoryview takes about a microsecond to set up: too much for a lone query's results.
    """
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* items = view.buf
    PyBuffer_Release(&view)
    return items
