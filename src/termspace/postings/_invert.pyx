"""Tokens to counts, and documents' vectors to terms' lists and back."""

import numpy as np

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport f32, f64, i64, u8, u16, u32

cdef enum:
    AHEAD = 16

ctypedef fused value:
    u8
    u16
    u32
    f32
    f64


def count_terms(const u32[::1] tokens, const i64[::1] bounds, i64 vocabulary_size):
    """Count each document's tokens, which are tokens[bounds[d]:bounds[d + 1]].

    Returns where each document's entries start, and each entry's term and count.
    """
    cdef i64 documents = bounds.shape[0] - 1
    all_starts = np.zeros(documents + 1, np.int64)
    all_terms = np.empty(tokens.shape[0], np.uint32)
    all_counts = np.empty(tokens.shape[0], np.float64)
    cdef i64[::1] starts = all_starts
    cdef u32[::1] terms = all_terms
    cdef f64[::1] counts = all_counts
    cdef i64[::1] after_latest = np.zeros(vocabulary_size, np.int64)
    cdef i64 document, at, entry, first, fresh, end = 0
    cdef u32 term
    with nogil:
        for document in range(documents):
            first = end
            for at in range(bounds[document], bounds[document + 1]):
                # Whether a word is new to its document is a coin toss: do not branch on it.
                term = tokens[at]
                entry = after_latest[term] - 1
                fresh = entry < first
                entry += (end - entry) & -fresh
                terms[end], counts[end] = term, 0
                counts[entry] += 1
                after_latest[term] = entry + 1
                end += fresh
            starts[document + 1] = end
    return all_starts, all_terms[:end], all_counts[:end]


def transpose(starts, columns, values, cursors):
    """The entries' rows and values, column by column: column c goes from cursors[c] on."""
    rows, moved = np.empty(len(columns), np.uint32), np.empty(len(columns))
    transpose_into(starts, columns, values, 0, cursors, rows, moved)
    return rows, moved


def transpose_into(
    const i64[::1] starts, const u32[::1] columns, const f64[::1] values, u32 first_row,
    i64[::1] cursors, u32[::1] rows, value[::1] moved,
):
    """The same for one block of rows, numbered from `first_row`, into the given arrays.

    Even wrong cursors cannot leave them.
    """
    cdef i64 row, at, to, last = columns.shape[0] - 1
    with nogil:
        for row in range(starts.shape[0] - 1):
            for at in range(starts[row], starts[row + 1]):
                prefetch(&cursors[columns[min(at + 2 * AHEAD, last)]])
                to = cursors[columns[min(at + AHEAD, last)]]
                prefetch(&rows[0] + to)
                prefetch(&moved[0] + to)
                to = min(cursors[columns[at]], rows.shape[0] - 1)
                cursors[columns[at]] += 1
                rows[to], moved[to] = first_row + row, <value> values[at]
