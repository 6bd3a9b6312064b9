"""One value for each document, read across segments without copying them together."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport f64, i64, u8, u16, u32
from termspace._base._strings cimport Strings

cdef enum:
    AHEAD = 24

cdef object empty = np.empty

ctypedef fused value:
    f64
    i64

cdef struct Piece:
    u32 base
    u32 size
    int width
    const u8* items


@cython.final
cdef class Joined:
    """Segments' arrays end to end: Strings, int64s, or float64s and narrower unsigned integers."""

    cdef list arrays
    cdef Piece* pieces
    cdef i64 count, size
    cdef object dtype
    cdef bint is_integer

    def __init__(self, arrays, dtype):
        self.arrays = [array for array in arrays if len(array)]
        self.count, self.dtype = len(self.arrays), dtype
        self.is_integer = dtype is np.int64
        self.pieces = <Piece*> PyMem_Malloc((self.count + 1) * sizeof(Piece))
        if not self.pieces:
            raise MemoryError
        cdef const u8[::1] items
        cdef i64 number
        for number, array in enumerate(self.arrays):
            self.pieces[number] = Piece(self.size, len(array), 0, NULL)
            if dtype is not object:
                items = array.view(np.uint8)
                self.pieces[number].width, self.pieces[number].items = array.itemsize, &items[0]
            self.size += len(array)

    def __dealloc__(self):
        PyMem_Free(self.pieces)

    def take(self, numbers):
        cdef i64 size = len(numbers)
        cdef const u32* documents = <const u32*> items_of(numbers, size, 4)
        taken = empty(size, self.dtype)
        cdef f64* floats
        cdef bint within
        if not size:
            return taken
        if self.dtype is object:
            within = self.decode(documents, size, taken)
        elif self.is_integer:
            within = gather(self, documents, size, <i64*> memory_of(taken))
        else:
            floats = <f64*> memory_of(taken)
            with nogil:
                within = gather(self, documents, size, floats)
        if not within:
            raise IndexError("no such document")
        return taken

    cdef i64 piece_of(self, u32 document) noexcept nogil:
        cdef i64 low = 0, size = self.count
        while size > 1:
            low += (size >> 1) * (self.pieces[low + (size >> 1)].base <= document)
            size -= size >> 1
        return low

    cdef bint decode(self, const u32* documents, i64 size, object[::1] out) except -1:
        cdef i64 at, number
        for at in range(size):
            if documents[at] >= self.size:
                return False
            number = self.piece_of(documents[at])
            out[at] = (<Strings?> self.arrays[number])._decode(
                documents[at] - self.pieces[number].base
            )
        return True


cdef bint gather(Joined joined, const u32* documents, i64 size, value* out) noexcept nogil:
    cdef Piece piece = Piece(0, 0, 0, NULL)
    cdef i64 at
    cdef u32 local
    for at in range(size):
        if at + AHEAD < size:
            local = min(documents[at + AHEAD] - piece.base, piece.size)
            prefetch(piece.items + <i64> local * piece.width)
        local = documents[at] - piece.base
        if local >= piece.size:
            if documents[at] >= joined.size:
                return False
            piece = joined.pieces[joined.piece_of(documents[at])]
            local = documents[at] - piece.base
        if piece.width == 8:
            out[at] = (<const value*> piece.items)[local]
        elif piece.width == 2:
            out[at] = (<const u16*> piece.items)[local]
        elif piece.width == 1:
            out[at] = piece.items[local]
        else:
            out[at] = (<const u32*> piece.items)[local]
    return True
