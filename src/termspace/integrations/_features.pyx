"""scikit-learn's "word", "char" and "char_wb" features, numbered with no Python object for each.

A text is spelled out in UTF-8 as a row of units, which are words or characters. An n-gram is then
the bytes from the start of one unit to the end of a later one.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport free
from libc.string cimport memmove

from termspace._base._growable cimport SLACK, Buffer, append, reserve
from termspace._base._text cimport Text, append_utf8, character_at, put_utf8, utf8_size, view_text
from termspace._base._types cimport i64, u8, u32
from termspace.analysis._scanner cimport Word
from termspace.analysis._vocabulary cimport TermTable

import numpy as np

from termspace._base._strings import Strings


cdef extern from "Python.h":  # the tests behind \w and \s in the `re` module
    bint Py_UNICODE_ISALNUM(Py_UCS4 character)
    bint Py_UNICODE_ISSPACE(Py_UCS4 character)

cdef enum:
    SPACE = 32
    BATCH = 256  # n-grams numbered at once

cdef u8[256] IS_WORD_CHARACTER = [chr(code).isalnum() or chr(code) == "_" for code in range(256)]


cdef inline bint is_word_character(u32 code) noexcept:
    return IS_WORD_CHARACTER[code] if code < 256 else Py_UNICODE_ISALNUM(code)


cdef inline bint is_space_at(const Text* text, i64 position) noexcept:
    return position < text.length and Py_UNICODE_ISSPACE(character_at(text, position))


cdef object copy_of(const Buffer* buffer, dtype):
    return np.frombuffer(buffer.data[:buffer.size], dtype)


cdef object number_strings(TermTable table, strings):
    cdef const i64[::1] offsets = strings.offsets
    # The table reads past the end of a term, as a Buffer allows.
    cdef const u8[::1] letters = np.append(strings.data, np.zeros(SLACK, np.uint8))
    cdef i64 at, size, first = 0, count = len(strings)
    all_numbers = np.empty(count, np.uint32)
    cdef u32[::1] numbers = all_numbers
    cdef Word[BATCH] spans
    while first < count:
        size = min(BATCH, count - first)
        for at in range(size):
            spans[at].start, spans[at].end = offsets[first + at], offsets[first + at + 1]
        table.number_words(&letters[0], spans, size, &numbers[first])
        first += size
    return all_numbers


def positions_in(known, wanted):
    """The position of each wanted string among the distinct known ones, or -1: a hash join."""
    cdef TermTable table = TermTable.__new__(TermTable)
    number_strings(table, known)
    positions = number_strings(table, wanted).view(np.int32)
    positions[positions >= len(known)] = -1
    return positions


@cython.final
cdef class FeatureReader:
    """The first three arguments are as in `TfidfVectorizer`.

    Words come from `tokenize`, or else are the runs of `shortest_word` or more word characters.
    """

    cdef str analyzer
    cdef i64 low, high, shortest_word
    cdef object preprocess, tokenize
    cdef TermTable table
    cdef i64 stop_words  # they have the table's first numbers
    cdef i64 documents  # read so far
    cdef Buffer letters  # UTF-8
    cdef Buffer units  # Word: spans of the letters
    cdef Buffer numbers  # u32

    def __init__(self, analyzer, ngram_range, preprocess, tokenize, shortest_word, stop_words):
        self.analyzer, self.preprocess, self.tokenize = str(analyzer), preprocess, tokenize
        self.low, self.high = ngram_range
        self.shortest_word = shortest_word
        self.table = TermTable.__new__(TermTable)
        self.spell_tokens(stop_words)
        self.number_units()
        self.stop_words = self.table.count

    def __dealloc__(self):
        free(self.letters.data)
        free(self.units.data)
        free(self.numbers.data)

    def __len__(self):
        return self.table.count

    def terms(self):
        """The terms by number. Some may be in no document."""
        return Strings(copy_of(&self.table.data, np.uint8), copy_of(&self.table.offsets, np.int64))

    def read(self, documents, i64 most):
        """Take documents from an iterator until they hold `most` features.

        Returns every feature's number, where each document's end, and each one's UTF-8 size.
        """
        cdef list ends = [], sizes = []
        self.numbers.size = 0
        for document in documents:
            sizes.append(self.read_document(document))
            ends.append(self.numbers.size // sizeof(u32))
            self.documents += 1
            if self.numbers.size >= most * <i64>sizeof(u32):
                break
        numbers = copy_of(&self.numbers, np.uint32)
        return numbers, np.array(ends, np.int64), np.array(sizes, np.int64)

    cdef i64 read_document(self, document) except -1:
        cdef Text text
        if isinstance(document, str):
            view_text(document, &text)
            size = utf8_size(&text)
            self.read_text(document if self.preprocess is None else self.preprocess(document))
            return size
        if not isinstance(document, (list, tuple)):
            raise TypeError(
                f"document {self.documents} must be a str or a list of str, "
                f"not {type(document).__name__}"
            )
        self.spell_tokens(document)
        self.number_units()
        return max(self.letters.size - 1, 0)

    cdef int read_text(self, string) except -1:
        cdef Text text
        if not isinstance(string, str):
            raise TypeError(f"document {self.documents} became {type(string).__name__}, not a str")
        view_text(string, &text)
        if self.analyzer == "word":
            if self.tokenize is None:
                self.spell_words(&text)
            else:
                self.spell_tokens(self.tokenize(string))
            return self.number_word_grams()
        if self.analyzer == "char":
            self.spell_characters(&text)
            return self.number_grams(self.low, self.high)
        return self.number_grams_within_words(&text)

    # Spelling out

    cdef inline int end_unit(self, i64 start) except -1:
        cdef Word* unit = <Word*>reserve(&self.units, sizeof(Word))
        unit.start, unit.end = start, self.letters.size
        self.units.size += sizeof(Word)
        return 0

    cdef inline int add_character(self, u32 code) except -1:
        cdef i64 start = self.letters.size
        self.letters.size += put_utf8(reserve(&self.letters, 4), code)
        return self.end_unit(start)

    cdef int spell_tokens(self, tokens) except -1:
        """A unit for each token, with a space after it."""
        self.letters.size = self.units.size = 0
        for token in tokens:
            if not isinstance(token, str):
                raise TypeError(
                    f"the tokens of document {self.documents} must be str, "
                    f"not {type(token).__name__}"
                )
            start = self.letters.size
            append_utf8(&self.letters, token)
            self.end_unit(start)
            append(&self.letters, b" ", 1)
        return 0

    cdef int spell_words(self, const Text* text) except -1:
        """The same for each run of word characters that is long enough."""
        cdef i64 first, start, end = 0, position = 0
        cdef Text view = text[0]  # a local copy, which writing letters cannot seem to change
        self.letters.size = self.units.size = 0
        cdef u8* letters = reserve(&self.letters, utf8_size(text) + 1)
        while position < view.length:
            first, start = position, end
            while position < view.length and is_word_character(character_at(&view, position)):
                end += put_utf8(letters + end, character_at(&view, position))
                position += 1
            if position - first >= self.shortest_word:
                self.letters.size = end
                self.end_unit(start)
                letters[end] = SPACE
                end += 1
            else:
                end = start
            position += 1
        return 0

    cdef int spell_characters(self, const Text* text) except -1:
        """A unit for each character. Two or more of white space become one space."""
        cdef i64 first, position = 0
        self.letters.size = self.units.size = 0
        while position < text.length:
            first = position
            while is_space_at(text, position):
                position += 1
            position = max(position, first + 1)
            self.add_character(SPACE if position - first > 1 else character_at(text, first))
        return 0

    # Numbering

    cdef inline int number_spans(self, const Word* spans, i64 count) except -1:
        cdef u32* numbers = <u32*>reserve(&self.numbers, count * sizeof(u32))
        self.table.number_words(self.letters.data, spans, count, numbers)
        self.numbers.size += count * sizeof(u32)
        return 0

    cdef int number_units(self) except -1:
        return self.number_spans(<Word*>self.units.data, self.units.size // sizeof(Word))

    cdef int number_grams(self, i64 low, i64 high) except -1:
        """Number every run of `low` to `high` units."""
        cdef const Word* units = <Word*>self.units.data
        cdef Word[BATCH] grams
        cdef i64 size, first, held = 0, count = self.units.size // sizeof(Word)
        for size in range(low, min(high, count) + 1):
            for first in range(count - size + 1):
                grams[held].start, grams[held].end = units[first].start, units[first + size - 1].end
                held += 1
                if held == BATCH:
                    self.number_spans(grams, held)
                    held = 0
                    PyErr_CheckSignals()
        return self.number_spans(grams, held)

    cdef int number_word_grams(self) except -1:
        cdef i64 before = self.numbers.size
        self.number_units()
        if self.stop_words:
            self.drop_stop_words(<u32*>(self.numbers.data + before))
        if self.low > 1:
            self.numbers.size = before
        return self.number_grams(max(self.low, 2), self.high)

    cdef void drop_stop_words(self, u32* numbers) noexcept:
        """Close up the units and their `numbers`; and their letters, if n-grams will span them."""
        cdef Word* units = <Word*>self.units.data
        cdef i64 at, size, kept = 0, end = 0, count = self.units.size // sizeof(Word)
        for at in range(count):
            if numbers[at] >= self.stop_words:
                if self.high > 1:
                    size = units[at].end - units[at].start
                    memmove(self.letters.data + end, self.letters.data + units[at].start, size + 1)
                    units[kept].start, units[kept].end = end, end + size
                    end += size + 1
                numbers[kept] = numbers[at]
                kept += 1
        self.units.size = kept * sizeof(Word)
        self.numbers.size -= (count - kept) * sizeof(u32)

    cdef int number_grams_within_words(self, const Text* text) except -1:
        """Each word has a space on both sides. One that is too short for an n-gram counts whole."""
        cdef i64 first, position = 0
        while position < text.length:
            if not is_space_at(text, position):
                self.letters.size = self.units.size = 0
                self.add_character(SPACE)
                first = position
                while position < text.length and not is_space_at(text, position):
                    self.add_character(character_at(text, position))
                    position += 1
                self.add_character(SPACE)
                self.number_grams(min(self.low, position - first + 2), self.high)
            position += 1
        return 0
