cimport cython

from termspace._base._types cimport i64
from termspace.query._nodes cimport Kind, Node, Role


@cython.final
cdef class Wording:
    cdef object analyze, place, analyzer
    cdef readonly list fields
    cdef bint has_positions, has_grams, has_single_words, needs_runs, has_sections
    cdef readonly bint has_words

    cdef Node text(self, str text, Role role, int field, bint with_pairs)
    cdef Node terms(self, terms, Role role, int field)
    cdef Node typed(self, str word, Role role, int field)
    cdef Node phrase(self, str text, i64 slop, int field)
    cdef Node expanded(self, Kind kind, str text, i64 edits, int field)
    cdef list places(self, str text, list terms)
    cdef list paired(self, list nodes)
    cdef int need_positions(self, str what) except -1
    cdef bint starts_stop_word(self, str folded) except -1
    cpdef int field_number(self, name) except -1
