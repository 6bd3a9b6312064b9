"""Finding words: the one place that says where they start and end."""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from termspace._base._intrinsics cimport lowest_bit
from termspace._base._types cimport i64, u8, u16, u32, u64
from termspace._base._growable cimport load, reserve
from termspace._base._text cimport Text, character_at
from termspace.analysis._identifiers cimport Stretch, may_connect, split_identifiers
from termspace.analysis._joiners cimport is_attached, starts_fraction
from termspace.analysis._table cimport (
    BREAK,
    COMPOUND,
    FLAG,
    IGNORED,
    JOINER,
    KIND,
    LETTER,
    MARK,
    PLUS,
    ROLE,
    SEPARATOR,
    SIZE,
    SLASH,
    SPACED,
    TRAITS,
    UNFOLDED,
    UNSPACED,
    WORD,
    CharacterTable,
    Word,
    entry_of,
    field,
)


cdef enum:
    STRETCH = 2048  # characters scanned at a time, so that the words stay in the CPU's cache
    VECTOR = 16  # bytes that the CPU works on at once

ctypedef fused Character:
    u8
    u16
    u32


cdef i64 end_of_stretch(CharacterTable table, const Text* text, i64 start) except -1 nogil:
    cdef i64 position
    cdef u32 code
    for position in range(start + STRETCH, text.length):
        code = character_at(text, position)
        if field(entry_of(table, code), ROLE) == SEPARATOR:
            if not (table.is_code and may_connect(code)):
                return position
    return text.length


cdef inline bint fold_ascii(const u8* source, i64 size, u8* out) noexcept nogil:
    """Lower the letters, keep the digits and zero the rest, in a form compilers vectorise.

    Tell whether there may be a joiner: + or #, or a digit after . or , (each pair of signs
    differs in one bit). Both loops run over a padded copy, so that no bytes are left over.
    """
    cdef i64 i, padded = (size + VECTOR - 1) // VECTOR * VECTOR
    cdef u8 lower, found = 0
    memcpy(out, source, size)
    memset(out + size, 0, 64)
    for i in range(padded):
        found |= <u8>(<u8>(out[i] | 8) == c"+")
        found |= <u8>(<u8>(out[i] | 2) == c".") & <u8>(<u8>(out[i + 1] - 48) < 10)
    for i in range(padded):
        lower = out[i] | 0x20
        out[i] = lower if (<u8>(lower - 97) < 26) | (<u8>(out[i] - 48) < 10) else 0
    return found


cdef inline u64 word_bits(const u8* folded) noexcept nogil:
    """One bit for each of 64 bytes, set inside words: small letters and digits all have bit 5."""
    cdef u64 bits = 0, flags
    cdef int i
    for i in range(8):
        flags = load(folded + 8 * i) >> 5 & 0x0101010101010101ULL
        bits |= (flags * 0x0102040810204080ULL) >> 56 << 8 * i  # gathers the 8 flags in a byte
    return bits


cdef i64 scan_ascii(const u8* letters, i64 start, i64 stop, Word* words) noexcept nogil:
    """Find the words of folded ASCII from bit masks, with no branch on any one character."""
    cdef Word* opened = words
    cdef Word* closed = words
    cdef u64 inside = 0, after, starts, ends
    cdef i64 base
    for base in range(0, stop - start + 1, 64):
        after = inside >> 63
        inside = word_bits(letters + base)
        after |= inside << 1
        starts = inside & ~after
        ends = after & ~inside
        while starts:
            opened.start = base + lowest_bit(starts)
            opened.first = start + opened.start
            opened.traits = WORD | SPACED
            opened += 1
            starts &= starts - 1
        while ends:
            closed.end = base + lowest_bit(ends)
            closed.last = start + closed.end
            closed += 1
            ends &= ends - 1
    return closed - words


cdef i64 attach_joiners(
    CharacterTable table, const Text* text, u8* letters, Word* words, i64 count
) except -1 nogil:
    """Give the words from `scan_ascii` their joiners, and return how many words that leaves."""
    cdef const u8* source = <const u8*>text.data
    cdef const Word* following = words
    cdef Word* word = words
    cdef u64 entry
    while following < words + count:
        if word != following:
            word[0] = following[0]
        following += 1
        while True:
            entry = entry_of(table, source[word.last])
            if field(entry, ROLE) != JOINER or not is_attached(table, text, word.first, word.last):
                break
            letters[word.end] = source[word.last]
            if field(entry, KIND) <= SLASH:
                word.end, word.last = following.end, following.last
                following += 1
            else:
                word.end += 1
                word.last += 1
        word += 1
    return word - words


cdef inline i64 read_word(
    CharacterTable table, const Text* text, const Character* characters,
    i64 position, i64 stop, u8* letters, Word* word,
) except -1 nogil:
    """Read the word at `position` into `letters`, from `word.start`; return where it stopped."""
    cdef u64 entry = table.entries[characters[position]], seen = 0
    cdef bint is_spaced = field(entry, ROLE) in (LETTER, JOINER)
    cdef u32 continuing = 1 << MARK | is_spaced << LETTER
    cdef i64 end = word.start, last = position
    cdef u32 utf8
    cdef u8 role
    word.first = position
    while True:
        utf8 = <u32>entry
        memcpy(letters + end, &utf8, 4)
        end += field(entry, SIZE)
        seen |= entry
        position += 1
        last = position  # a span never ends in an ignored character
        while position < stop:
            entry = entry_of(table, characters[position])
            role = field(entry, ROLE)
            if continuing >> role & 1:
                break
            if role == JOINER and is_attached(table, text, word.first, position):
                continuing = continuing if field(entry, KIND) <= SLASH else 0
                break
            if role == IGNORED or role == JOINER and table.is_joined and field(entry, KIND) < PLUS:
                position += 1
            else:
                stop = position
        else:
            break
    word.end = end
    word.last = last
    word.traits = WORD | field(seen, TRAITS) & UNFOLDED
    if is_spaced:
        word.traits |= SPACED | field(seen, TRAITS)
    return position


cdef inline Word both(const Word* before, const Word* after, u32 traits) noexcept nogil:
    traits |= before.traits | after.traits
    return Word(before.start, after.end, before.first, after.last, traits)


cdef i64 scan_unicode(
    CharacterTable table, const Text* text, const Character* characters,
    i64 position, i64 stop, u8* letters, Word* words,
) except -1 nogil:
    cdef Word* word = words
    cdef u8 role, role_before = SEPARATOR
    cdef bint is_paired
    cdef i64 end = 0
    while position < stop:
        role = field(entry_of(table, characters[position]), ROLE)
        if role == JOINER and table.is_joined and starts_fraction(table, text, position):
            role = LETTER
        if role < LETTER:
            position += 1
            if role not in (BREAK, IGNORED):
                role_before = role
            continue
        is_paired = role == UNSPACED == role_before
        word += is_paired
        word.start = end
        position = read_word(table, text, characters, position, stop, letters, word)
        end = word.end
        if is_paired:
            (word - 1)[0] = both(word - 2, word, COMPOUND)
        if role == FLAG == role_before:
            (word - 1)[0] = both(word - 1, word, 0)
            role_before = SEPARATOR
        else:
            word += 1
            role_before = role
    return word - words


@cython.final
cdef class Scanner:
    """Finds a text's words a stretch at a time, folding the characters that fold alone."""

    def __cinit__(self, CharacterTable table not None):
        self.table = table

    def __dealloc__(self):
        free(self.letters.data)
        free(self.found.data)
        free(self.split.data)

    cdef i64 scan(self, const Text* text, i64 start) except -1 nogil:
        """Replace `words` with those of the stretch at `start`, and return where it ends."""
        cdef i64 stop = end_of_stretch(self.table, text, start)
        cdef i64 count, length = stop - start
        cdef bint is_plain = text.is_ascii and self.table.has_plain_ascii
        cdef i64 most_words = length // 2 + 1 if text.is_ascii else 2 * length
        cdef i64 most_letters = length if is_plain else 4 * length
        self.letters.size = 0
        cdef u8* letters = reserve(&self.letters, most_letters)
        cdef Word* words = <Word*>reserve(&self.found, most_words * sizeof(Word))
        cdef Stretch stretch
        cdef bint may_join
        if is_plain:
            may_join = fold_ascii(<const u8*>text.data + start, length, letters)
            count = scan_ascii(letters, start, stop, words)
            if may_join and self.table.has_joiners:
                count = attach_joiners(self.table, text, letters, words, count)
        elif text.width == 1:
            count = scan_unicode(self.table, text, <u8*>text.data, start, stop, letters, words)
        elif text.width == 2:
            count = scan_unicode(self.table, text, <u16*>text.data, start, stop, letters, words)
        else:
            count = scan_unicode(self.table, text, <u32*>text.data, start, stop, letters, words)
        if self.table.is_code:
            self.letters.size = most_letters
            self.split.size = 0
            stretch = Stretch(text, words, words + count, &self.letters, &self.split)
            split_identifiers(self.table, &stretch)
            words, count = <Word*>self.split.data, self.split.size // sizeof(Word)
        self.words, self.count = words, count
        return stop
