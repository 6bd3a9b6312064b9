cimport cython

from termspace._base._types cimport i64, u8, u32, u64
from termspace._base._text cimport Text, character_at


cdef enum:  # rules.Role
    SEPARATOR = 1
    PUNCTUATION = 2  # in no entry: it becomes SEPARATOR or IGNORED
    BREAK = 3
    JOINER = 4  # only in entries: part of a word or not, as its kind and its neighbours decide
    IGNORED = 5
    MARK = 6
    LETTER = 7
    UNSPACED = 8
    PICTURE = 9
    FLAG = 10

cdef enum:  # rules.Kind
    OTHER = 0
    UPPER = 1
    LOWER = 2
    DIGIT = 3
    POINT = 4
    SLASH = 5
    SHARP = 6
    PLUS = 7
    POWER = 8

cdef enum:  # a word's traits
    WORD = 1  # every word has this one
    SPACED = 2  # of letters, in a script with spaces
    ACCENTED = 4  # spaced, and holds a character outside ASCII
    UNFOLDED = 8  # holds a character that cannot be folded alone
    COMPOUND = 16  # an unspaced pair or a whole identifier: it follows its first part

cdef enum:  # the bit at which each field of an entry starts, above 4 bytes of folded UTF-8
    SIZE = 32
    TRAITS = 40
    KIND = 48
    ROLE = 56

cdef struct Word:
    i64 start  # its UTF-8, in the scanner's letters
    i64 end
    i64 first  # its characters, in the text
    i64 last
    u32 traits


@cython.final
cdef class CharacterTable:
    cdef u64* entries  # for each character, or 0 until its block is first met
    cdef object rules
    cdef bint is_joined  # for character n-grams: punctuation vanishes and no script is unspaced
    cdef bint is_code
    cdef bint has_joiners
    cdef bint has_plain_ascii  # ASCII letters only need lowering, and punctuation parts words

    cdef u64 classify_block(self, u32 member) except 0 with gil


cdef inline u8 field(u64 entry, int start) noexcept nogil:
    return <u8>(entry >> start)


cdef inline u64 entry_of(CharacterTable table, u32 code) except 0 nogil:
    cdef u64 entry = table.entries[code]
    return entry if entry else table.classify_block(code)


cdef inline u64 entry_at(CharacterTable table, const Text* text, i64 position) except 0 nogil:
    """Past the text's end, that of a space."""
    return entry_of(table, character_at(text, position) if position < text.length else 32)
