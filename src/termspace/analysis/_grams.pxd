"""The reader's word and character n-grams, made from term numbers without the GIL."""

from termspace._types cimport i64, u32
from termspace.analysis._buffer cimport Buffer, append
from termspace.analysis._pipeline cimport Sizes
from termspace.analysis._vocabulary cimport NUMBER_MASK, Vocabulary, term_size, term_start


cdef enum:
    IS_PAIR = 0x40000000  # on a number: a pair of unspaced characters, which joins no word n-gram


cdef inline int append_number(Buffer* out, u32 number) except -1 nogil:
    return append(out, &number, sizeof(u32))


cdef inline int append_term(Buffer* out, Vocabulary vocabulary, u32 number) except -1 nogil:
    return append(out, term_start(vocabulary, number), term_size(vocabulary, number))


cdef inline int add_word_grams(
    Vocabulary vocabulary, const u32* words, i64 count, Sizes sizes, Buffer* gram, Buffer* out
) except -1 nogil:
    cdef i64 first, last, size
    for first in range(count):
        if sizes.low == 1:
            append_number(out, words[first] & NUMBER_MASK)
        if words[first] & IS_PAIR:
            continue
        gram.size = 0
        append_term(gram, vocabulary, words[first])
        size = 1
        for last in range(first + 1, count):
            if words[last] & IS_PAIR:
                continue
            append(gram, b" ", 1)
            append_term(gram, vocabulary, words[last])
            size += 1
            if size >= sizes.low:
                append_number(out, vocabulary.number(gram.data, gram.size))
            if size == sizes.high:
                break
    return 0


cdef inline i64 next_character(const Buffer* utf8, i64 position) noexcept nogil:
    position += 1
    while position < utf8.size and utf8.data[position] & 0xC0 == 0x80:
        position += 1
    return position


cdef inline int add_pieces(
    Vocabulary vocabulary, const Buffer* padded, Sizes sizes, Buffer* out
) except -1 nogil:
    cdef i64 start = 0, end, size
    cdef bint is_whole, is_padding
    while start < padded.size - 1:
        end = start
        size = 0
        while size < sizes.high and end < padded.size:
            end = next_character(padded, end)
            size += 1
            is_whole = end - start == padded.size
            is_padding = end == 1
            if is_whole or (size >= sizes.low and not is_padding):
                append_number(out, vocabulary.number(padded.data + start, end - start))
        start = next_character(padded, start)
    return 0


cdef inline int add_character_grams(
    Vocabulary vocabulary, const u32* words, i64 count, Sizes sizes, Buffer* padded, Buffer* out
) except -1 nogil:
    cdef i64 i
    for i in range(count):
        padded.size = 0
        append(padded, b" ", 1)
        append_term(padded, vocabulary, words[i])
        append(padded, b" ", 1)
        add_pieces(vocabulary, padded, sizes, out)
    return 0
