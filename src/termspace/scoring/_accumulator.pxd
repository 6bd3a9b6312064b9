"""A running score for each document of one window, and the documents that have one."""

from termspace._base._types cimport f32, i64, u8, u16
from termspace.postings._layout cimport WINDOW


# All zero when it is empty.
cdef struct Accumulator:
    f32[WINDOW] scores
    u8[WINDOW] is_matched  # a match may score 0
    u16[WINDOW + 1] matches


cdef inline i64 add(Accumulator* accumulator, i64 size, u16 document, f32 score) noexcept nogil:
    """Add to a document's score. `size` documents have one; returns how many have now."""
    accumulator.scores[document] += score
    accumulator.matches[size] = document  # it stays there only if it is new, which saves a branch
    size += not accumulator.is_matched[document]
    accumulator.is_matched[document] = True
    return size


cdef inline f32 remove(Accumulator* accumulator, u16 document) noexcept nogil:
    cdef f32 score = accumulator.scores[document]
    accumulator.scores[document], accumulator.is_matched[document] = 0, False
    return score
