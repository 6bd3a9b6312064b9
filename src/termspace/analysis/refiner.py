"""Words to terms: folding, stop words and stemming."""

import re
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from termspace.analysis.characters import fold, strip_accents
from termspace.analysis.endings import minding_endings
from termspace.analysis.rules import Rules

# For each of some folded words, the terms that it is known to have become: none if it is new.
Lookup: TypeAlias = Callable[[list[str]], Iterable[Sequence[str]]]

# The 33 words that Lucene stops. Longer lists take words that carry meaning, such as "fire".
ENGLISH_STOPWORDS = (
    "a an and are as at be but by for if in into is it no not of on or such "
    "that the their then there these they this to was will with"
)

_LONGEST_STEMMED = 255  # characters; some stemmers take quadratic time
_CONNECTOR = re.compile(r"[-_./:@\\]")


class Refiner:
    """Safe from many threads."""

    def __init__(
        self,
        rules: Rules,
        stemmer: str | None,
        stopwords: Iterable[str],
        fold_accents: bool,
        is_code: bool,
        lookup: Lookup | None,
    ) -> None:
        self.rules = rules
        self.stemmer = stemmer
        self.fold_accents = fold_accents
        self.is_code = is_code
        self.stopwords = frozenset(map(str.strip, self.fold(stopwords))) - {""}
        self.lookup = lookup if stemmer else None
        self.lookup_token = self.lookup and object()  # names it without keeping it alive
        self._local = threading.local()  # a PyStemmer object is not thread-safe

    def fold(self, words: Iterable[str]) -> list[str]:
        rules = self.rules
        folded = [fold(word, rules) for word in words]
        return [strip_accents(word, rules) for word in folded] if self.fold_accents else folded

    def terms(self, folded: list[str]) -> list[str]:
        """The term to index each folded word under, or "" for a word that is dropped."""
        if self.lookup:
            return [terms[0] if terms else "" for terms in self.every_term(folded)]
        return self._stem(self._stop(folded))

    def every_term(self, folded: list[str]) -> list[tuple[str, ...]]:
        """The terms to search for each folded word. Only the lookup can give it several."""
        words = self._stop(folded)
        known = list(map(tuple, self.lookup(words))) if self.lookup else [()] * len(words)
        new = [word for word, terms in zip(words, known, strict=True) if word and not terms]
        stems = iter(self._stem(new))
        return [
            terms or (next(stems),) if word else ()
            for word, terms in zip(words, known, strict=True)
        ]

    def _stop(self, words: list[str]) -> list[str]:
        stopwords = self.stopwords
        return ["" if word in stopwords else word for word in words] if stopwords else words

    def _stem(self, words: list[str]) -> list[str]:
        if not self.stemmer:
            return words
        if not hasattr(self._local, "stem"):
            self._local.stem = self._new_stemmer(self.stemmer)
        stem = self._local.stem
        # PyStemmer refuses lone surrogates, which are not printable; it stems "s" to nothing.
        stems = [
            stem(word) or word if len(word) <= _LONGEST_STEMMED and word.isprintable() else word
            for word in words
        ]
        respelled = self.rules.in_stems
        return [each.translate(respelled) for each in stems] if respelled else stems

    def _new_stemmer(self, name: str) -> Callable[[str], str]:
        import Stemmer

        if name not in Stemmer.algorithms():  # the analyzer was saved under a later PyStemmer
            return str
        stem: Callable[[str], str] = Stemmer.Stemmer(name, 0).stemWord
        if self.fold_accents and name in self.rules.endings:
            stem = minding_endings(stem, self.rules.endings[name].split(), self.rules)
        if self.is_code:
            return lambda word: word if _CONNECTOR.search(word) else stem(word)
        return stem
