"""Term-at-a-time scoring, as in Introduction to Information Retrieval, figure 6.14.

For each term of the query, add `query weight x document weight` to the accumulator of each
document in its posting list. Then offer each sum to `top`, whose heap keeps the k highest. The
figure's division by a document's length is part of the weight here. This defines every result;
pruning only gets there sooner.

It takes a *window* of 65,536 documents at a time, so that the accumulators stay in the cache. A
document's number is its window, followed by 16 bits for its place there. The structs are in the
.pxd files of their names: _query, _accumulator and _top, and this module's own.
"""

from termspace._base._types cimport u16
from termspace.postings._cursor cimport find_documents, read_window
from termspace.postings._layout cimport WINDOW_BITS, pieces_of
from termspace.scoring._accumulator cimport add, remove
from termspace.scoring._query cimport Term, is_allowed, offer_match, with_offset
from termspace.scoring._weigher cimport weigh


cdef int score_all(
    Query* query, Accumulator* accumulator, Postings* postings, Top* top
) except -1 nogil:
    cdef i64 window, number, at, matched
    cdef Term* term
    cdef u32 document
    cdef f32 score
    for window in range(pieces_of(query.span, WINDOW_BITS)):
        matched = 0  # how many of the window's documents have a score
        for number in range(query.size):
            term = &query.terms[number]
            for at in range(read_weighed(query, term, window, postings)):
                score = term.weight * postings.weights[at]
                matched = add(accumulator, matched, <u16> postings.documents[at], score)

        for at in range(matched):
            document = window << WINDOW_BITS | accumulator.matches[at]
            score = remove(accumulator, accumulator.matches[at])
            if is_allowed(query, document):  # neither deleted nor filtered out
                offer_match(query, top, score, document)
    query.work.exhaustive_segments += 1
    return 0


cdef i64 read_weighed(Query* query, const Term* term, i64 window, Postings* out) except -1 nogil:
    """Read a term's postings in one window, with their weights. Returns their number."""
    cdef i64 at, first = term.list.windows[window], size = term.list.windows[window + 1] - first
    if size:
        read_window(&term.list, window, out.documents)
        for at in range(size):
            out.positions[at] = first + at
        weigh(query.weigher, &term.list, out.positions, out.documents, size, out.weights)
        query.work.postings_weighed += size
    return size


cdef int score_chosen(
    Query* query, const u32* documents, i64 size, Postings* postings, f32* scores
) except -1 nogil:
    """The same sums for at most a window's worth of given documents, added to `scores`."""
    cdef i64 number, at
    cdef u32 holder, position
    cdef Term* term
    for number in range(query.size):
        term = &query.terms[number]
        for at in range(
            find_documents(&term.list, documents, size, postings.documents, postings.positions)
        ):
            holder, position = postings.documents[at], postings.positions[at]
            weigh(query.weigher, &term.list, &position, documents + holder, 1, postings.weights)
            scores[holder] += term.weight * postings.weights[0]
    for at in range(size):
        scores[at] = with_offset(query, scores[at], documents[at])
    return 0
