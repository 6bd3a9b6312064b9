"""Completing and mending what was typed, from the words of the documents that a user may see."""

from typing import Protocol

from termspace._base.arrays import Bits
from termspace.indexing.settings import Settings
from termspace.query._expansion import find_words
from termspace.query._parser import OPERATORS, allowed_edits
from termspace.query._words import NO_WORDS
from termspace.query.interpreter import Interpreter
from termspace.query.values import check_text

_SHORTEST = 3  # letters; any shorter word is one edit from too many others

Near = tuple[str, int, int]  # a word, its edits and its df


class Lexicon(Protocol):
    """The words of the documents that pass some filters."""

    def find(self, word: str, edits: int, k: int) -> list[Near]:
        """The k nearest and then commonest words within those edits; for 0, with that prefix."""

    def holds_any(self, terms: tuple[str, ...]) -> bool: ...


class IndexLexicon:
    def __init__(self, interpreter: Interpreter, allowed: Bits | None) -> None:
        if not interpreter.wording.has_words:
            raise ValueError(NO_WORDS)
        self._interpreter, self._allowed = interpreter, allowed

    def find(self, word: str, edits: int, k: int) -> list[Near]:
        return find_words(self._interpreter.sections, word, edits, self._allowed, k)

    def holds_any(self, terms: tuple[str, ...]) -> bool:
        return self._interpreter.read(terms).count(self._allowed) > 0


class Speller:
    def __init__(self, lexicon: Lexicon, settings: Settings) -> None:
        settings.analyze("")  # an index that cannot read text says why
        self._lexicon, self._analyzer = lexicon, settings.analyzer
        self._fields = settings.fields or {}

    def _find(self, word: str, edits: int, k: int) -> list[str]:
        return [name for name, _, _ in self._lexicon.find(word, edits, k)]

    def complete(self, text: str, k: int) -> list[str]:
        """Words that start as the text's last does."""
        words = self._analyzer.words(check_text(text))
        if not words:
            return []
        last = max(words, key=lambda word: (word.end, -word.start))
        return self._find(last.folded, 0, k)

    def suggest(self, text: str) -> str:
        """The text, with the nearest and commonest word in place of each that finds nothing."""
        pieces: list[str] = []
        done, fields = 0, self._fields
        mended: dict[str, list[str]] = {}
        for word in self._analyzer.words(check_text(text)):
            typed, after = text[word.start : word.end], text[word.end : word.end + 1]
            is_syntax = typed in OPERATORS or after == "*" or (after == ":" and typed in fields)
            if word.is_compound or word.start < done or not word.terms or is_syntax:
                continue
            if word.folded not in mended:
                mended[word.folded] = self._nearest(word.folded, word.terms)
            for better in mended[word.folded]:
                pieces += text[done : word.start], better
                done = word.end
        return "".join(pieces) + text[done:]

    def _nearest(self, word: str, terms: tuple[str, ...]) -> list[str]:
        if sum(map(str.isalpha, word)) < _SHORTEST:
            return []
        if self._lexicon.holds_any(terms):
            return []
        return self._find(word, 2 if allowed_edits(word) else 1, 1)
