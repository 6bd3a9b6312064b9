"""Words to terms: folding, stop words and stemming."""

import threading
from collections.abc import Iterable

from termspace.analysis.characters import fold, strip_accents

# The 33 words that Lucene stops. Longer lists take words that carry meaning, such as "fire".
ENGLISH_STOPWORDS = (
    "a an and are as at be but by for if in into is it no not of on or such "
    "that the their then there these they this to was will with"
)

_LONGEST_STEMMED = 255  # characters; some stemmers take quadratic time


class Refiner:
    """Safe from many threads."""

    def __init__(self, stemmer: str | None, stopwords: Iterable[str], fold_accents: bool) -> None:
        self.stemmer = stemmer
        self.fold_accents = fold_accents
        self.stopwords = frozenset(map(str.strip, self._fold(stopwords))) - {""}
        self._local = threading.local()  # a PyStemmer object is not thread-safe

    def refine(self, words: list[str]) -> list[str]:
        """Each word's term, or "" for a word that is dropped."""
        words = self._fold(words)
        if stopwords := self.stopwords:
            words = ["" if word in stopwords else word for word in words]
        return self._stem(words) if self.stemmer else words

    def _fold(self, words: Iterable[str]) -> list[str]:
        folded = list(map(fold, words))
        return list(map(strip_accents, folded)) if self.fold_accents else folded

    def _stem(self, words: list[str]) -> list[str]:
        if not hasattr(self._local, "stem"):
            import Stemmer

            self._local.stem = Stemmer.Stemmer(self.stemmer, 0).stemWord
        stem = self._local.stem
        # PyStemmer refuses lone surrogates, which are not printable; it stems "s" to nothing.
        return [
            stem(word) or word if len(word) <= _LONGEST_STEMMED and word.isprintable() else word
            for word in words
        ]
