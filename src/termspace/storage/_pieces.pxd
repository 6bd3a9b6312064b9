cimport cython

from termspace._base._intrinsics cimport any_u64
from termspace._base._types cimport i64, u8, u64

cdef enum:
    PIECE_BITS = 12


@cython.final
cdef class Pieces:
    cdef readonly object path
    cdef const u8[::1] file
    cdef const u8* start
    cdef i64 size
    cdef const any_u64* checksums
    cdef u8* verified
    cdef u64 seed

    cdef int verify_pieces(self, i64 first, i64 last) except -1 with gil


cdef inline int require(Pieces pieces, const void* address, i64 size) except -1 nogil:
    """Call this before using these bytes. Those that come from no file need no check."""
    if pieces is None or size <= 0:
        return 0
    cdef i64 piece, offset = <size_t> address - <size_t> pieces.start
    cdef i64 last = (min(offset + size, pieces.size) - 1) >> PIECE_BITS
    if 0 <= offset < pieces.size:
        for piece in range(offset >> PIECE_BITS, last + 1):
            if not pieces.verified[piece]:
                return pieces.verify_pieces(piece, last)
    return 0


cdef inline int damaged(Pieces pieces, const char* cause) except -1 with gil:
    from termspace.errors import CorruptIndexError

    where = "the index" if pieces is None else pieces.path
    raise CorruptIndexError(f"{where} is damaged: {cause.decode()}")
