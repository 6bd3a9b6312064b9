cimport cython
from cpython.object cimport PyObject

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f64, i64, u8, u32
from termspace.postings._dictionary cimport Address


cpdef enum Kind:
    TERM
    PHRASE  # its children are terms
    PREFIX
    FUZZY
    BOOL

# What a node is to its parent. Children are matched in this order.
cpdef enum Role:
    MUST
    SHOULD
    MUST_NOT
    BONUS  # it adds to a match's score, and has no place in the query's vector

cdef enum:
    LEFT_OUT = 255  # as a variant's `least_level`: it is read where it lies, and never tallied

# The list of a word that a prefix or a fuzzy word stands for, in one section of a segment.
cdef struct Variant:
    Address address
    u32 segment
    u32 section
    u32 word  # its number among the node's words
    u32 edits
    u32 least_level  # of the postings that are worth tallying
    bint needs_repeats  # a count of 1 is not worth it either


@cython.final
@cython.no_gc
cdef class Node:
    cdef readonly Kind kind
    cdef readonly Role role
    cdef readonly str name  # a term, or the word to expand
    cdef readonly list children
    cdef readonly f64 boost
    cdef readonly int field  # or -1 for any
    cdef readonly i64 position  # among the query's words, or -1
    cdef readonly i64 leeway  # a phrase's slop, or a fuzzy word's edits
    cdef readonly bint is_given  # the boost is the term's final weight
    cdef readonly bint is_union  # a BOOL that any one child satisfies
    cdef bytes encoded
    cdef const u8* text
    cdef i64 width
    cdef PyObject** items  # the children
    cdef i64 count

    cdef bint has_non_plain  # a unit at or under it; see scoring/_units.pyx
    cdef PyObject* unit  # of a leaf that adds to scores

    # Once it has been expanded:
    cdef readonly object expansion
    cdef Buffer variants  # by segment, then by word
    cdef readonly str commonest  # the term that stands for them all in the query's vector

    # In the segment that is being matched:
    cdef Address address  # of a term, in whole documents
    cdef i64 first_variant, last_variant
    cdef i64 most  # no more documents match
    cdef bint is_counted
    cdef Buffer documents  # u32
    cdef Buffer counts  # f64


cdef Node leaf(Kind kind, str name)
cdef Node parent(Kind kind, list children)
cdef Node combined(list children)
