"""The reader's word and character n-grams, made from term numbers without the GIL."""

from termspace._base._types cimport i64, u8, u32
from termspace._base._growable cimport Buffer, append, reserve
from termspace.analysis._pipeline cimport Sizes
from termspace.analysis._table cimport Word
from termspace.analysis._vocabulary cimport NUMBER_MASK, TermTable, term_size, term_start


cdef enum:
    IS_COMPOUND = 0x40000000  # on a number: it takes no position, and joins no word n-gram
    FULL = 64  # grams worth numbering at once

cdef struct Grams:  # spelled, but not yet numbered
    Buffer letters
    Buffer words  # Word, of which only the start and end are set


cdef inline int append_number(Buffer* out, u32 number) except -1 nogil:
    return append(out, &number, sizeof(u32))


cdef inline int append_term(Buffer* out, TermTable vocabulary, u32 number) except -1 nogil:
    return append(out, term_start(vocabulary, number), term_size(vocabulary, number))


cdef inline int add_gram(Grams* grams, i64 start, i64 end) except -1 nogil:
    cdef Word* word = <Word*>reserve(&grams.words, sizeof(Word))
    word.start = start
    word.end = end
    grams.words.size += sizeof(Word)
    return 0


cdef inline i64 count_grams(const Grams* grams) noexcept nogil:
    return grams.words.size // sizeof(Word)


cdef inline int number_grams(TermTable vocabulary, Grams* grams, Buffer* out) except -1 nogil:
    cdef i64 count = count_grams(grams)
    cdef u32* numbers = <u32*>reserve(out, count * sizeof(u32))
    vocabulary.number_words(grams.letters.data, <Word*>grams.words.data, count, numbers)
    out.size += count * sizeof(u32)
    grams.letters.size = grams.words.size = 0
    return 0


cdef inline int spell_runs(
    TermTable vocabulary, const u32* words, i64 count, Sizes sizes, Grams* grams
) except -1 nogil:
    """Add the runs of words that start with the first, shortest first."""
    cdef i64 i, size = 1, start = grams.letters.size
    append_term(&grams.letters, vocabulary, words[0] & NUMBER_MASK)
    if sizes.low == 1:
        add_gram(grams, start, grams.letters.size)
    if words[0] & IS_COMPOUND:
        return 0
    for i in range(1, count):
        if not words[i] & IS_COMPOUND:
            append(&grams.letters, b" ", 1)
            append_term(&grams.letters, vocabulary, words[i])
            size += 1
            if size >= sizes.low:
                add_gram(grams, start, grams.letters.size)
            if size == sizes.high:
                break
    return 0


cdef inline i64 next_character(
    const u8* padded, i64 position, i64 stop, bint joins_points
) noexcept nogil:
    if joins_points and padded[position] in (c".", c",", c"/", c":", c"-"):
        position += c"0" <= padded[position + 1] <= c"9"
    position += 1
    while position < stop and padded[position] & 0xC0 == 0x80:
        position += 1
    return position


cdef inline int spell_pieces(
    TermTable vocabulary, u32 word, Sizes sizes, Grams* grams
) except -1 nogil:
    """Add the pieces of the word with a space on both sides, or the whole if it is too short."""
    cdef i64 end, size, start = grams.letters.size, first = start
    append(&grams.letters, b" ", 1)
    append_term(&grams.letters, vocabulary, word & NUMBER_MASK)
    append(&grams.letters, b" ", 1)
    cdef const u8* padded = grams.letters.data
    cdef i64 stop = grams.letters.size
    while start < stop - 1:
        end = start
        size = 0
        while size < sizes.high and end < stop:
            end = next_character(padded, end, stop, sizes.joins_points)
            size += 1
            if (size >= sizes.low and end > first + 1) or end - start == stop - first:
                add_gram(grams, start, end)
        start = next_character(padded, start, stop, sizes.joins_points)
    return 0
