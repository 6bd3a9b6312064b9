"""Finding words: the one place that says where they start and end."""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from termspace._base._intrinsics cimport lowest_bit
from termspace._base._types cimport i64, u8, u16, u32, u64
from termspace._base._growable cimport load, reserve
from termspace._base._text cimport Text, character_at, put_utf8

from termspace.analysis.characters import classify


cdef enum:  # characters.Role
    SEPARATOR = 1
    PUNCTUATION = 2
    IGNORED = 3
    MARK = 4
    LETTER = 5
    UNSPACED = 6

cdef enum:
    BLOCK = 16  # characters classified at a time
    STRETCH = 2048  # characters scanned at a time, so that the words stay in the CPU's cache

cdef enum:  # the bit at which each field of an entry starts, above 4 bytes of folded UTF-8
    SIZE = 32
    TRAITS = 40
    ROLE = 48
    JOINED_ROLE = 56

ctypedef fused Character:
    u8
    u16
    u32

# An entry for each character, or 0 until its block is first met.
# Pages never written take no memory, and threads that race write the same values.
cdef u64[0x110000] entries


cdef u64 make_entry(u32 code, u64 role, u32 folded) noexcept nogil:
    cdef u64 entry = 0, size = 0, traits = 0, joined_role = role
    if role >= MARK:
        size = put_utf8(<u8*>&entry, folded if folded else code)
        traits = (0 if folded else UNFOLDED) | (ACCENTED if code >= 0x80 else 0)
    if role == PUNCTUATION:
        role, joined_role = SEPARATOR, IGNORED
    elif role == UNSPACED:
        joined_role = LETTER
    return entry | size << SIZE | traits << TRAITS | role << ROLE | joined_role << JOINED_ROLE


cdef int classify_block(u32 member) except -1 with gil:
    cdef u32 code, start = member - member % BLOCK
    for code in range(start, start + BLOCK):
        role, folded = classify(code)
        entries[code] = make_entry(code, role, folded)
    return 0


cdef inline u64 entry_of(u32 code) except 0 nogil:
    if entries[code] == 0:
        classify_block(code)
    return entries[code]


cdef inline u8 field(u64 entry, int start) noexcept nogil:
    return <u8>(entry >> start)


cdef i64 end_of_stretch(const Text* text, i64 start, int role_field) except -1 nogil:
    cdef i64 position
    for position in range(start + STRETCH, text.length):
        if field(entry_of(character_at(text, position)), role_field) == SEPARATOR:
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


cdef inline i64 read_word(
    const Character* text, i64 position, i64 stop, int role_field, u8* letters, Word* word
) except -1 nogil:
    """Read the word at `position` into `letters`, from `word.start`; return where it stopped."""
    cdef u64 entry = entries[text[position]], seen = 0
    cdef bint is_spaced = field(entry, role_field) == LETTER
    cdef u32 continuing = 1 << IGNORED | 1 << MARK | is_spaced << LETTER
    cdef i64 end = word.start, last = position
    cdef u32 utf8
    word.first = position
    while True:
        utf8 = <u32>entry
        memcpy(letters + end, &utf8, 4)
        end += field(entry, SIZE)
        seen |= entry
        position += 1
        last = position if utf8 else last  # a span never ends in an ignored character
        if position == stop:
            break
        entry = entry_of(text[position])
        if not continuing >> field(entry, role_field) & 1:
            break
    word.end = end
    word.last = last
    word.traits = WORD | field(seen, TRAITS) & UNFOLDED
    if is_spaced:
        word.traits |= SPACED | field(seen, TRAITS)
    return position


cdef inline void join_neighbours(Word* pair) noexcept nogil:
    cdef const Word* before = pair - 1
    cdef const Word* after = pair + 1
    pair[0] = Word(before.start, after.end, before.first, after.last, PAIR)
    pair.traits |= before.traits | after.traits


cdef i64 scan_unicode(
    const Character* text, i64 position, i64 stop, int role_field, u8* letters, Word* words
) except -1 nogil:
    cdef Word* word = words
    cdef u8 role, role_before = SEPARATOR
    cdef bint is_paired
    cdef i64 end = 0
    while position < stop:
        role = field(entry_of(text[position]), role_field)
        if role >= LETTER:
            is_paired = role == role_before  # only an unspaced word ends at one of its own kind
            word += is_paired
            word.start = end
            position = read_word(text, position, stop, role_field, letters, word)
            end = word.end
            if is_paired:
                join_neighbours(word - 1)
            word += 1
        else:
            position += 1
        role_before = role
    return word - words


@cython.final
cdef class Scanner:
    """Finds a text's words a stretch at a time, folding the characters that fold alone."""

    def __dealloc__(self):
        free(self.letters.data)
        free(self.found.data)

    cdef i64 scan(self, const Text* text, i64 start) except -1 nogil:
        """Replace `words` with those of the stretch at `start`, and return where it ends."""
        cdef int role_field = JOINED_ROLE if self.joined else ROLE
        cdef i64 stop = end_of_stretch(text, start, role_field)
        cdef i64 length = stop - start
        cdef i64 most_words = length // 2 + 1 if text.is_ascii else 2 * length
        cdef u8* letters = reserve(&self.letters, length if text.is_ascii else 4 * length)
        cdef Word* words = <Word*>reserve(&self.found, most_words * sizeof(Word))
        if text.is_ascii and not self.joined:
            self.count = scan_ascii(text, start, stop, letters, words)
        elif text.width == 1:
            self.count = scan_unicode(<u8*>text.data, start, stop, role_field, letters, words)
        elif text.width == 2:
            self.count = scan_unicode(<u16*>text.data, start, stop, role_field, letters, words)
        else:
            self.count = scan_unicode(<u32*>text.data, start, stop, role_field, letters, words)
        self.words = words
        return stop
