"""A chunk's tokens straight to posting lists: a counting sort by term, then run lengths."""

import numpy as np

from termspace._base._types cimport f64, i64, u8, u16, u32
from termspace._base._growable cimport address_of
from termspace.postings._lists cimport LARGE, Lists


cdef enum:
    DOCUMENT_BITS = 16  # of a token's place; its field is above them. So no gap needs a skip
    DOCUMENT_MASK = (1 << DOCUMENT_BITS) - 1

cdef struct Output:
    u16* gaps
    u8* counts
    i64 size
    i64* large_at
    f64* large
    i64 large_size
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


def encode_places(
    const u32[::1] places, const i64[::1] bounds, const i64[::1] repeats, const i64[::1] lengths
):
    """The lists, and each document's number of terms and largest count.

    Term t has places[bounds[t]:bounds[t + 1]], at least one. Field f counts repeats[f] times,
    which gives the documents their lengths.
    """
    cdef i64 term, terms = bounds.shape[0] - 1, size = places.shape[0]
    cdef i64 most_large = min(size, np.sum(lengths) // LARGE)
    dtypes = {"gaps": np.uint16, "counts": np.uint8, "large_at": np.int64, "large": np.float64}
    arrays = {
        name: np.empty(1 + (most_large if "large" in name else size), dtype)
        for name, dtype in dtypes.items()
    }
    all_starts = np.zeros(terms + 1, np.int64)
    distinct, max_tf = np.zeros(lengths.shape[0], np.uint32), np.zeros(lengths.shape[0], np.int64)
    cdef i64[::1] starts = all_starts
    cdef Output out = Output(
        <u16*> address_of(arrays["gaps"]), <u8*> address_of(arrays["counts"]), 0,
        <i64*> address_of(arrays["large_at"]), <f64*> address_of(arrays["large"]), 0,
        <u32*> address_of(distinct), <i64*> address_of(max_tf),
    )
    with nogil:
        for term in range(terms):
            out = add_term(out, &places[bounds[term]], bounds[term + 1] - bounds[term], &repeats[0])
            starts[term + 1] = out.size
    for name, array in arrays.items():
        array.resize(out.large_size if "large" in name else out.size, refcheck=False)
    df, weights = np.diff(all_starts).astype(np.uint32), np.empty(0, np.float32)
    return Lists(arrays | {"starts": all_starts, "df": df, "weights": weights}), distinct, max_tf


cdef inline Output add_term(
    Output out, const u32* places, i64 size, const i64* repeats
) noexcept nogil:
    cdef i64 at, document, same, entry = out.size, count = 0
    cdef i64 before = places[0] & DOCUMENT_MASK, gap = before
    out.distinct[before] += 1
    for at in range(size):
        # Whether a token starts a posting is a coin toss: do not branch on it.
        document = places[at] & DOCUMENT_MASK
        same = document == before
        entry += 1 - same
        gap = (gap & -same) + document - before
        count = (count & -same) + repeats[places[at] >> DOCUMENT_BITS]
        before = document
        out.gaps[entry], out.counts[entry] = <u16> gap, <u8> count
        out.distinct[document] += 1 - same
        out.max_tf[document] = max(out.max_tf[document], count)
        if count >= LARGE:
            out.large_size += not out.large_size or out.large_at[out.large_size - 1] != entry
            out.large_at[out.large_size - 1], out.large[out.large_size - 1] = entry, count
            out.counts[entry] = LARGE
    out.size = entry + 1
    return out
