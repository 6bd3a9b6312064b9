cimport cython

from termspace._base._types cimport f32, f64, i64, u8, u32, u64

cdef enum:
    BLOCK_BITS = 4
    BLOCK = 16  # documents that share one upper bound
    TOP_LEVEL = 255  # a level stands for weights up to level / 255 of the term's highest

cdef struct PostingList:
    i64 size
    u32* documents  # ascending, then a sentinel
    f32* weights
    f32 lowest
    f32 highest
    # A rare term has, for each posting, how far it raises its block's level...
    u8* rises
    # ...and a common one each block's level, a bit for each document, and the postings before
    # each 64 documents.
    u8* levels
    u64* bits
    u32* ranks


@cython.final
cdef class Arena:
    cdef readonly i64 bytes
    cdef object slab
    cdef u8* free
    cdef i64 room

    cdef u8* take(self, i64 size) except NULL


@cython.final
@cython.no_gc
cdef class Term:
    cdef readonly str name
    cdef readonly f64 df, cf
    cdef f64 lone_query_weight  # at a tf of 1, once it has been looked up
    cdef bytes utf8
    cdef const u8* text
    cdef i64 width
    cdef object slab
    cdef PostingList postings

    cdef allocate(self, Arena arena, i64 size, i64 span)


cdef inline f32 top_weight(const PostingList* postings) noexcept nogil:
    """What the top level stands for: never so small that dividing by it overflows."""
    return max(postings.highest, <f32> 1e-30)


cdef inline i64 first_from(const u32* documents, i64 low, i64 high, u32 document) noexcept nogil:
    """The first position in low..high - 1 that holds at least `document`, or else `high`."""
    cdef i64 size = high - low, half
    while size > 1:
        half = size >> 1
        low += half if documents[low + half - 1] < document else 0
        size -= half
    return low + (size > 0 and documents[low] < document)


cdef inline u32 count_bits(u64 bits) noexcept nogil:
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL
    return bits * 0x0101010101010101ULL >> 56
