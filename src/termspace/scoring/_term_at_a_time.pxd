from termspace._base._types cimport f32, i64, u32
from termspace.postings._cursor cimport OVERRUN
from termspace.postings._layout cimport WINDOW
from termspace.scoring._accumulator cimport Accumulator
from termspace.scoring._query cimport Query
from termspace.scoring._top cimport Top


# Some postings of one term.
cdef struct Postings:
    u32[WINDOW + OVERRUN] documents
    u32[WINDOW + OVERRUN] positions  # in the posting list, not in the text
    f32[WINDOW] weights

cdef int score_all(
    Query* query, Accumulator* accumulator, Postings* postings, Top* top
) except -1 nogil
cdef int score_chosen(
    Query* query, const u32* documents, i64 size, Postings* postings, f32* scores
) except -1 nogil
