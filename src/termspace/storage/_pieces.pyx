"""A file's checksums, one for each 4 KiB. A piece is verified just before its first use."""

import numpy as np
from xxhash import xxh3_64_intdigest

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.string cimport memset

from termspace._base._buffers cimport items_of
from termspace._base._intrinsics cimport prefetch

PIECE_BYTES = 1 << PIECE_BITS


cdef u64 checksum(const u8* data, i64 size, i64 piece, u64 seed) except? 0:
    """The seed ties a piece to its place in its own file."""
    cdef i64 start = piece << PIECE_BITS
    size = min(size - start, 1 << PIECE_BITS)
    view = PyMemoryView_FromMemory(<char*> data + start, size, PyBUF_READ)
    return xxh3_64_intdigest(view, seed + piece)


cdef inline void prefetch_piece(const u8* data, i64 piece) noexcept:
    """Ask for a whole piece: the processor's own prefetching stops at the end of each page."""
    cdef i64 line
    for line in range(1 << (PIECE_BITS - 6)):
        prefetch(<void*> (<size_t> data + (piece << PIECE_BITS) + 64 * line))


def checksums_of(const u8[::1] data, u64 seed, i64 first):
    """Those of some whole pieces, from number `first` on, or of the last."""
    cdef i64 piece, size = data.shape[0], count = (size + PIECE_BYTES - 1) >> PIECE_BITS
    checksums = [checksum(&data[0], size, piece, seed + first) for piece in range(count)]
    return np.array(checksums, np.uint64)


@cython.final
cdef class Pieces:
    def __init__(self, path, const u8[::1] file, i64 size, u64 seed):
        """The checksums follow the first `size` bytes of the file."""
        if not 0 < size <= file.shape[0] - 8 * ((size + PIECE_BYTES - 1) >> PIECE_BITS):
            raise ValueError("it is cut short")
        self.path, self.file, self.start, self.size, self.seed = path, file, &file[0], size, seed
        self.checksums = <const any_u64*> &file[size]
        self.verified = <u8*> PyMem_RawCalloc((size >> PIECE_BITS) + 1, 1)
        if not self.verified:
            raise MemoryError

    def __dealloc__(self):
        PyMem_RawFree(self.verified)

    cdef int verify_pieces(self, i64 first, i64 last) except -1 with gil:
        cdef i64 piece
        prefetch_piece(self.start, first)
        for piece in range(first, last + 1):
            if piece < last and not self.verified[piece + 1]:
                prefetch_piece(self.start, piece + 1)
            if not self.verified[piece]:
                if checksum(self.start, self.size, piece, self.seed) != self.checksums[piece]:
                    damaged(self, "its checksum does not match")
                self.verified[piece] = True
        return 0

    def verify(self, array):
        """Raise CorruptIndexError if this view of the file is damaged."""
        if len(array):
            require(self, items_of(array, len(array), array.itemsize), array.nbytes)

    def verify_all(self):
        """Pieces that were sound earlier too: a mapped file can change."""
        memset(self.verified, 0, (self.size >> PIECE_BITS) + 1)
        require(self, self.start, self.size)
