"""Finding words: the one place that says where they start and end."""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memset

from termspace._intrinsics cimport lowest_bit
from termspace._types cimport i64, u8, u32, u64
from termspace.analysis._buffer cimport load, reserve
from termspace.analysis._text cimport Text, character_at, put_utf8

from termspace.analysis.characters import classify


cdef enum:  # characters.Role
    SEPARATOR = 1
    PUNCTUATION = 2
    IGNORED = 3
    MARK = 4
    LETTER = 5
    UNSPACED = 6

cdef enum:
    ROLE_BITS = 3
    ROLE_MASK = 7
    BLOCK = 16  # characters classified at a time
    STRETCH = 2048  # characters scanned at a time, so that the words stay in the CPU's cache

# For each character, `folded << ROLE_BITS | role`, or 0 until its block is first met.
# Pages never written take no memory, and threads that race write the same values.
cdef u32[0x110000] entries


cdef int classify_block(u32 member) except -1 with gil:
    cdef u32 code, start = member - member % BLOCK
    for code in range(start, start + BLOCK):
        role, folded = classify(code)
        entries[code] = folded << ROLE_BITS | role
    return 0


cdef inline u32 entry_of(u32 code) except 0 nogil:
    if entries[code] == 0:
        classify_block(code)
    return entries[code]


cdef inline u32 role_of(u32 entry, bint joined) noexcept nogil:
    cdef u32 role = entry & ROLE_MASK
    if role == PUNCTUATION:
        return IGNORED if joined else SEPARATOR
    return LETTER if joined and role == UNSPACED else role


cdef i64 end_of_stretch(const Text* text, i64 start, bint joined) except -1 nogil:
    cdef i64 position
    for position in range(start + STRETCH, text.length):
        if role_of(entry_of(character_at(text, position)), joined) == SEPARATOR:
            return position
    return text.length


cdef inline void fold_ascii(const u8* source, i64 size, u8* out) noexcept nogil:
    """Lower the letters, keep the digits and zero the rest, in a form compilers vectorise."""
    cdef i64 i
    cdef u8 lower
    for i in range(size):
        lower = source[i] | 0x20
        out[i] = lower if (<u8>(lower - 97) < 26) | (<u8>(source[i] - 48) < 10) else 0
    memset(out + size, 0, 64)


cdef inline u64 word_bits(const u8* folded) noexcept nogil:
    """One bit for each of 64 bytes, set inside words: small letters and digits all have bit 5."""
    cdef u64 bits = 0, flags
    cdef int i
    for i in range(8):
        flags = load(folded + 8 * i) >> 5 & 0x0101010101010101ULL
        bits |= (flags * 0x0102040810204080ULL) >> 56 << 8 * i  # gathers the 8 flags in a byte
    return bits


cdef i64 scan_ascii(const Text* text, i64 start, i64 stop, u8* letters, Word* words) noexcept nogil:
    """Find words from bit masks, with no branch on any one character."""
    cdef Word* opened = words
    cdef Word* closed = words
    cdef u64 inside = 0, after, starts, ends
    cdef i64 base
    fold_ascii(<const u8*>text.data + start, stop - start, letters)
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


cdef inline Word* close_word(Word* out, const Word* word, bint follows_unspaced) noexcept nogil:
    """Write the word, after the pair that it makes with the word before, if any."""
    cdef const Word* before
    if follows_unspaced:
        before = out - 1
        out[0] = Word(before.start, word.end, before.first, word.last, before.traits | PAIR)
        out.traits |= word.traits
        out += 1
    out[0] = word[0]
    return out + 1


cdef i64 scan_unicode(
    Text text, i64 start, i64 stop, bint joined, u8* letters, Word* words
) except -1 nogil:
    cdef Word* out = words
    cdef Word word = Word(0, 0, 0, 0, 0)
    cdef u32 code, entry, role, folded, state = SEPARATOR
    cdef bint follows_unspaced = False
    cdef i64 position
    for position in range(start, stop):
        code = character_at(&text, position)
        entry = entry_of(code)
        role = role_of(entry, joined)
        if role == IGNORED or (role == MARK and state == SEPARATOR):
            continue
        if role != MARK and (role != state or role == UNSPACED):
            if state != SEPARATOR:
                out = close_word(out, &word, follows_unspaced)
            follows_unspaced = role == state
            state = role
            word.start = word.end
            word.first = position
            word.traits = WORD | SPACED if role == LETTER else WORD
        if role != SEPARATOR:
            folded = entry >> ROLE_BITS
            word.traits |= 0 if folded else UNFOLDED
            word.traits |= ACCENTED if code >= 0x80 and state == LETTER else 0
            word.end += put_utf8(letters + word.end, folded if folded else code)
            word.last = position + 1
    if state != SEPARATOR:
        out = close_word(out, &word, follows_unspaced)
    return out - words


@cython.final
cdef class Scanner:
    """Finds a text's words a stretch at a time, folding the characters that fold alone."""

    def __dealloc__(self):
        free(self.letters.data)
        free(self.found.data)

    cdef i64 scan(self, const Text* text, i64 start) except -1 nogil:
        """Replace `words` with those of the stretch at `start`, and return where it ends."""
        cdef i64 stop = end_of_stretch(text, start, self.joined)
        cdef i64 length = stop - start
        cdef i64 most_words = length // 2 + 1 if text.is_ascii else 2 * length
        cdef u8* letters = reserve(&self.letters, length if text.is_ascii else 4 * length)
        self.words = <Word*>reserve(&self.found, most_words * sizeof(Word))
        if text.is_ascii and not self.joined:
            self.count = scan_ascii(text, start, stop, letters, self.words)
        else:
            self.count = scan_unicode(text[0], start, stop, self.joined, letters, self.words)
        return stop
