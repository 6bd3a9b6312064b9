"""One text to its terms: the path that queries and snippets take."""

cimport cython
from libc.stdlib cimport free

from termspace._base._types cimport i64, u8
from termspace._base._growable cimport Buffer, append
from termspace._base._text cimport Text, append_utf8, decode, view_text
from termspace.analysis._scanner cimport Scanner
from termspace.analysis._table cimport (
    ACCENTED,
    COMPOUND,
    SPACED,
    UNFOLDED,
    WORD,
    CharacterTable,
    Word,
)
from termspace.analysis._vocabulary cimport TermTable

import re
from functools import cache
from itertools import islice, product

from termspace.analysis.tokens import locate


cdef enum:
    CACHED_WORDS = 50_000
    MOST_ALTERNATIVES = 256  # of one run of words
    KEPT_BYTES = 1 << 21  # in any one buffer of an idle WordFinder

cdef struct Place:  # of a term
    i64 first  # characters
    i64 last
    i64 position
    bint is_compound
    int alternative  # which of its word's terms it comes from: only a lookup can give several

character_table = cache(CharacterTable)
characters_with_points = re.compile("[-.,/:][0-9]|.", re.DOTALL).findall


@cython.final
cdef class Pipeline:
    """An analyzer's settings, in the form that compiled code reads. Safe from many threads."""

    def __cinit__(self, refiner, tokenizer, ngrams, char_ngrams):
        self.table = character_table(refiner.rules, bool(char_ngrams), refiner.is_code)
        self.tokenizer = tokenizer
        self.refiner = refiner
        self.refined_traits = (
            UNFOLDED
            | (WORD if refiner.stopwords else 0)
            | (SPACED if refiner.stemmer else 0)
            | (ACCENTED if refiner.fold_accents or refiner.rules.in_stems else 0)
        )
        self.drops_words = bool(refiner.stopwords) or tokenizer is not None
        self.ngrams.low, self.ngrams.high = ngrams
        self.char_ngrams.low, self.char_ngrams.high = char_ngrams or (0, 0)
        self.char_ngrams.joins_points = self.table.has_joiners
        self.has_grams = self.ngrams.high > 1 or self.char_ngrams.high > 0
        self.idle = []

    def terms(self, text):
        cdef WordFinder finder = borrow(self)
        terms = finder.analyze(self, text, False)
        give_back(self, finder)
        return terms

    def spans(self, text):
        cdef WordFinder finder = borrow(self)
        cdef list terms = finder.analyze(self, text, True)
        cdef const Place* places = <Place*>finder.places.data
        spans = [(terms[i], places[i].first, places[i].last) for i in range(len(terms))]
        give_back(self, finder)
        return spans

    def positions(self, text):
        cdef WordFinder finder = borrow(self)
        cdef list terms = finder.analyze(self, text, True)
        cdef const Place* places = <Place*>finder.places.data
        positions = [
            (terms[i], places[i].position)
            for i in range(len(terms))
            if not places[i].alternative
        ]
        give_back(self, finder)
        return positions

    def alternatives(self, text):
        cdef WordFinder finder = borrow(self)
        cdef list terms = finder.analyze(self, text, True), found = []
        cdef const Place* at = <Place*>finder.places.data
        cdef Py_ssize_t i
        for i in range(len(terms)):
            is_next_piece = self.char_ngrams.high and i and is_same_word(at + i - 1, at + i)
            if is_next_piece and at[i].alternative == at[i - 1].alternative:
                found[len(found) - 1][at[i].alternative].append(terms[i])
            elif at[i].alternative:
                found[len(found) - 1].append([terms[i]])
            else:
                found.append([[terms[i]]])
        give_back(self, finder)
        return tuple([tuple(map(tuple, each)) for each in found])

    def words(self, text):
        """For each word: its folded form, terms, position, span, and whether it is a compound."""
        cdef WordFinder finder = borrow(self)
        cdef list folded = self.refiner.fold(finder.list_words(self, text, False, True))
        cdef list terms = self.refiner.every_term(folded)
        cdef const Place* at = <Place*>finder.places.data
        words = [
            (folded[i], terms[i], at[i].position, at[i].first, at[i].last, at[i].is_compound)
            for i in range(len(folded))
        ]
        give_back(self, finder)
        return words

    cdef i64 append_terms(self, text, Buffer* data, Buffer* ends) except -1:
        """Append the UTF-8 of each of `terms(text)` to `data`, and return how many there are.

        After each, the size of `data` is appended to `ends` as an i64. No str is made, except
        for n-grams, a user's tokenizer, and a word that is stemmed for the first time.
        """
        cdef i64 before = ends.size
        cdef Output out = Output(data, ends, NULL, True)
        cdef WordFinder finder
        if self.has_grams:
            for term in self.terms(text):
                append_utf8(data, term)
                append(ends, &data.size, sizeof(i64))
        else:
            finder = borrow(self)
            finder.find(self, text, &out)
            give_back(self, finder)
        return (ends.size - before) // sizeof(i64)

    cdef list tokenize(self, text, name):
        """Call the user's tokenizer. `name` is what errors call the text."""
        tokens = self.tokenizer(text)
        if not isinstance(tokens, (list, tuple)):
            raise TypeError(
                f"the tokenizer must return a list of str, but gave {type(tokens).__name__} "
                f"for {name}"
            )
        for token in tokens:
            if not isinstance(token, str):
                raise TypeError(
                    f"the tokenizer must return a list of str, but gave a token of type "
                    f"{type(token).__name__} for {name}"
                )
        return [str.__str__(token) for token in tokens]


cdef inline bint is_same_word(const Place* one, const Place* other) noexcept:
    return one.position == other.position and one.first == other.first and one.last == other.last


cdef WordFinder borrow(Pipeline pipeline):
    return pipeline.idle.pop() if pipeline.idle else WordFinder(pipeline.table)


cdef int give_back(Pipeline pipeline, WordFinder finder) except -1:
    """Not called after an error, which may have left the finder's cache half written."""
    if not finder.is_large():
        pipeline.idle.append(finder)
    return 0


cdef struct Output:
    Buffer* data  # UTF-8
    Buffer* ends  # i64
    Buffer* places  # Place, or NULL if they are not wanted
    bint is_refined  # terms; otherwise words, as they were found


cdef inline int emit(Output* out, const u8* term, i64 size, const Place* place) except -1:
    append(out.data, term, size)
    append(out.ends, &out.data.size, sizeof(i64))
    return append(out.places, place, sizeof(Place)) if out.places else 0


@cython.final
cdef class WordFinder:
    """The memory that one call needs, and a cache of words' terms. For one thread at a time."""

    cdef Scanner scanner
    cdef TermTable cached  # words
    cdef Buffer firsts  # i64: word n has the cached terms from firsts[n] up to firsts[n + 1]
    cdef Buffer offsets  # i64: where each of those starts in `spellings`
    cdef Buffer spellings
    cdef Buffer data
    cdef Buffer ends
    cdef Buffer places

    def __cinit__(self, CharacterTable table):
        self.scanner = Scanner(table)
        self.forget()

    def __dealloc__(self):
        free(self.firsts.data)
        free(self.offsets.data)
        free(self.spellings.data)
        free(self.data.data)
        free(self.ends.data)
        free(self.places.data)

    cdef int forget(self) except -1:
        cdef i64 zero = 0
        self.cached = TermTable.__new__(TermTable)
        self.firsts.size = self.offsets.size = self.spellings.size = 0
        append(&self.firsts, &zero, sizeof(i64))
        return append(&self.offsets, &zero, sizeof(i64))

    cdef bint is_large(self) noexcept:
        return KEPT_BYTES < max(
            self.scanner.found.capacity,
            self.cached.data.capacity,
            self.data.capacity,
            self.ends.capacity,
            self.places.capacity,
        )

    cdef list analyze(self, Pipeline pipeline, text, bint with_places):
        """The text's terms. With `with_places`, `places` then has one for each."""
        cdef list terms = self.list_words(
            pipeline, text, True, with_places or pipeline.ngrams.high > 1
        )
        if not pipeline.has_grams:
            return terms
        cdef const Place* places = <Place*>self.places.data
        cdef Buffer* out = &self.ends if with_places else NULL
        self.ends.size = 0
        if pipeline.char_ngrams.high:
            terms = character_grams(terms, places, pipeline.char_ngrams, out)
        else:
            terms = word_grams(terms, places, pipeline.ngrams, out)
        self.places, self.ends = self.ends, self.places
        return terms

    cdef list list_words(self, Pipeline pipeline, text, bint is_refined, bint with_places):
        cdef Buffer* places = &self.places if with_places else NULL
        cdef Output out = Output(&self.data, &self.ends, places, is_refined)
        self.data.size = self.ends.size = self.places.size = 0
        append(&self.ends, &self.data.size, sizeof(i64))
        self.find(pipeline, text, &out)
        cdef const i64* ends = <i64*>self.ends.data
        cdef i64 i, count = self.ends.size // sizeof(i64) - 1
        return [decode(self.data.data + ends[i], ends[i + 1] - ends[i]) for i in range(count)]

    cdef int find(self, Pipeline pipeline, text, Output* out) except -1:
        if not isinstance(text, str):
            raise TypeError(f"the text to analyze must be a str, not {type(text).__name__}")
        if pipeline.tokenizer is None:
            return self.find_words(pipeline, text, out)
        return self.find_tokens(pipeline, text, out)

    cdef int find_words(self, Pipeline pipeline, string, Output* out) except -1:
        cdef Text text
        cdef const Word* word
        cdef const u8* letters
        cdef Place place = Place(0, 0, -1, False, 0)
        cdef i64 i, start = 0
        view_text(string, &text)
        while start < text.length:
            start = self.scanner.scan(&text, start)
            for i in range(self.scanner.count):
                word = self.scanner.words + i
                letters = self.scanner.letters.data + word.start
                place.first, place.last = word.first, word.last
                place.is_compound = word.traits & COMPOUND != 0
                place.position += not place.is_compound
                if out.is_refined and word.traits & pipeline.refined_traits:
                    self.emit_terms(pipeline, letters, word.end - word.start, place, out)
                else:
                    emit(out, letters, word.end - word.start, &place)
        return 0

    cdef int find_tokens(self, Pipeline pipeline, text, Output* out) except -1:
        cdef list tokens = pipeline.tokenize(text, "this text")
        cdef list spans = locate(tokens, text) if out.places else None
        cdef Buffer* letters = &self.scanner.letters
        cdef Place place = Place(0, 0, 0, False, 0)
        for token in tokens:
            if spans is not None:
                place.first, place.last = spans[place.position]
            letters.size = 0
            append_utf8(letters, token)
            if out.is_refined:
                self.emit_terms(pipeline, letters.data, letters.size, place, out)
            else:
                emit(out, letters.data, letters.size, &place)
            place.position += 1
        return 0

    cdef int emit_terms(
        self, Pipeline pipeline, const u8* word, i64 size, Place place, Output* out
    ) except -1:
        if self.cached.count == CACHED_WORDS:
            self.forget()
        cdef i64 i, count = self.cached.count, number = self.cached.number(word, size)
        if number == count:
            self.remember(pipeline.refiner, decode(word, size))
        cdef const i64* firsts = <i64*>self.firsts.data
        cdef const i64* offsets = <i64*>self.offsets.data
        for i in range(firsts[number], firsts[number + 1]):
            emit(out, self.spellings.data + offsets[i], offsets[i + 1] - offsets[i], &place)
            place.alternative += 1
        return 0

    cdef int remember(self, refiner, str word) except -1:
        for term in refiner.every_term(refiner.fold([word]))[0]:
            append_utf8(&self.spellings, str.__str__(term))
            append(&self.offsets, &self.spellings.size, sizeof(i64))
        cdef i64 count = self.offsets.size // sizeof(i64) - 1
        return append(&self.firsts, &count, sizeof(i64))


cdef spellings(list words):
    """Each way to take one term of every word, starting with that of their first terms."""
    return islice(product(*words), MOST_ALTERNATIVES)


cdef list word_grams(list terms, const Place* places, Sizes sizes, Buffer* out):
    """Runs of words, shortest first. Compounds count as single words, but join no run."""
    cdef Py_ssize_t i, size
    cdef Place place
    cdef list kept = [], words = []  # for each word: where its first term is; all its terms
    for i in range(len(terms)):
        if places[i].is_compound:
            continue
        if places[i].alternative:
            words[len(words) - 1].append(terms[i])
        else:
            kept.append(i)
            words.append([terms[i]])
    cdef list firsts = [terms[i] for i in kept]
    cdef bint has_choice = sum(map(len, words)) > len(words)
    cdef list grams = terms[:] if sizes.low == 1 else []
    if out != NULL and grams:
        append(out, places, len(grams) * sizeof(Place))
    for size in range(max(sizes.low, 2), sizes.high + 1):
        for i in range(len(words) - size + 1):
            place = places[<Py_ssize_t>kept[i]]
            place.last = places[<Py_ssize_t>kept[i + size - 1]].last
            for run in spellings(words[i:i + size]) if has_choice else (firsts[i:i + size],):
                grams.append(" ".join(run))
                if out:
                    append(out, &place, sizeof(Place))
                place.alternative += 1
    return grams


cdef list character_grams(list words, const Place* places, Sizes sizes, Buffer* out):
    """Pieces of each word with a space on both sides. Each has the place of its whole word."""
    cdef Py_ssize_t i, size, start, margin
    cdef list grams = []
    for i in range(len(words)):
        padded = f" {words[i]} "
        if sizes.joins_points and not words[i].isalnum():
            padded = characters_with_points(padded)
        for size in range(min(sizes.low, len(padded)), min(sizes.high, len(padded)) + 1):
            margin = size == 1  # the padding alone would match everything
            for start in range(margin, len(padded) - size + 1 - margin):
                gram = padded[start:start + size]
                grams.append(gram if isinstance(gram, str) else "".join(gram))
                if out:
                    append(out, places + i, sizeof(Place))
    return grams
