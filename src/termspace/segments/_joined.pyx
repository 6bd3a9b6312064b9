"""One value for each document, read across segments without copying them together."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.string cimport memcpy

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._intrinsics cimport any_u32, prefetch
from termspace._base._search cimport count_below
from termspace.storage._pieces cimport Pieces, damaged, require
from termspace._base._types cimport f64, i64, u8, u16, u32
from termspace._base._strings cimport Strings

cdef enum:
    AHEAD = 24

cdef object empty = np.empty

ctypedef fused value:
    f64
    i64

cdef struct Text:
    const u8* start
    i64 size

cdef struct Piece:
    u32 base
    u32 size
    int width
    const u8* items
    i64 first  # of a range, whose width is 0


@cython.final
cdef class Joined:
    """Segments' arrays end to end: Strings, int64s and ranges, or float64s and narrower integers.

    Strings that have yet to be checked come with the `Pieces` of their files.
    """

    cdef list arrays, files
    cdef Piece* pieces
    cdef i64 count, size
    cdef object dtype
    cdef bint is_integer

    def __init__(self, arrays, dtype, files=()):
        self.arrays, self.files = list(arrays), list(files)
        self.count, self.dtype = len(self.arrays), dtype
        self.is_integer = dtype is np.int64
        self.pieces = <Piece*> PyMem_Malloc((self.count + 1) * sizeof(Piece))
        if not self.pieces:
            raise MemoryError
        cdef Piece* piece
        cdef i64 number
        for number, array in enumerate(self.arrays):
            piece = &self.pieces[number]
            piece[0] = Piece(self.size, len(array), 0, NULL, 0)
            if isinstance(array, range):
                piece.first = array.start
            elif dtype is not object:
                piece.width = array.itemsize
                piece.items = <const u8*> items_of(array, piece.size, piece.width)
            self.size += piece.size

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

    def take_encoded(self, numbers):
        """As `take`, but strings stay in UTF-8, with no object for each."""
        if self.dtype is not object:
            return self.take(numbers)
        cdef i64 at, number, size = len(numbers)
        cdef const u32* documents = <const u32*> items_of(numbers, size, 4)
        offsets, places = np.zeros(size + 1, np.int64), empty(size, np.uintp)
        cdef i64[::1] ends = offsets
        cdef size_t[::1] starts = places
        cdef Text text
        for at in range(size):
            if documents[at] >= self.size:
                raise IndexError("no such document")
            number = self.piece_of(documents[at])
            text = checked_bytes(
                self.arrays[number], self.files[number], documents[at] - self.pieces[number].base
            )
            starts[at], ends[at + 1] = <size_t> text.start, ends[at] + text.size
        data = empty(ends[size], np.uint8)
        cdef u8* out = <u8*> memory_of(data)
        for at in range(size):
            memcpy(out + ends[at], <const u8*> starts[at], ends[at + 1] - ends[at])
        return Strings(data, offsets)

    cdef i64 piece_of(self, u32 document) noexcept nogil:
        cdef const any_u32* bases = <const any_u32*> self.pieces
        return count_below(bases, self.count, <i64> document + 1, sizeof(Piece) // sizeof(u32)) - 1

    cdef bint decode(self, const u32* documents, i64 size, object[::1] out) except -1:
        cdef i64 at, number
        for at in range(size):
            if documents[at] >= self.size:
                return False
            number = self.piece_of(documents[at])
            out[at] = checked_string(
                self.arrays[number], self.files[number], documents[at] - self.pieces[number].base
            )
        return True


cdef inline Text checked_bytes(Strings strings, Pieces file, i64 number) except *:
    require(file, &strings._offsets[number], 2 * sizeof(i64))
    cdef i64 start = strings._offsets[number], end = strings._offsets[number + 1]
    if not 0 <= start <= end <= strings._data.shape[0]:
        damaged(file, "an id is malformed")
    require(file, strings._bytes + start, end - start)
    return Text(strings._bytes + start, end - start)


cdef str checked_string(Strings strings, Pieces file, i64 number):
    checked_bytes(strings, file, number)
    try:
        return strings._decode(number)
    except UnicodeDecodeError:
        damaged(file, "an id is malformed")


cdef bint gather(Joined joined, const u32* documents, i64 size, value* out) noexcept nogil:
    cdef Piece piece = Piece(0, 0, 0, NULL, 0)
    cdef i64 at
    cdef u32 local
    for at in range(size):
        if at + AHEAD < size:
            local = min(documents[at + AHEAD] - piece.base, piece.size)
            prefetch(<void*> (<size_t> piece.items + <i64> local * piece.width))
        local = documents[at] - piece.base
        if local >= piece.size:
            if documents[at] >= joined.size:
                return False
            piece = joined.pieces[joined.piece_of(documents[at])]
            local = documents[at] - piece.base
        if not piece.width:
            out[at] = piece.first + local
        elif piece.width == 8:
            out[at] = (<const value*> piece.items)[local]
        elif piece.width == 2:
            out[at] = (<const u16*> piece.items)[local]
        elif piece.width == 1:
            out[at] = piece.items[local]
        else:
            out[at] = (<const u32*> piece.items)[local]
    return True
