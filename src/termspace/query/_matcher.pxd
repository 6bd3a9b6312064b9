cimport cython
from cpython.object cimport PyObject

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f64, i64, u16, u64
from termspace.postings._layout cimport List
from termspace.postings._lists cimport Lists
from termspace.query._nodes cimport Node, Variant
from termspace.query._phrases cimport Sequence, Within
from termspace.query._sections cimport Sections


@cython.final
cdef class Matcher:
    cdef Sections sections
    cdef Sequence sequence
    cdef Buffer bitmaps  # pointers to them
    cdef Buffer merged_documents, merged_counts
    cdef u64* scratch
    cdef f64* highest  # for tallies: two counts for each document, 0 between uses
    cdef Buffer listed
    cdef i64 used  # bitmaps; set it back to give the later ones up
    cdef i64 segment, span, words
    cdef PyObject** lists  # of the segment's sections

    cdef const u64* enter(self, Node root, i64 segment, const u16* allowed) except NULL nogil
    cdef u64* take(self) except NULL nogil
    cdef int estimate(self, Node node) except -1 nogil
    cdef int open_variant(self, const Variant* variant, List* list) except -1 nogil
    cdef int add(self, Node node, const u64* within, u64* out) except -1 nogil
    cdef int add_bool(self, Node node, const u64* within, u64* out) except -1 nogil
    cdef int count(self, Node node, Within within) except -1 nogil
    cdef int count_in(self, Node node, Lists lists, f64 weight, Within within) except -1 nogil


cdef Matcher take_matcher(Sections sections)
cdef give_back_matcher(Matcher matcher)
