cimport cython

from termspace._base._types cimport i64
from termspace._base._growable cimport Buffer
from termspace._base._text cimport Text
from termspace.analysis._table cimport CharacterTable, Word


@cython.final
cdef class Scanner:
    cdef CharacterTable table
    cdef Buffer letters
    cdef Buffer found
    cdef Buffer split  # the words found, and the parts and wholes of identifiers
    cdef Word* words
    cdef i64 count

    cdef void clear(self) noexcept nogil
    cdef i64 scan(self, const Text* text, i64 start) except -1 nogil
    cdef i64 scan_more(self, const Text* text, i64 start, bint with_spans) except -1 nogil
