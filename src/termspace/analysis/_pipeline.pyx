"""One text to a list of terms: the path that queries and snippets take."""

cimport cython

from termspace._base._types cimport i64
from termspace.analysis._scanner cimport ACCENTED, PAIR, SPACED, UNFOLDED, WORD, Scanner, Word
from termspace._base._text cimport Text, decode, view_text

from termspace.analysis.tokens import locate


cdef enum:
    CACHED_WORDS = 50_000
    LONGEST_CACHED = 40


@cython.final
cdef class Pipeline:
    """An analyzer's settings, in the form that compiled code reads."""

    def __cinit__(self, refiner, tokenizer, ngrams, char_ngrams):
        self.tokenizer = tokenizer
        self.refine = refiner.refine
        self.refined_traits = (
            UNFOLDED
            | (WORD if refiner.stopwords else 0)
            | (SPACED if refiner.stemmer else 0)
            | (ACCENTED if refiner.fold_accents else 0)
        )
        self.ngrams.low, self.ngrams.high = ngrams
        self.char_ngrams.low, self.char_ngrams.high = char_ngrams or (0, 0)
        self.cache = {}

    def terms(self, text):
        return analyze(self, text, None)

    def spans(self, text):
        spans = []
        terms = analyze(self, text, spans)
        return [(term, first, last) for term, (first, last) in zip(terms, spans)]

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


cdef list analyze(Pipeline self, text, list spans):
    """The text's terms. Unless `spans` is None, each term's (first, last) is added to it."""
    if not isinstance(text, str):
        raise TypeError(f"the text to analyze must be a str, not {type(text).__name__}")
    cdef list terms = []
    cdef list pairs = [] if self.ngrams.high > 1 else None
    if self.tokenizer is None:
        add_words(self, text, terms, spans, pairs)
    else:
        add_tokens(self, text, terms, spans)
    if self.char_ngrams.high:
        return character_grams(terms, spans, self.char_ngrams)
    if self.ngrams.high > 1:
        return word_grams(terms, spans, pairs, self.ngrams)
    return terms


cdef str refined(Pipeline self, str word):
    term = self.cache.get(word)
    if term is None:
        term = self.refine([word])[0]
        if len(word) <= LONGEST_CACHED:
            if len(self.cache) >= CACHED_WORDS:
                self.cache.clear()
            self.cache[word] = term
    return term


cdef int add_words(Pipeline self, string, list terms, list spans, list pairs) except -1:
    """Unless `pairs` is None, the positions in `terms` of unspaced pairs are added to it."""
    cdef Scanner scanner = Scanner.__new__(Scanner)
    cdef Text text
    cdef const Word* word
    cdef i64 i, position = 0
    scanner.joined = self.char_ngrams.high > 0
    view_text(string, &text)
    while position < text.length:
        position = scanner.scan(&text, position)
        for i in range(scanner.count):
            word = scanner.words + i
            term = decode(scanner.letters.data + word.start, word.end - word.start)
            if word.traits & self.refined_traits:
                term = refined(self, term)
                if not term:
                    continue
            if pairs is not None and word.traits & PAIR:
                pairs.append(len(terms))
            terms.append(term)
            if spans is not None:
                spans.append((word.first, word.last))
    return 0


cdef int add_tokens(Pipeline self, text, list terms, list spans) except -1:
    tokens = self.tokenize(text, "this text")
    places = None if spans is None else locate(tokens, text)
    for i, token in enumerate(tokens):
        term = refined(self, token)
        if term:
            terms.append(term)
            if spans is not None:
                spans.append(places[i])
    return 0


cdef list word_grams(list terms, list spans, list pairs, Sizes sizes):
    """Runs of words, shortest first. Unspaced pairs count as single words, but join no run."""
    cdef Py_ssize_t i, size
    cdef set skipped = set(pairs)
    cdef list kept = [i for i in range(len(terms)) if i not in skipped]
    cdef list words = [terms[i] for i in kept]
    cdef list grams = terms[:] if sizes.low == 1 else []
    for size in range(max(sizes.low, 2), sizes.high + 1):
        for i in range(len(words) - size + 1):
            grams.append(" ".join(words[i:i + size]))
            if spans is not None:
                spans.append((spans[kept[i]][0], spans[kept[i + size - 1]][1]))
    if spans is not None and sizes.low > 1:
        del spans[:len(terms)]
    return grams


cdef list character_grams(list words, list spans, Sizes sizes):
    """Pieces of each word with a space on both sides. Each has the span of its whole word."""
    cdef Py_ssize_t i, size, start, margin
    cdef list grams = []
    cdef str padded
    for i in range(len(words)):
        padded = f" {words[i]} "
        for size in range(min(sizes.low, len(padded)), min(sizes.high, len(padded)) + 1):
            margin = size == 1  # the padding alone would match everything
            for start in range(margin, len(padded) - size + 1 - margin):
                grams.append(padded[start:start + size])
                if spans is not None:
                    spans.append(spans[i])
    if spans is not None:
        del spans[:len(words)]
    return grams
