"""The words of a dictionary that are within some edits of another.

A segment's first typo reads its words into a table, by length, each with the set of its letters in
32 bits. An edit brings in at most one letter and takes away at most one, so comparing those sets
rules out nearly every word. The distances of the others are worked out (Wagner and Fischer, 1974,
with swaps).
"""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memset

from termspace._base._growable cimport append, reserve
from termspace._base._intrinsics cimport any_u64, dispatched, lowest_bit, prefetch
from termspace._base._types cimport u64
from termspace.query._walk cimport advance, append_word, start_at, word_width
from termspace.storage._pieces cimport damaged

cdef enum:
    REACH = 2  # cells on each side of the diagonal
    FAR = 3  # any greater distance
    STRIDE = 512  # sets of letters that are compared at a time

# After some characters of a word. Cell c is the distance to `depth + c - REACH` of the pattern's.
cdef struct Row:
    u32 character  # the last of them
    u8[2 * REACH + 2] cells

cdef struct Spelling:
    u32 length
    u32 letters


cdef inline u32 next_character(const u8** text, const u8* end) noexcept nogil:
    """Its bytes, as one number."""
    cdef u32 character = text[0][0]
    text[0] += 1
    while character >= 0xC0 and text[0] < end and text[0][0] >> 6 == 2:
        character = character << 8 | text[0][0]
        text[0] += 1
    return character


cdef inline Spelling spelling_of(const u8* text, i64 width) noexcept nogil:
    cdef Spelling spelling = Spelling(0, 0)
    cdef const u8* end = text + width
    while text < end:
        spelling.letters |= <u32> 1 << (next_character(&text, end) & 31)
        spelling.length += 1
    return spelling


cdef inline int fill_row(Row* row, i64 depth, const u32* pattern, i64 size) noexcept nogil:
    """Returns its least cell."""
    cdef int cell, distance, left = FAR, least = FAR
    cdef i64 taken
    for cell in range(2 * REACH + 1):
        taken, distance = depth + cell - REACH, FAR
        if 0 <= taken <= size:
            distance = min(left, <int> (row - 1).cells[cell + 1]) + 1
        if 0 < taken <= size:
            distance = min(distance, (row - 1).cells[cell] + (pattern[taken - 1] != row.character))
            if depth > 1 and taken > 1 and pattern[taken - 2] == row.character:
                if pattern[taken - 1] == (row - 1).character:
                    distance = min(distance, (row - 2).cells[cell] + 1)
        row.cells[cell] = left = min(distance, <int> FAR)
        least = min(least, left)
    row.cells[2 * REACH + 1] = FAR
    return least


cdef inline int distance(
    const u8* text, const u8* end, const u32* pattern, i64 size, int most_edits
) noexcept nogil:
    """Exact if it is at most `most_edits`."""
    cdef Row[3] rows
    cdef i64 at, depth = 0
    memset(rows, 0, sizeof(rows))
    for at in range(2 * REACH + 2):
        rows[2].cells[at] = at - REACH if 0 <= at - REACH <= size else FAR
    while text < end:
        rows[0], rows[1], depth = rows[1], rows[2], depth + 1
        rows[2].character = next_character(&text, end)
        if fill_row(&rows[2], depth, pattern, size) > most_edits:
            return FAR
    return rows[2].cells[size - depth + REACH] if size - depth <= REACH else FAR


cdef inline u32 beyond(u32 bits, u32 one, u32 two) noexcept nogil:
    """Clear the lowest bit if `one` is 1, and the next if `two` is."""
    bits &= bits - one
    return bits & (bits - two)


cdef dispatched compare_letters(
    const u32* letters, i64 size, u32 wanted, int lost, int gained, u8* are_near
) noexcept nogil:
    cdef i64 at
    for at in range(size):
        are_near[at] = not (
            beyond(wanted & ~letters[at], lost > 0, lost > 1)
            | beyond(letters[at] & ~wanted, gained > 0, gained > 1)
        )


@cython.final
cdef class Spellings:
    def __init__(self, Dictionary dictionary not None, bint has_tails):
        cdef Walk walk
        walk.entry = Buffer(NULL, 0, 0)
        try:
            with nogil:
                self.read(dictionary, has_tails, &walk)
        finally:
            free(walk.entry.data)

    def __dealloc__(self):
        free(self.text.data)
        free(self.ends.data)
        free(self.letters.data)
        free(self.terms.data)

    cdef int read(self, Dictionary dictionary, bint has_tails, Walk* walk) except -1 nogil:
        cdef i64 term, place, count = dictionary.count
        cdef i64* ends = <i64*> reserve(&self.ends, (count + 1) * sizeof(i64))
        cdef u32* letters = <u32*> reserve(&self.letters, count * sizeof(u32))
        cdef u32* terms = <u32*> reserve(&self.terms, count * sizeof(u32))
        cdef i64[LONGEST + 2] places
        ends[0] = 0
        start_at(walk, 0)
        for term in range(count):
            if not advance(walk, dictionary) or walk.scan.address.term != term:
                damaged(dictionary.pieces, "a page lacks some of its terms")
            append_word(&self.text, walk.entry.data, word_width(walk, has_tails))
            ends[term + 1] = self.text.size
        walk.entry.size = 0
        cdef Spelling* spellings = <Spelling*> reserve(&walk.entry, count * sizeof(Spelling))
        for term in range(count):
            spellings[term] = spelling_of(self.text.data + ends[term], ends[term + 1] - ends[term])
            spellings[term].length = min(spellings[term].length, <u32> LONGEST)
            self.starts[spellings[term].length + 1] += 1
        for place in range(LONGEST + 1):
            self.starts[place + 1] += self.starts[place]
        places = self.starts
        for term in range(count):
            place = places[spellings[term].length]
            letters[place], terms[place] = spellings[term].letters, term
            places[spellings[term].length] += 1
        return 0

    cdef int find(self, const u8* text, i64 width, int most_edits, Buffer* found) except -1 nogil:
        """Replace what `found` holds with a `Near` for each term within reach of the text."""
        cdef Spelling own = spelling_of(text, width)
        cdef Buffer memory = Buffer(NULL, 0, 0)
        cdef const u8* end = text + width
        cdef u32* pattern = <u32*> reserve(&memory, own.length * sizeof(u32))
        cdef i64 length, longer
        for length in range(own.length):
            pattern[length] = next_character(&text, end)
        found.size = 0
        try:
            for length in range(
                min(max(<i64> own.length - most_edits, 0), <i64> LONGEST),
                min(<i64> own.length + most_edits, <i64> LONGEST) + 1,
            ):
                # An edit that makes up the length cannot also take a letter away, or the reverse.
                longer = length - own.length if length < LONGEST else 0
                add_likely(
                    self, length, own.letters, most_edits - max(longer, 0),
                    most_edits + min(longer, 0), found,
                )
            keep_near(self, pattern, own.length, most_edits, found)
        finally:
            free(memory.data)
        return 0


cdef int add_likely(
    Spellings self, i64 length, u32 letters, int lost, int gained, Buffer* found
) except -1 nogil:
    cdef u8[STRIDE + 8] are_near
    cdef i64 eight, size, first = self.starts[length]
    cdef u64 flags
    cdef Near near = Near(0, 0)
    while first < self.starts[length + 1]:
        size = min(self.starts[length + 1] - first, <i64> STRIDE)
        compare_letters(<u32*> self.letters.data + first, size, letters, lost, gained, are_near)
        memset(are_near + size, 0, 8)
        for eight in range((size + 7) // 8):
            flags = (<any_u64*> are_near)[eight]
            while flags:
                near.term = (<u32*> self.terms.data)[first + 8 * eight + lowest_bit(flags) // 8]
                prefetch(<const i64*> self.ends.data + near.term)
                append(found, &near, sizeof(Near))
                flags &= flags - 1
        first += size
    return 0


cdef void keep_near(
    Spellings self, const u32* pattern, i64 length, int most_edits, Buffer* found
) noexcept nogil:
    cdef const i64* ends = <const i64*> self.ends.data
    cdef const u8* text = self.text.data
    cdef Near* near = <Near*> found.data
    cdef i64 at, term, kept = 0, size = found.size // sizeof(Near)
    for at in range(size):
        prefetch(text + ends[near[min(at + 8, size - 1)].term])
        term = near[at].term
        near[kept] = Near(
            term, distance(text + ends[term], text + ends[term + 1], pattern, length, most_edits)
        )
        kept += <int> near[kept].edits <= most_edits
    found.size = kept * sizeof(Near)
