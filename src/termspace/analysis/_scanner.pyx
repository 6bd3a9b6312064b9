"""Finding words: the one place that says where they start and end."""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from termspace._base._intrinsics cimport count_bits, dispatched, lowest_bit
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
    AT_ONCE = 6  # words; English has about 11 in 64 bytes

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


cdef inline void fold_ascii(u8* block, u8* found) noexcept nogil:
    """In 64 bytes, lower the letters, keep the digits and zero the rest, as compilers vectorise.

    Mark in `found` where there may be a joiner: + or #, or a digit after . or , (each pair of signs
    differs in one bit).
    """
    cdef i64 i
    cdef u8 lower
    for i in range(64):
        found[i] |= <u8>(<u8>(block[i] | 8) == c"+") | (
            <u8>(<u8>(block[i] | 2) == c".") & <u8>(<u8>(block[i + 1] - 48) < 10)
        )
    for i in range(64):
        lower = block[i] | 0x20
        block[i] = lower if (<u8>(lower - 97) < 26) | (<u8>(block[i] - 48) < 10) else 0


cdef inline u64 word_bits(const u8* folded) noexcept nogil:
    """One bit for each of 64 bytes, set inside words: small letters and digits all have bit 5."""
    cdef u64 bits = 0, flags
    cdef int i
    for i in range(8):
        flags = load(folded + 8 * i) >> 5 & 0x0101010101010101ULL
        bits |= (flags * 0x0102040810204080ULL) >> 56 << 8 * i  # gathers the 8 flags in a byte
    return bits


cdef dispatched find_words(
    u8* letters, i64 base, i64 stop, Word* words, i64* count, bint* may_join
) noexcept nogil:
    """Fold padded ASCII, and find its words from bit masks, with no branch on any one character."""
    cdef u64 inside = 0, after, starts, ends, last_bit = <u64>1 << 63
    cdef i64 i, opened = 0, closed = 0
    cdef Word* opening
    cdef Word* closing
    cdef u64[8] found = [0, 0, 0, 0, 0, 0, 0, 0]
    for i in range((stop - base) // 64 + 1):
        fold_ascii(letters + base + 64 * i, <u8*>found)
    while base <= stop:
        after = inside >> 63
        inside = word_bits(letters + base)
        after |= inside << 1
        starts, ends = inside & ~after, after & ~inside
        opening, closing = words + opened, words + closed
        opened, closed = opened + count_bits(starts), closed + count_bits(ends)
        while starts | ends:
            for i in range(AT_ONCE):  # any too many are written over later, or never read
                opening[i].start = base + lowest_bit(starts | last_bit)
                closing[i].end = base + lowest_bit(ends | last_bit)
                opening[i].traits = WORD | SPACED
                starts, ends = starts & (starts - 1), ends & (ends - 1)
            opening, closing = opening + AT_ONCE, closing + AT_ONCE
        base += 64
    for i in range(1, 8):
        found[0] |= found[i]
    count[0], may_join[0] = closed, found[0] != 0


cdef inline i64 scan_ascii(
    Scanner self, const Text* text, i64 start, i64 stop, Word* words, bint with_spans
) except -1 nogil:
    cdef i64 i, count, size = stop - start, offset = self.letters.size
    cdef u8* letters = self.letters.data
    cdef bint may_join
    memcpy(letters + offset, <const u8*>text.data + start, size)
    memset(letters + offset + size, 0, 65)
    find_words(letters, offset, offset + size, words, &count, &may_join)
    may_join &= self.table.has_joiners
    for i in range(count if with_spans or may_join or self.table.is_code else 0):
        words[i].first = words[i].start + start - offset
        words[i].last = words[i].end + start - offset
    return attach_joiners(self.table, text, letters, words, count) if may_join else count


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
    i64 position, i64 stop, const Buffer* letters, Word* words,
) except -1 nogil:
    cdef Word* word = words
    cdef u8 role, role_before = SEPARATOR
    cdef bint is_paired
    cdef i64 end = letters.size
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
        position = read_word(table, text, characters, position, stop, letters.data, word)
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

    cdef void clear(self) noexcept nogil:
        self.letters.size = self.found.size = self.split.size = self.count = 0

    cdef i64 scan(self, const Text* text, i64 start) except -1 nogil:
        """Replace `words` with those of the stretch at `start`, and return where it ends."""
        self.clear()
        return self.scan_more(text, start, True)

    cdef i64 scan_more(self, const Text* text, i64 start, bint with_spans) except -1 nogil:
        """The same, after the words that it has. Without spans, `first` and `last` may be unset."""
        cdef i64 stop = end_of_stretch(self.table, text, start)
        cdef i64 count, length = stop - start
        cdef bint is_plain = text.is_ascii and self.table.has_plain_ascii
        cdef i64 most_words = length // 2 + 1 if text.is_ascii else 2 * length
        cdef i64 most_letters = length if is_plain else 4 * length
        cdef Buffer* letters = &self.letters
        cdef Buffer* out = &self.found
        cdef Word* words = <Word*>reserve(out, (most_words + AT_ONCE + 1) * sizeof(Word))
        cdef Stretch stretch
        reserve(letters, most_letters)
        if is_plain:
            count = scan_ascii(self, text, start, stop, words, with_spans)
        elif text.width == 1:
            count = scan_unicode(self.table, text, <u8*>text.data, start, stop, letters, words)
        elif text.width == 2:
            count = scan_unicode(self.table, text, <u16*>text.data, start, stop, letters, words)
        else:
            count = scan_unicode(self.table, text, <u32*>text.data, start, stop, letters, words)
        letters.size += most_letters
        if self.table.is_code:
            out = &self.split
            stretch = Stretch(text, words, words + count, letters, out)
            split_identifiers(self.table, &stretch)
        else:
            out.size += count * sizeof(Word)
        self.words, self.count = <Word*>out.data, out.size // sizeof(Word)
        return stop
