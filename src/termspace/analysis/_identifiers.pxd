"""The code tokenizer: from the scanner's words to identifiers, whole and in parts.

In `pool.get_HTTPServer`, the scanner's words are pool, get and HTTPServer. The last has the
parts HTTP and Server. Underscores make the name get_HTTPServer, and a connector makes a path of
two names. Each whole is a COMPOUND, and follows its first part.
"""

from libc.string cimport memcpy

from termspace._base._types cimport i64, u8, u32, u64
from termspace._base._growable cimport Buffer, append, load, reserve
from termspace._base._text cimport Text, character_at
from termspace.analysis._joiners cimport count_digits, kind_at
from termspace.analysis._table cimport (
    COMPOUND,
    DIGIT,
    IGNORED,
    KIND,
    LOWER,
    MARK,
    ROLE,
    SIZE,
    SPACED,
    UPPER,
    CharacterTable,
    Word,
    entry_at,
    field,
)


cdef enum:
    # Every run of up to this many names is a term, so that a path is found inside a longer one.
    LONGEST_PATH = 6

cdef struct Stretch:
    const Text* text
    const Word* words
    const Word* end
    Buffer* letters  # the words', to which the wholes' are added
    Buffer* out  # Word

cdef struct Whole:
    const Word* first_word
    const Word* last_word
    i64 first  # its characters, with the underscores or dashes around the words
    i64 last


cdef inline bint may_connect(u32 code) noexcept nogil:
    return code in (c"_", c".", c"-", c"/", c":", c"@", c"\\", c">")


cdef inline u32 peek(const Text* text, i64 position) noexcept nogil:
    if not 0 <= position < text.length:
        return 0
    return (<const u8*>text.data)[position] if text.width == 1 else character_at(text, position)


cdef inline i64 connector_size(const Text* text, i64 position) noexcept nogil:
    """The size of the . - / : @ \\ :: -> or :// at `position`, or 0."""
    cdef u32 code = peek(text, position), second
    if not may_connect(code) or code == c">":
        return 0
    second = peek(text, position + 1)
    if code == c":" and second == c"/" and peek(text, position + 2) == c"/":
        return 3
    return 2 if code == c":" == second or code == c"-" and second == c">" else 1


cdef inline i64 skip_underscores(const Text* text, i64 position) noexcept nogil:
    while peek(text, position) == c"_":
        position += 1
    return position


cdef inline bint next_is_at(const Stretch* stretch, const Word* word, i64 position) noexcept nogil:
    return word + 1 < stretch.end and word[1].first == position and word[1].traits & SPACED != 0


cdef inline void finish_name(const Stretch* stretch, Whole* whole) noexcept nogil:
    """Extend the whole over the underscores after its last word, and the words that they link."""
    while True:
        whole.last = skip_underscores(stretch.text, whole.last_word.last)
        if whole.last == whole.last_word.last:
            return
        if not next_is_at(stretch, whole.last_word, whole.last):
            return
        whole.last_word += 1


cdef inline bint add_next_name(const Stretch* stretch, Whole* whole) noexcept nogil:
    """Extend the whole over a connector and a name, if they follow."""
    cdef i64 size = connector_size(stretch.text, whole.last)
    if size == 0:
        return False
    if not next_is_at(stretch, whole.last_word, skip_underscores(stretch.text, whole.last + size)):
        return False
    whole.last_word += 1
    finish_name(stretch, whole)
    return True


cdef inline u8* copy_ascii(const Text* text, i64 first, i64 last, u8* out) noexcept nogil:
    while first < last:
        out[0] = peek(text, first)
        out += 1
        first += 1
    return out


cdef inline int emit_whole(Stretch* stretch, Whole whole) except -1 nogil:
    cdef Buffer* letters = stretch.letters
    cdef Word spelled = Word(letters.size, 0, whole.first, whole.last, COMPOUND)
    cdef u8* out = reserve(letters, 4 * (whole.last - whole.first))
    cdef const Word* word = whole.first_word
    cdef i64 done = whole.first
    while word <= whole.last_word:
        out = copy_ascii(stretch.text, done, word.first, out)
        memcpy(out, letters.data + word.start, word.end - word.start)
        out += word.end - word.start
        spelled.traits |= word.traits & ~SPACED  # it is never stemmed
        done = word.last
        word += 1
    spelled.end = letters.size = copy_ascii(stretch.text, done, whole.last, out) - letters.data
    return append(stretch.out, &spelled, sizeof(Word))


cdef inline int emit_flag(Stretch* stretch, Whole flag) except -1 nogil:
    """If one or two dashes start the name, emit them with it and all that dashes link to it."""
    cdef const Text* text = stretch.text
    flag.first -= 2 if peek(text, flag.first - 2) == c"-" else 1
    if peek(text, flag.first - 1) in (c"-", c"_"):
        return 0
    if flag.first_word > stretch.words and (flag.first_word - 1).last == flag.first:
        return 0
    while peek(text, flag.last) == c"-" and peek(text, flag.last + 1) != c">":
        if not add_next_name(stretch, &flag):
            break
    return emit_whole(stretch, flag)


cdef inline const Word* emit_wholes(Stretch* stretch, const Word* word) except NULL nogil:
    """Emit the name, paths and flag that start with this word; return the name's last word."""
    cdef Whole path, name = Whole(word, word, word.first, word.last)
    cdef u32 before = peek(stretch.text, word.first - 1)
    cdef int _
    if not (before in (c"_", c"-") or may_connect(peek(stretch.text, word.last))):
        return word
    while peek(stretch.text, name.first - 1) == c"_":
        name.first -= 1
    finish_name(stretch, &name)
    if name.first < word.first or name.last > word.last:
        emit_whole(stretch, name)
    path = name
    for _ in range(LONGEST_PATH - 1):
        if not add_next_name(stretch, &path):
            break
        emit_whole(stretch, path)
    if peek(stretch.text, name.first - 1) == c"-":
        emit_flag(stretch, name)
    return name.last_word


cdef inline bint starts_part(
    CharacterTable table, const Text* text, i64 capital, u8 kind_before
) except -1 nogil:
    """Whether a part starts at a capital: getName, HTTPServer, sha256ID; not URLs, IPv6, 0xFF."""
    if kind_before == LOWER:
        return not (peek(text, capital - 2) == c"0" and peek(text, capital - 1) == c"x")
    cdef i64 number = capital - count_digits(table, text, capital, -1)
    if kind_before == DIGIT and number >= 2:
        if kind_at(table, text, number - 2) == LOWER == kind_at(table, text, number - 1):
            return True
    if kind_before not in (UPPER, DIGIT) or kind_at(table, text, capital + 1) != LOWER:
        return False
    cdef u8 third = kind_at(table, text, capital + 2)
    return third == LOWER or third != DIGIT and peek(text, capital + 1) != c"s"


cdef inline int take_part(
    CharacterTable table, const Text* text, Word* rest, Word* part
) except -1 nogil:
    """Move the first part of `rest` to `part`."""
    cdef u8 kind, kind_before = 0
    cdef u64 entry
    part[0] = rest[0]
    while rest.first < rest.last:
        entry = entry_at(table, text, rest.first)
        kind = field(entry, KIND)
        if kind == UPPER and starts_part(table, text, rest.first, kind_before):
            break
        if field(entry, ROLE) not in (MARK, IGNORED):
            kind_before = kind
        rest.start += field(entry, SIZE)
        rest.first += 1
    part.end, part.last = rest.start, rest.first
    return 0


cdef inline bint may_have_parts(const Text* text, const Word* word) noexcept nogil:
    """A quick test, which spares most ASCII words `take_part`: has it a capital after its start?"""
    cdef i64 position, left
    cdef u64 capitals
    if not text.is_ascii or word.last + 8 > text.length:
        return True
    position = word.first + 1
    while True:
        # Of the ASCII that words hold, only capitals lack bit 5.
        capitals = ~load(<const u8*>text.data + position) & 0x2020202020202020ULL
        left = word.last - position
        if left < 8:
            return capitals & ((<u64>1 << 8 * left) - 1) != 0
        if capitals:
            return True
        position += 8


cdef inline int split_identifiers(CharacterTable table, Stretch* stretch) except -1 nogil:
    cdef const Word* word = stretch.words
    cdef const Word* next_name = word
    cdef Word rest, part
    while word < stretch.end:
        rest.first = rest.last = 0
        if word.traits & SPACED and may_have_parts(stretch.text, word):
            rest = word[0]
            take_part(table, stretch.text, &rest, &part)
        if rest.first < rest.last:
            append(stretch.out, &part, sizeof(Word))
            part = word[0]
            part.traits |= COMPOUND
            append(stretch.out, &part, sizeof(Word))
        else:
            append(stretch.out, word, sizeof(Word))
        if word.traits & SPACED and word >= next_name:
            next_name = emit_wholes(stretch, word) + 1
        while rest.first < rest.last:
            take_part(table, stretch.text, &rest, &part)
            append(stretch.out, &part, sizeof(Word))
        word += 1
    return 0
