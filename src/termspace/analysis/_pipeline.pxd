cimport cython

from termspace._base._types cimport u32


cdef struct Sizes:
    int low
    int high  # 0 for none


@cython.final
cdef class Pipeline:
    cdef object tokenizer
    cdef object refine
    cdef u32 refined_traits  # a word with none of these is its own term
    cdef Sizes ngrams
    cdef Sizes char_ngrams
    cdef dict cache

    cdef list tokenize(self, text, name)
