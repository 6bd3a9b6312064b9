"""The signs that belong to a word only in some company: 7.23, C++, C#, km²."""

from termspace._base._types cimport i64, u8, u64
from termspace._base._text cimport Text
from termspace.analysis._table cimport (
    DIGIT,
    KIND,
    LETTER,
    LOWER,
    PLUS,
    POINT,
    POWER,
    ROLE,
    SEPARATOR,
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


cdef inline u8 sign_at(CharacterTable table, const Text* text, i64 position) except? 0 nogil:
    """The ASCII that a sign such as . , or - folds to, if it has a digit on both sides; or 0."""
    if position < 1 or kind_at(table, text, position) not in (POINT, SLASH):
        return 0
    if kind_at(table, text, position - 1) == DIGIT == kind_at(table, text, position + 1):
        return <u8>entry_at(table, text, position)
    return 0


cdef inline i64 count_digits(
    CharacterTable table, const Text* text, i64 sign, i64 step
) except -1 nogil:
    """The digits after a sign, or before it if `step` is -1."""
    cdef i64 position = sign + step
    while position >= 0 and kind_at(table, text, position) == DIGIT:
        position += step
    return (position - sign) * step - 1


cdef inline bint is_in_number(CharacterTable table, const Text* text, i64 comma) except -1 nogil:
    """So in 1,000 and 1,00,000 and 3,14 and 1.000,50; but 1,2,3 and 2019,2020 are lists."""
    cdef i64 left = count_digits(
        table, text, comma, -1
    ), right = count_digits(table, text, comma, 1)
    cdef u8 before = sign_at(table, text, comma - left - 1)
    cdef i64 last = comma
    while last < comma + 9 and count_digits(table, text, last, 1) == 2:  # India's groups of two
        if sign_at(table, text, last + 3) != c",":
            break
        last += 3
    if left <= 3 and count_digits(table, text, last, 1) == 3:
        return True
    if before == c"," or before == c"." and left != 3 or min(left, right) > 3:
        return False
    return sign_at(table, text, comma + right + 1) not in (c",", c".")


cdef inline bint is_in_range(CharacterTable table, const Text* text, i64 dash) except -1 nogil:
    """So in 1-5. Longer numbers, and chains of them, are codes that are also typed without."""
    cdef i64 left = count_digits(table, text, dash, -1), right = count_digits(table, text, dash, 1)
    if max(left, right) > 2 or sign_at(table, text, dash - left - 1) == c"-":
        return False
    return sign_at(table, text, dash + right + 1) != c"-"


cdef inline bint starts_fraction(
    CharacterTable table, const Text* text, i64 position
) except -1 nogil:
    """Whether the joiner at `position` is the point of .5"""
    if position and field(entry_at(table, text, position - 1), ROLE) != SEPARATOR:
        return False
    cdef u8 sign = <u8>entry_at(table, text, position)
    return sign == c"." and kind_at(table, text, position + 1) == DIGIT


cdef inline bint is_attached(
    CharacterTable table, const Text* text, i64 first, i64 position
) except -1 nogil:
    """Whether the joiner at `position` belongs to the word that runs to there from `first`."""
    cdef u8 sign, kind = kind_at(table, text, position)
    if kind <= SLASH:
        sign = sign_at(table, text, position)
        if sign == c"," and not table.is_joined:
            return is_in_number(table, text, position)
        return is_in_range(table, text, position) if sign == c"-" else sign != 0
    if kind == POWER:
        return ends_in_unit(table, text, first, position)
    return position <= first + 2 and position < end_of_signs(table, text, first)
