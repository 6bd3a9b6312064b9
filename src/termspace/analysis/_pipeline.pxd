cimport cython

from termspace._base._types cimport i64, u32
from termspace._base._growable cimport Buffer
from termspace.analysis._table cimport CharacterTable


cdef struct Sizes:
    int low
    int high  # 0 for none
    bint joins_points  # the . , / or : before a digit counts as one character with it


@cython.final
cdef class Pipeline:
    cdef CharacterTable table
    cdef object tokenizer  # a user's function, or None
    cdef object refiner
    cdef u32 refined_traits  # a word with none of these is its own term
    cdef bint drops_words
    cdef bint has_grams
    cdef Sizes ngrams
    cdef Sizes char_ngrams
    cdef list idle  # WordFinders that no call is using

    cdef list tokenize(self, text, name)
    cdef i64 append_terms(self, text, Buffer* data, Buffer* ends) except -1
