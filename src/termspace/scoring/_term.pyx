"""A prepared term: its live postings under one weighting, laid out for the kernel."""

import numpy as np

cimport cython
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.string cimport memcpy, memset

import os
cdef i64 LEVELS_FROM = int(os.environ.get("LEVELS_FROM", 128))
cdef i64 BITS_FROM = int(os.environ.get("BITS_FROM", 128))
cdef enum:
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
        cdef i64 words = (span + 63) // 64 if size * BITS_FROM >= span else 0
        cdef bint has_levels = size * LEVELS_FROM >= span
        cdef i64 needed = 12 * words + 8 * size + 4 + (span // BLOCK + 1 if has_levels else size)
        cdef u8* memory = arena.take(needed)
        self.slab = arena.slab
        postings.size = size
        postings.documents = <u32*> memory + 3 * words
        postings.weights = <f32*> postings.documents + size + 1
        if has_levels:
            postings.levels = <u8*> (postings.weights + size)
        else:
            postings.rises = <u8*> (postings.weights + size)
        if words:
            postings.bits, postings.ranks = <u64*> memory, <u32*> memory + 2 * words


def prepare(
    list names, const i64[::1] starts, const u32[::1] documents, const f64[::1] weights,
    const f64[::1] df, const f64[::1] cf, i64 span, Arena arena not None,
):
    """The terms by name, or None if a weight is no finite float32."""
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
    cdef i64 count = len(terms)
    cdef bint bad = False
    with nogil:
        for number in range(count):
            if starts[number + 1] > starts[number]:
                bad |= fill(
                    &(<Term> each[number]).postings, &documents[starts[number]],
                    &weights[starts[number]], span,
                )
    return None if bad else {term.name: term for term in terms}


cdef bint fill(
    PostingList* postings, const u32* documents, const f64* weights, i64 span
) noexcept nogil:
    """Returns whether a weight is out of range."""
    cdef i64 at, size = postings.size
    cdef f32 weight, lowest = FLT_MAX, highest = -FLT_MAX
    cdef f32* narrowed = postings.weights
    cdef bint bad = False
    for at in range(size):
        bad |= not fabs(weights[at]) <= FLT_MAX
        weight = narrowed[at] = <f32> weights[at]
        lowest, highest = min(lowest, weight), max(highest, weight)
    if bad:
        return True
    postings.lowest, postings.highest = lowest, highest
    memcpy(postings.documents, documents, size * sizeof(u32))
    postings.documents[size] = 0xFFFFFFFFU
    fill_levels(postings[0], span)
    if postings.bits:
        fill_bits(postings[0], span)
    return False


cdef void fill_levels(PostingList postings, i64 span) noexcept nogil:
    cdef f64 scale = (TOP_LEVEL - 1e-3) / postings.highest if postings.highest > 0 else 0
    cdef i64 at
    cdef u32 block, latest = 0, level, before = 0
    if postings.levels:
        memset(postings.levels, 0, span // BLOCK + 1)
    for at in range(postings.size):
        block = postings.documents[at] >> BLOCK_BITS
        before &= -<u32> (block == latest)
        level = max(before, <u32> <i64> (max(postings.weights[at], 0) * scale) + 1)
        if postings.levels:
            postings.levels[block] = level
        else:
            postings.rises[at] = level - before
        latest, before = block, level


cdef void fill_bits(PostingList postings, i64 span) noexcept nogil:
    cdef i64 at, words = (span + 63) // 64
    cdef u32 word, latest = 0, rank = 0
    cdef u64 bits = 0
    memset(postings.bits, 0, words * sizeof(u64))
    for at in range(postings.size):
        word = postings.documents[at] >> 6
        bits = bits & -<u64> (word == latest) | <u64> 1 << (postings.documents[at] & 63)
        postings.bits[word], latest = bits, word
    for at in range(words):
        postings.ranks[at] = rank
        rank += count_bits(postings.bits[at])
