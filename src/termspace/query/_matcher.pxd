cimport cython
from cpython.object cimport PyObject

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f64, i64, u16, u32, u64
from termspace.postings._layout cimport List
from termspace.postings._lists cimport Lists
from termspace.query._nodes cimport Node, Variant
from termspace.query._phrases cimport Precision, Sequence
from termspace.query._sections cimport Sections


@cython.final
cdef class Matcher:
    cdef Sections sections
    cdef Sequence sequence
    cdef Buffer bitmaps  # pointers to them
    cdef Buffer merged_documents, merged_counts
    cdef Precision precision  # of phrases' counts
    cdef u16* slots  # for _candidates.pxd
    cdef f64* highest  # for tallies: two counts for each document, 0 between uses
    cdef Buffer listed, counts
    cdef i64 used  # bitmaps; set it back to give the later ones up
    cdef i64 segment, span, words
    cdef PyObject** lists  # of the segment's sections

    cdef const u64* enter(self, Node root, i64 segment, const u16* allowed) except NULL nogil
    cdef u64* take(self) except NULL nogil
    cdef int estimate(self, Node node) except -1 nogil
    cdef int open_variant(self, const Variant* variant, List* list) except -1 nogil
    cdef int add(self, Node node, const u64* within, u64* out) except -1 nogil
    cdef int add_bool(self, Node node, const u64* within, u64* out) except -1 nogil
    cdef u32* room_to_list(self) except NULL nogil
    cdef int count(self, Node node, const u64* within) except -1 nogil
    cdef i64 list_candidates(self, const u64* within) except -1 nogil
    cdef int count_in(self, Node node, int section, i64 size) except -1 nogil
    cdef i64 tally(self, Node node, u32 edits, const u64* within, const u64* also) except -1 nogil
    cdef i64 tally_words(
        self, Node node, u32 edits, const u64* within, const u64* also
    ) except -1 nogil
    cdef int count_word(
        self, const Variant* variants, i64 size, const u64* within, const u64* also, u64* ones,
        u64* others,
    ) except -1 nogil


cdef Matcher take_matcher(Sections sections, bint needs_counts)
cdef give_back_matcher(Matcher matcher)
