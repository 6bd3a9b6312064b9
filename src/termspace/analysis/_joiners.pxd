"""The signs that belong to a word only in some company: 7.23, C++, C#, km²."""

from termspace._base._types cimport i64, u8, u64
from termspace._base._text cimport Text
from termspace.analysis._table cimport (
    DIGIT,
    KIND,
    LETTER,
    LOWER,
    PLUS,
    POWER,
    ROLE,
    SHARP,
    SIZE,
    SLASH,
    UPPER,
    CharacterTable,
    entry_at,
    field,
)


cdef inline int kind_at(CharacterTable table, const Text* text, i64 position) except -1 nogil:
    return field(entry_at(table, text, position), KIND)


cdef inline bint is_a_to_z(CharacterTable table, const Text* text, i64 position) except -1 nogil:
    cdef u64 entry = entry_at(table, text, position)
    return field(entry, KIND) in (UPPER, LOWER) and field(entry, SIZE) == 1


cdef inline i64 end_of_signs(CharacterTable table, const Text* text, i64 first) except -1 nogil:
    """Where the +, ++ or # after the letter at `first` ends. Those of a+b and n+1 do not count."""
    cdef i64 end = first + 2
    cdef u8 sign = kind_at(table, text, first + 1)
    if sign not in (PLUS, SHARP) or not is_a_to_z(table, text, first):
        return first
    end += sign == PLUS and kind_at(table, text, end) == PLUS
    cdef u64 after = entry_at(table, text, end)
    cdef bint is_version = field(after, KIND) == DIGIT and (sign == SHARP or end == first + 3)
    return end if field(after, ROLE) != LETTER or is_version else first


cdef inline bint ends_in_unit(
    CharacterTable table, const Text* text, i64 first, i64 last
) except -1 nogil:
    """One or two letters, alone or after a number. After more, a superscript is a footnote's."""
    cdef i64 start = last
    while start > max(first, last - 2) and is_a_to_z(table, text, start - 1):
        start -= 1
    return start < last and (start == first or kind_at(table, text, start - 1) == DIGIT)


cdef inline bint is_attached(
    CharacterTable table, const Text* text, i64 first, i64 position
) except -1 nogil:
    """Whether the joiner at `position` belongs to the word that runs to there from `first`."""
    cdef u8 kind = kind_at(table, text, position)
    if kind <= SLASH:
        return kind_at(table, text, position - 1) == DIGIT == kind_at(table, text, position + 1)
    if kind == POWER:
        return ends_in_unit(table, text, first, position)
    return position <= first + 2 and position < end_of_signs(table, text, first)
