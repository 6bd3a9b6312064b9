"""A chunk's tokens straight to posting lists: a counting sort by term, then run lengths."""

import numpy as np

from termspace._base._buffers cimport memory_of
from termspace._base._types cimport i64, u16, u32, u64

cdef enum:
    DOCUMENT_BITS = 16  # of a token's place; its field or its position is above them
    DOCUMENT_MASK = (1 << DOCUMENT_BITS) - 1

ctypedef fused place:
    u32
    u64

cdef struct Output:
    u16* documents
    i64* counts
    i64 size
    u32* distinct  # for each document, as is max_tf
    i64* max_tf


def occurrences(const u32[::1] tokens, i64 vocabulary_size):
    """How many of the tokens each term has."""
    if tokens.shape[0] >> 32:
        raise ValueError("a document may hold at most 4 billion terms")
    all_counts = np.zeros(vocabulary_size, np.uint32)
    cdef u32[::1] counts = all_counts
    cdef i64 at
    with nogil:
        for at in range(tokens.shape[0]):
            counts[tokens[at]] += 1
    return all_counts


def sort_places(const u32[::1] tokens, const i64[:, ::1] bounds, u32[::1] cursors):
    """Every token's place, term by term: term t's go from cursors[t] on.

    Field f of document d is tokens[bounds[f, d]:bounds[f, d + 1]].
    """
    if max(bounds.shape[0], bounds.shape[1] - 1) > 1 << DOCUMENT_BITS:
        raise ValueError("a chunk holds at most 65,536 documents, of as many fields")
    all_places = np.empty(tokens.shape[0], np.uint32)
    cdef u32[::1] places = all_places
    cdef i64 document, field, at
    cdef u32 to
    with nogil:
        for document in range(bounds.shape[1] - 1):
            for field in range(bounds.shape[0]):
                for at in range(bounds[field, document], bounds[field, document + 1]):
                    to = cursors[tokens[at]]
                    cursors[tokens[at]] = to + 1
                    places[to] = field << DOCUMENT_BITS | document
    return all_places


def sort_positions(
    const u32[::1] tokens, const i64[::1] bounds, const u32[::1] positions, u32[::1] cursors,
    place[::1] places,
):
    """The same for one field, with positions in the places. By default they are 0, 1, 2..."""
    if bounds.shape[0] - 1 > 1 << DOCUMENT_BITS:
        raise ValueError("a chunk holds at most 65,536 documents")
    cdef i64 document, at, first
    cdef bint are_given = positions is not None
    cdef u32 to
    with nogil:
        for document in range(bounds.shape[0] - 1):
            first = bounds[document]
            for at in range(first, bounds[document + 1]):
                to = cursors[tokens[at]]
                cursors[tokens[at]] = to + 1
                places[to] = document | <place> (
                    positions[at] if are_given else at - first
                ) << DOCUMENT_BITS


def count_places(
    const place[::1] places, const i64[::1] bounds, const i64[::1] repeats, i64 documents
):
    """Where each list starts, its documents and counts; each document's terms and largest count.

    Term t has places[bounds[t]:bounds[t + 1]], at least one. Field f counts repeats[f] times.
    With only one field, a place may hold anything in its stead.
    """
    cdef i64 term, terms = bounds.shape[0] - 1
    all_documents, all_counts = np.empty(len(places), np.uint16), np.empty(len(places), np.int64)
    all_starts = np.zeros(terms + 1, np.int64)
    distinct, max_tf = np.zeros(documents, np.uint32), np.zeros(documents, np.int64)
    cdef i64[::1] starts = all_starts
    cdef u32 field_mask = DOCUMENT_MASK if repeats.shape[0] > 1 else 0
    cdef Output out = Output(
        <u16*> memory_of(all_documents), <i64*> memory_of(all_counts), 0,
        <u32*> memory_of(distinct), <i64*> memory_of(max_tf),
    )
    with nogil:
        for term in range(terms):
            out.size = starts[term + 1] = add_term(
                out, &places[bounds[term]], bounds[term + 1] - bounds[term], &repeats[0], field_mask
            )
    return all_starts, all_documents[:out.size], all_counts[:out.size], distinct, max_tf


cdef inline i64 add_term(
    Output out, const place* places, i64 size, const i64* repeats, u32 field_mask
) noexcept nogil:
    cdef i64 at, document, same, entry = out.size - 1, count = 0, before = -1
    for at in range(size):
        # Whether a token starts a posting is a coin toss: do not branch on it.
        document = places[at] & DOCUMENT_MASK
        same, before = document == before, document
        entry += 1 - same
        count = (count & -same) + repeats[places[at] >> DOCUMENT_BITS & field_mask]
        out.documents[entry], out.counts[entry] = document, count
        out.distinct[document] += 1 - same
        out.max_tf[document] = max(out.max_tf[document], count)
    return entry + 1
