"""Many documents to term numbers: the path that indexing takes.

A chunk goes through four steps, and only the first and a small part of the third hold the GIL:
note where each text lies; number its words; replace words by their terms, asking Python once
for each distinct word; add n-grams. A step that the analyzer does not need is skipped. Tokens'
positions are traced only when they are asked for and cannot be guessed.
"""

cimport cython
from cpython.tuple cimport PyTuple_GET_ITEM
from libc.stdlib cimport free
from libc.string cimport memcpy

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport i64, u8, u32
from termspace._base._growable cimport Buffer, address_of, append, reserve
from termspace.analysis._grams cimport (
    FULL,
    IS_COMPOUND,
    Grams,
    append_number,
    count_grams,
    number_grams,
    spell_pieces,
    spell_runs,
)
from termspace.analysis._pipeline cimport Pipeline
from termspace.analysis._scanner cimport Scanner
from termspace.analysis._table cimport COMPOUND, SPACED, WORD, Word
from termspace._base._text cimport Text, append_utf8, decode, utf8_size, view_text
from termspace.analysis._vocabulary cimport NUMBER_MASK, TermTable, term_size, term_start

import numpy as np

from termspace.analysis.tokens import Tokens, Written

cdef u32 IS_RAW = 0x80000000U  # on a number: a word that has yet to be replaced by its term
cdef u8 END_OF_TOKEN = 0xFF  # never in UTF-8
cdef i64 LARGE_COPY = 1 << 20  # bytes worth releasing the GIL for

cdef enum:
    WORDS_AT_ONCE = 512  # enough to overlap their cache misses, and few enough to stay in the cache
    TEXTS_AHEAD = 4

cdef enum:  # in `terms`, besides numbers
    UNKNOWN = 0x7FFFFFFD
    WANTED = 0x7FFFFFFE
    DROPPED = 0x7FFFFFFF

cdef enum Source:
    SCANNED  # a text, for our scanner
    TOKENIZED  # a text that the user's tokenizer has split
    GIVEN  # a list of terms

cdef struct Document:
    Source source
    Text text
    i64 tokens  # how many of the chunk's tokens are this document's


cdef inline i64 token_size(const u8* token) noexcept nogil:
    cdef i64 size = 0
    while token[size] != END_OF_TOKEN:
        size += 1
    return size


cdef inline void prefetch_text(const Text* text) noexcept nogil:
    """Each text lies apart in memory, so the CPU cannot see the next one coming."""
    cdef i64 offset
    for offset in range(0, min(text.length * text.width, 512), 64):
        prefetch(<const u8*>text.data + offset)


cdef inline bint flag_words(
    const Word* words, i64 count, u32 traits, u32 flag, u32* numbers
) noexcept nogil:
    """Flag the numbers of the words that have any of the traits, and tell whether one does."""
    cdef u32 seen = 0
    cdef i64 i
    for i in range(count):
        numbers[i] |= flag * <u32>(words[i].traits & traits != 0)
        seen |= words[i].traits
    return seen & traits != 0


cdef object to_array(const Buffer* buffer, dtype):
    array = np.empty(buffer.size, np.uint8)
    cdef void* address = address_of(array)
    if buffer.size > LARGE_COPY:
        with nogil:
            memcpy(address, buffer.data, buffer.size)
    elif buffer.size:
        memcpy(address, buffer.data, buffer.size)
    return array.view(dtype)


@cython.final
cdef class TermReader:
    """Numbers the terms of chunk after chunk of documents. For one thread at a time."""

    cdef Pipeline pipeline
    cdef Scanner scanner
    cdef TermTable known  # words and terms alike
    cdef Buffer terms  # u32: for each word in `known`, its term's number
    cdef Buffer folded  # u32: for each word that has a term there, the number of its folded form
    cdef readonly i64 refined_words  # how many of those Python has been asked about
    cdef bint is_in_use
    # The rest is the current chunk's, kept for its memory.
    cdef Buffer documents  # Document
    cdef Buffer tokens  # UTF-8, each followed by END_OF_TOKEN
    cdef Buffer numbers  # u32
    cdef Buffer ends  # i64
    cdef Buffer sizes  # i64
    cdef Buffer spare  # u32
    cdef Buffer positions  # u32
    cdef Buffer spare_positions
    cdef Buffer words  # u32
    cdef Grams grams
    cdef i64 count
    cdef bint has_raw
    cdef bint has_unicode  # among the scanner's words
    cdef bint flags_compounds
    cdef bint has_compounds
    cdef bint traces_positions

    def __cinit__(self, Pipeline pipeline not None):
        self.pipeline = pipeline
        self.known = TermTable.__new__(TermTable)
        self.scanner = Scanner(pipeline.table)

    def __dealloc__(self):
        free(self.terms.data)
        free(self.folded.data)
        free(self.documents.data)
        free(self.tokens.data)
        free(self.numbers.data)
        free(self.ends.data)
        free(self.sizes.data)
        free(self.spare.data)
        free(self.positions.data)
        free(self.spare_positions.data)
        free(self.words.data)
        free(self.grams.letters.data)
        free(self.grams.words.data)

    def __len__(self):
        return self.known.count

    def forget(self):
        """Number terms from 0 again."""
        self.acquire()
        self.terms.size = self.folded.size = self.refined_words = 0
        with nogil:
            self.known.clear()
        self.is_in_use = False

    def vocabulary(self, numbers=None):
        """The UTF-8 of these terms, or of all, and its offsets. Some may be in no document."""
        cdef Buffer* data = &self.known.data
        cdef Buffer* offsets = &self.known.offsets
        self.acquire()
        try:
            if numbers is not None:
                data, offsets = &self.tokens, &self.ends
                self.copy_terms(numbers, data, offsets)
            return to_array(data, np.uint8), to_array(offsets, np.int64)
        finally:
            self.is_in_use = False

    cdef int copy_terms(self, const i64[::1] numbers, Buffer* data, Buffer* offsets) except -1:
        cdef i64 i, number
        data.size = offsets.size = 0
        append(offsets, &data.size, sizeof(i64))
        with nogil:
            for i in range(numbers.shape[0]):
                number = numbers[i]
                if not 0 <= number < self.known.count:
                    raise IndexError("no such term")
                append(data, term_start(self.known, number), term_size(self.known, number))
                append(offsets, &data.size, sizeof(i64))
        return 0

    def refined(self):
        """The numbers of folded words, and of their terms: each pair once, in order of the word.

        These cover every chunk so far. A word that is not listed is its own term, or is dropped.
        """
        self.acquire()
        try:
            terms, words = to_array(&self.terms, np.uint32), to_array(&self.folded, np.uint32)
        finally:
            self.is_in_use = False
        known = np.flatnonzero(terms < UNKNOWN)
        words, firsts = np.unique(words[known], return_index=True)
        return words.astype(np.int64), terms[known[firsts]].astype(np.int64)

    def read(self, documents, first=0):
        """Every token's term number, where each document's end, and each one's UTF-8 size.

        Errors count documents from `first`.
        """
        return self.read_tokens(documents, first)[:3]

    def read_tokens(self, documents, first=0, *, bint positions=False, bint words=False):
        """The same as `Tokens`, with their positions and their words if those are asked for."""
        held = tuple(documents)  # keeps the texts alive, whatever happens to the caller's list
        self.acquire()
        try:
            self.gather(held, first)
            self.flags_compounds = positions or self.pipeline.ngrams.high > 1
            with nogil:
                self.number_documents()
            if self.has_raw:
                self.refine_words()
            with nogil:
                self.make_terms(positions, words)
            written = self.written() if words else None
            if self.pipeline.has_grams:
                with nogil:
                    self.make_grams()
            return Tokens(
                to_array(&self.numbers, np.uint32),
                to_array(&self.ends, np.int64),
                to_array(&self.sizes, np.int64),
                to_array(&self.positions, np.uint32) if self.traces_positions else None,
                written,
            )
        finally:
            self.is_in_use = False

    cdef written(self):
        terms = to_array(&self.numbers, np.uint32)
        if self.pipeline.has_grams:
            terms &= NUMBER_MASK
        return Written(to_array(&self.words, np.uint32), terms, to_array(&self.ends, np.int64))

    cdef int acquire(self) except -1:
        if self.is_in_use:
            raise RuntimeError("this TermReader is in use; make one for each thread")
        self.is_in_use = True
        return 0

    cdef int gather(self, tuple documents, first) except -1:
        cdef i64 i
        self.count = len(documents)
        self.tokens.size = 0
        cdef Document* out = <Document*>reserve(&self.documents, self.count * sizeof(Document))
        for i in range(self.count):
            prefetch(<const u8*>PyTuple_GET_ITEM(documents, min(i + 32, self.count - 1)) + 32)
            document = documents[i]
            if isinstance(document, str):
                view_text(document, &out[i].text)
                out[i].source = SCANNED if self.pipeline.tokenizer is None else TOKENIZED
                if out[i].source == TOKENIZED:
                    tokens = self.pipeline.tokenize(document, f"document {first + i}")
                    out[i].tokens = self.gather_tokens(tokens, first + i)
            elif isinstance(document, (list, tuple)):
                out[i].source = GIVEN
                out[i].tokens = self.gather_tokens(document, first + i)
            else:
                raise TypeError(
                    f"document {first + i} must be a str or a list of str, "
                    f"not {type(document).__name__}"
                )
        return 0

    cdef i64 gather_tokens(self, tokens, position) except -1:
        cdef i64 count = 0
        for token in tokens:
            if not isinstance(token, str):
                raise TypeError(
                    f"the tokens of document {position} must be str, not {type(token).__name__}"
                )
            append_utf8(&self.tokens, token)
            append(&self.tokens, &END_OF_TOKEN, 1)
            count += 1
        return count

    cdef int number_documents(self) except -1 nogil:
        cdef const Document* documents = <Document*>self.documents.data
        cdef const u8* token = self.tokens.data
        cdef const u8* first_token
        cdef i64 i, end, size
        self.numbers.size = self.ends.size = self.sizes.size = 0
        self.has_raw = self.has_compounds = self.has_unicode = False
        self.scanner.clear()
        for i in range(self.count):
            first_token = token
            if i + TEXTS_AHEAD < self.count and documents[i + TEXTS_AHEAD].source == SCANNED:
                prefetch_text(&documents[i + TEXTS_AHEAD].text)
            if documents[i].source == SCANNED:
                self.scan_text(&documents[i].text)
            else:
                self.number_scanned()
                self.number_tokens(&documents[i], &token)
            if documents[i].source == GIVEN:
                size = max(token - first_token - 1, 0)
            else:
                size = utf8_size(&documents[i].text)
            end = self.numbers.size // sizeof(u32) + self.scanner.count
            append(&self.ends, &end, sizeof(i64))
            append(&self.sizes, &size, sizeof(i64))
        return self.number_scanned()

    cdef inline int scan_text(self, const Text* text) except -1 nogil:
        cdef i64 position = 0
        while position < text.length:
            position = self.scanner.scan_more(text, position, False)
            self.has_unicode |= not text.is_ascii
            if self.scanner.count >= WORDS_AT_ONCE or self.scanner.letters.size > LARGE_COPY:
                self.number_scanned()
        return 0

    cdef int number_scanned(self) except -1 nogil:
        """Number the scanner's words, which may be of several documents, and clear it."""
        cdef u32 raw_traits = self.pipeline.refined_traits
        cdef const Word* words = self.scanner.words
        cdef i64 count = self.scanner.count
        cdef u32* numbers = <u32*>reserve(&self.numbers, count * sizeof(u32))
        self.known.number_words(self.scanner.letters.data, words, count, numbers)
        self.numbers.size += count * sizeof(u32)
        if self.has_unicode or raw_traits & (WORD | SPACED):
            self.has_raw |= flag_words(words, count, raw_traits, IS_RAW, numbers)
        if self.flags_compounds and (self.has_unicode or self.pipeline.table.is_code):
            self.has_compounds |= flag_words(words, count, COMPOUND, IS_COMPOUND, numbers)
        self.has_unicode = False
        self.scanner.clear()
        return 0

    cdef int number_tokens(self, const Document* document, const u8** token) except -1 nogil:
        """Number the document's tokens, moving `token` past them."""
        cdef u32 flag = IS_RAW if document.source == TOKENIZED else 0
        cdef i64 size, _
        for _ in range(document.tokens):
            size = token_size(token[0])
            append_number(&self.numbers, self.known.number(token[0], size) | flag)
            token[0] += size + 1
        self.has_raw |= flag != 0
        return 0

    cdef int refine_words(self) except -1:
        with nogil:
            self.list_new_words()
        cdef const u32* new = <u32*>self.spare.data
        cdef i64 i, count = self.spare.size // sizeof(u32)
        cdef list words = [
            decode(term_start(self.known, new[i]), term_size(self.known, new[i]))
            for i in range(count)
        ]
        cdef list folded = self.pipeline.refiner.fold(words)
        cdef list terms = self.pipeline.refiner.terms(folded)
        cdef u32 number
        for i in range(count):
            number = self.number_of(folded[i], words[i], new[i])
            (<u32*>self.folded.data)[new[i]] = number
            number = self.number_of(terms[i], folded[i], number) if terms[i] else DROPPED
            (<u32*>self.terms.data)[new[i]] = number
        self.refined_words += count
        return 0

    cdef int list_new_words(self) except -1 nogil:
        """Put in `spare`, once each, the chunk's raw words whose terms are unknown."""
        cdef const u32* numbers = <u32*>self.numbers.data
        cdef i64 i, count = 0
        while self.terms.size < self.known.count * <i64>sizeof(u32):
            append_number(&self.terms, UNKNOWN)
        reserve(&self.folded, self.terms.size - self.folded.size)
        self.folded.size = self.terms.size
        self.spare.size = 0
        cdef u32* new = <u32*>reserve(&self.spare, self.numbers.size)
        cdef u32* terms = <u32*>self.terms.data
        for i in range(<i64>(self.numbers.size // sizeof(u32))):
            if numbers[i] & IS_RAW and terms[numbers[i] & NUMBER_MASK] == UNKNOWN:
                new[count] = numbers[i] & NUMBER_MASK
                terms[new[count]] = WANTED
                count += 1
        for i in range(count):
            terms[new[i]] = UNKNOWN  # as they must stay if refining is interrupted
        self.spare.size = count * sizeof(u32)
        return 0

    cdef inline i64 number_of(self, term, source, u32 source_number) except -1:
        """Folding and stemming leave most words as they are."""
        if term == source:
            return source_number
        self.tokens.size = 0
        self.gather_tokens((term,), None)
        return self.known.number(self.tokens.data, self.tokens.size - 1)

    cdef int make_terms(self, bint with_positions, bint with_words) except -1 nogil:
        cdef bint has_grams = self.pipeline.has_grams
        cdef bint has_gaps = self.has_raw and self.pipeline.drops_words
        self.traces_positions = with_positions and (has_grams or has_gaps or self.has_compounds)
        if self.traces_positions:
            self.trace_positions()
        if with_words:
            self.trace_words()
        if self.has_raw or self.has_compounds:
            self.replace_words(IS_COMPOUND if has_grams else 0)
        return 0

    cdef inline bint is_kept(self, u32 number) noexcept nogil:
        return not number & IS_RAW or (<u32*>self.terms.data)[number & NUMBER_MASK] != DROPPED

    cdef int trace_positions(self) except -1 nogil:
        cdef const u32* numbers = <u32*>self.numbers.data
        cdef const i64* ends = <i64*>self.ends.data
        cdef i64 document, i, position, start = 0, kept = 0
        self.positions.size = 0
        cdef u32* positions = <u32*>reserve(&self.positions, self.numbers.size)
        for document in range(self.count):
            position = -1
            for i in range(start, ends[document]):
                position += not numbers[i] & IS_COMPOUND
                positions[kept] = position
                kept += self.is_kept(numbers[i])
            start = ends[document]
        self.positions.size = kept * sizeof(u32)
        return 0

    cdef int trace_words(self) except -1 nogil:
        cdef const u32* numbers = <u32*>self.numbers.data
        cdef const u32* folded = <u32*>self.folded.data
        cdef i64 i, kept = 0
        cdef u32 word
        self.words.size = 0
        cdef u32* words = <u32*>reserve(&self.words, self.numbers.size)
        for i in range(<i64>(self.numbers.size // sizeof(u32))):
            word = numbers[i] & NUMBER_MASK
            words[kept] = folded[word] if numbers[i] & IS_RAW else word
            kept += self.is_kept(numbers[i])
        self.words.size = kept * sizeof(u32)
        return 0

    cdef void replace_words(self, u32 kept_flags) noexcept nogil:
        cdef const u32* terms = <u32*>self.terms.data
        cdef u32* numbers = <u32*>self.numbers.data
        cdef i64* ends = <i64*>self.ends.data
        cdef i64 document, i, start = 0, kept = 0
        cdef u32 number
        for document in range(self.count):
            for i in range(start, ends[document]):
                number = numbers[i]
                if number & IS_RAW:
                    number = terms[number & NUMBER_MASK] | number & IS_COMPOUND
                numbers[kept] = number & (NUMBER_MASK | kept_flags)
                kept += number != DROPPED  # with or without IS_COMPOUND
            start = ends[document]
            ends[document] = kept
        self.numbers.size = kept * sizeof(u32)

    cdef int make_grams(self) except -1 nogil:
        cdef const Document* documents = <Document*>self.documents.data
        cdef i64* ends = <i64*>self.ends.data
        cdef i64 document, i, made, start = 0
        self.spare.size = self.grams.letters.size = self.grams.words.size = 0
        self.spare_positions.size = 0
        for document in range(self.count):
            for i in range(start, ends[document]):
                made = self.spell_grams(documents[document].source, i, ends[document])
                self.trace_grams(i, made)
                if count_grams(&self.grams) >= FULL:
                    number_grams(self.known, &self.grams, &self.spare)
            number_grams(self.known, &self.grams, &self.spare)
            start = ends[document]
            ends[document] = self.spare.size // sizeof(u32)
        self.numbers, self.spare = self.spare, self.numbers
        self.positions, self.spare_positions = self.spare_positions, self.positions
        return 0

    cdef inline i64 spell_grams(self, Source source, i64 token, i64 end) except -1 nogil:
        """Spell the n-grams that start at a token, and return how many there are."""
        cdef const u32* numbers = <u32*>self.numbers.data + token
        cdef i64 before = count_grams(&self.grams)
        if source == GIVEN:
            append_number(&self.spare, numbers[0])
            return 1
        if self.pipeline.char_ngrams.high:
            spell_pieces(self.known, numbers[0], self.pipeline.char_ngrams, &self.grams)
        else:
            spell_runs(self.known, numbers, end - token, self.pipeline.ngrams, &self.grams)
        return count_grams(&self.grams) - before

    cdef inline int trace_grams(self, i64 token, i64 count) except -1 nogil:
        """Each n-gram has its first token's position."""
        cdef i64 _
        for _ in range(count if self.traces_positions else 0):
            append_number(&self.spare_positions, (<u32*>self.positions.data)[token])
        return 0
