"""A prepared term: its live postings under one weighting, laid out for the kernel."""

import numpy as np

cimport cython
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.string cimport memcpy, memset

from termspace._base._buffers cimport items_of
from termspace._base._types cimport i32, u16
from termspace.scoring._compare cimport dispatched

cdef enum:
    COMMON_FROM = 128  # a term in 1 document of this many gets a bitmap
    RUN = 512
    LARGEST_SLAB = 16 << 20
    OVERHEAD = 320  # the object, its name, and its place in a dict


@cython.final
cdef class Arena:
    """Memory for terms, in slabs that grow large enough for NumPy to ask for huge pages.

    Searches jump about in many terms' arrays, so small pages would cost them a miss each time.
    """

    cdef u8* take(self, i64 size) except NULL:
        cdef u8[::1] slab
        size = (size + 7) & -8
        if size > self.room:
            slab = fresh = np.empty(max(size, min(self.bytes, LARGEST_SLAB)), np.uint8)
            self.slab, self.free, self.room = fresh, &slab[0], slab.shape[0]
            self.bytes += self.room
        self.free, self.room = self.free + size, self.room - size
        return self.free - size


@cython.final
@cython.no_gc
cdef class Term:
    cdef allocate(self, Arena arena, i64 size, i64 span):
        cdef PostingList* postings = &self.postings
        cdef i64 words = (span + 63) // 64 if size * COMMON_FROM >= span else 0
        cdef u8* memory = arena.take(
            12 * words + 8 * size + 4 + (span // BLOCK + 1 if words else size)
        )
        self.slab = arena.slab
        postings.size = size
        postings.documents = <u32*> memory + 3 * words
        postings.weights = <f32*> postings.documents + size + 1
        if words:
            postings.bits, postings.ranks = <u64*> memory, <u32*> memory + 2 * words
            postings.levels = <u8*> (postings.weights + size)
        else:
            postings.rises = <u8*> (postings.weights + size)


def prepare(
    list names, all_starts, all_documents, all_weights, all_df, all_cf, i64 span,
    Arena arena not None, dict into not None,
):
    """Put the terms into a dict, by name. Returns False if a weight is no finite float32."""
    cdef i64 count = len(names)
    cdef const i64* starts = <const i64*> items_of(all_starts, count + 1, 8)
    cdef const u32* documents = <const u32*> items_of(all_documents, starts[count], 4)
    cdef const f64* weights = <const f64*> items_of(all_weights, starts[count], 8)
    cdef const f64* df = <const f64*> items_of(all_df, count, 8)
    cdef const f64* cf = <const f64*> items_of(all_cf, count, 8)
    cdef list terms = []
    cdef Term term
    cdef i64 number
    for number, name in enumerate(names):
        term = Term.__new__(Term)
        term.name = str.__str__(name)
        term.utf8 = term.name.encode("utf-8", "surrogatepass")
        term.text = term.utf8
        term.width = len(term.utf8)
        term.df, term.cf = df[number], cf[number]
        arena.bytes += OVERHEAD + 2 * term.width
        terms.append(term)
        if starts[number + 1] > starts[number]:
            term.allocate(arena, starts[number + 1] - starts[number], span)
    cdef PyObject** each = PySequence_Fast_ITEMS(terms)
    cdef bint bad = False
    with nogil:
        for number in range(count):
            if starts[number + 1] > starts[number]:
                bad |= fill(
                    &(<Term> each[number]).postings, &documents[starts[number]],
                    &weights[starts[number]], span,
                )
    if not bad:
        for term in terms:
            into[term.name] = term
    return not bad


cdef bint fill(
    PostingList* postings, const u32* documents, const f64* weights, i64 span
) noexcept nogil:
    """Returns whether a weight is out of range."""
    cdef i64 at, size = postings.size
    cdef f32* narrowed = postings.weights
    for at in range(size):
        narrowed[at] = <f32> weights[at]
    # As integers, floats compare in loops that vectorise, and NaN and infinity sort outermost.
    cdef i32 rank, lowest = 0x7FFFFFFF, highest = -0x7FFFFFFF
    for at in range(size):
        memcpy(&rank, narrowed + at, 4)
        rank = as_ordered(rank)
        lowest, highest = min(lowest, rank), max(highest, rank)
    lowest, highest = as_ordered(lowest), as_ordered(highest)
    memcpy(&postings.lowest, &lowest, 4)
    memcpy(&postings.highest, &highest, 4)
    if not (fabs(postings.lowest) <= FLT_MAX and fabs(postings.highest) <= FLT_MAX):
        return True
    memcpy(postings.documents, documents, size * sizeof(u32))
    postings.documents[size] = 0xFFFFFFFFU
    fill_levels(postings[0], span)
    if postings.bits:
        fill_ranks(postings.bits, postings.ranks, (span + 63) // 64)
    return False


cdef inline i32 as_ordered(i32 bits) noexcept nogil:
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


cdef void fill_levels(PostingList postings, i64 span) noexcept nogil:
    cdef f32 scale = <f32> (TOP_LEVEL - 0.01) / top_weight(&postings)
    cdef i32[RUN] levels
    cdef i64 at, first = 0, size
    cdef u32 document, block, latest = 0, mask = 0
    cdef i32 rise, level = 0, same
    cdef u16* masks = <u16*> postings.bits
    if masks:
        memset(masks, 0, (span + 63) // 64 * sizeof(u64))
        memset(postings.levels, 0, span // BLOCK + 1)
    while first < postings.size:
        size = min(<i64> RUN, postings.size - first)
        fill_run(levels, postings.weights + first, size, scale)
        for at in range(size):
            document = postings.documents[first + at]
            block = document >> BLOCK_BITS
            # Masks in place of branches, which would go either way at random.
            same, latest = -<i32> (block == latest), block
            rise = levels[at] - (level & same)
            rise &= ~(rise >> 31)
            level = (level & same) + rise
            if masks:
                mask = mask & same | 1 << (document & (BLOCK - 1))
                postings.levels[block], masks[block] = level, mask
            else:
                postings.rises[first + at] = rise
        first += size


cdef inline void fill_run(i32* levels, const f32* weights, i64 size, f32 scale) noexcept nogil:
    cdef i64 at
    cdef i32 bits
    cdef f32 weight
    for at in range(size):
        memcpy(&bits, weights + at, 4)
        bits &= ~(bits >> 31)  # a negative weight counts as 0
        memcpy(&weight, &bits, 4)
        levels[at] = <i32> (weight * scale) + 1


cdef dispatched fill_ranks(const u64* bits, u32* ranks, i64 words) noexcept nogil:
    cdef i64 at
    cdef u32 rank = 0
    for at in range(words):
        ranks[at] = rank
        rank += count_bits(bits[at])
