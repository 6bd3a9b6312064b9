cimport cython

from termspace._base._types cimport i64, u32
from termspace._base._growable cimport Buffer
from termspace._base._text cimport Text


cdef enum:  # a word's traits
    WORD = 1  # every word has this one
    SPACED = 2  # not of an unspaced script
    ACCENTED = 4  # spaced, and holds a character outside ASCII
    UNFOLDED = 8  # holds a character that cannot be folded alone
    PAIR = 16  # two neighbouring characters of an unspaced script

cdef struct Word:
    i64 start  # its UTF-8, in the scanner's letters
    i64 end
    i64 first  # its characters, in the text
    i64 last
    u32 traits


@cython.final
cdef class Scanner:
    cdef Buffer letters
    cdef Buffer found
    cdef Word* words
    cdef i64 count
    cdef bint joined  # for character n-grams: punctuation vanishes and no script is unspaced

    cdef i64 scan(self, const Text* text, i64 start) except -1 nogil
