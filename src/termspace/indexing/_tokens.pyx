"""A chunk's tokens straight to posting lists: a counting sort by term, then run lengths."""

import numpy as np

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport i64, u16, u32, u64

cdef enum:
    DOCUMENT_BITS = 16  # of a token's place; its field or its position is above them
    DOCUMENT_MASK = (1 << DOCUMENT_BITS) - 1
    AHEAD = 24  # tokens

ctypedef fused place:
    u16
    u32
    u64

ctypedef fused number:
    u16
    i64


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


def key_words(u32[::1] words, const u32[::1] terms, u32[::1] term_of):
    """Double each word's number, add 1 if its term is another, and note the term of that key."""
    cdef i64 at
    with nogil:
        for at in range(words.shape[0]):
            words[at] = 2 * words[at] + (words[at] != terms[at])
            term_of[words[at]] = terms[at]


def sort_places(
    const u32[::1] tokens, const i64[:, ::1] bounds, const u32[::1] positions, u32[::1] cursors,
    place[::1] places,
):
    """Every token's place, term by term: term t's go from cursors[t] on.

    Field f of document d is tokens[bounds[f, d]:bounds[f, d + 1]]. With only one field, a place
    that has room holds the token's position. By default those are 0, 1, 2...
    """
    if max(bounds.shape[0], bounds.shape[1] - 1) > 1 << DOCUMENT_BITS:
        raise ValueError("a chunk holds at most 65,536 documents, of as many fields")
    cdef i64 document, field, at, first, last, ahead, fields = bounds.shape[0]
    cdef bint are_given = positions is not None
    cdef u64 mark
    cdef u32 to
    with nogil:
        for document in range(bounds.shape[1] - 1):
            for field in range(fields):
                first, last = bounds[field, document], bounds[field, document + 1]
                ahead = AHEAD if last + AHEAD <= tokens.shape[0] else 0
                for at in range(first, last):
                    prefetch(&places[0] + cursors[tokens[at + ahead]])
                    mark = field if fields > 1 else positions[at] if are_given else at - first
                    to = cursors[tokens[at]]
                    cursors[tokens[at]] = to + 1
                    places[to] = mark << DOCUMENT_BITS | document


def count_places(
    const place[::1] places, const i64[::1] bounds, const i64[::1] repeats, u16[::1] documents,
    number[::1] counts,
):
    """Fill in the postings' documents and counts, and return where each list starts.

    Term t has places[bounds[t]:bounds[t + 1]], at least one. Field f counts repeats[f] times.
    """
    cdef i64 term, at, document, is_new, before, entry = -1, count = 0
    cdef bint has_fields = repeats.shape[0] > 1
    cdef i64 once = repeats[0]
    all_starts = np.zeros(bounds.shape[0], np.int64)
    cdef i64[::1] starts = all_starts
    with nogil:
        for term in range(bounds.shape[0] - 1):
            before = -1
            for at in range(bounds[term], bounds[term + 1]):
                # Whether a token starts a posting is a coin toss: do not branch on it.
                document = places[at] & DOCUMENT_MASK
                is_new, before = document != before, document
                entry += is_new
                count &= is_new - 1
                count += repeats[places[at] >> DOCUMENT_BITS] if has_fields else once
                documents[entry], counts[entry] = document, count
            starts[term + 1] = entry + 1
    return all_starts


def measure_documents(const u16[::1] documents, const number[::1] counts, number[:, ::1] measures):
    """Each document's row becomes its number of terms and its largest count."""
    cdef i64 at
    cdef number* row
    cdef number* rows = &measures[0, 0]
    with nogil:
        for at in range(documents.shape[0]):
            row = rows + 2 * documents[at]
            row[0], row[1] = row[0] + 1, max(row[1], counts[at])
