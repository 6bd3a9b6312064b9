"""The Analyzer: the settings that turn text into terms."""

import unicodedata
import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

from termspace.analysis import probes
from termspace.analysis._pipeline import Pipeline
from termspace.analysis._reader import TermReader
from termspace.analysis.refiner import Lookup, Refiner
from termspace.analysis.rules import REVISION, RULES, rules_for
from termspace.analysis.settings import check_installed, check_settings, check_stopwords, stemmers
from termspace.analysis.tokens import Alternatives, Mismatched, Tokenizer, Word
from termspace.errors import AnalyzerMismatchError

_SETTINGS = ("stemmer", "stopwords", "ngrams", "char_ngrams", "fold_accents")
_FINGERPRINTS = ("_digest", "stemmer_version")
_DESCRIPTION = {"revision": int, "digest": str, "tokenizer": bool, "settings": Mapping}

AnyAnalyzer = TypeVar("AnyAnalyzer", bound="Analyzer")


@dataclass(frozen=True, init=False, repr=False)
class Analyzer:
    """Text in, terms out. By default, Unicode words folded by NFKC and case.

    Args:
        stemmer: A Snowball stemmer's name, such as "english".
        stopwords: "english", or the words to drop.
        ngrams: Runs of words as terms: n for 1 to n words, or (low, high).
        char_ngrams: Pieces of words as terms, in place of words: n characters, or (low, high).
            Punctuation is deleted first, so that "KX-TG67" and "KXTG67" give the same terms.
        fold_accents: Take accents off Latin, Greek and Cyrillic letters.
        tokenizer: "code", which gives each identifier whole and in its parts; or a function from
            text to a list of words, in place of our way to find them. Its words are still
            folded, stopped, stemmed and made into n-grams.
    """

    stemmer: str | None
    stopwords: frozenset[str] | None
    ngrams: tuple[int, int]
    char_ngrams: tuple[int, int] | None
    fold_accents: bool
    tokenizer: Tokenizer | Literal["code"] | None = field(hash=False)
    revision: int = field(init=False)  # of the rules for words: an index keeps its own
    _pipeline: Pipeline = field(compare=False, init=False)
    _refiner: Refiner = field(compare=False, init=False)

    def __init__(
        self,
        stemmer: str | None = None,
        stopwords: str | Iterable[str] | None = None,
        ngrams: int | tuple[int, int] = 1,
        char_ngrams: int | tuple[int, int] | None = None,
        fold_accents: bool = False,
        tokenizer: Tokenizer | Literal["code"] | None = None,
    ) -> None:
        settings = check_settings(stemmer, stopwords, ngrams, char_ngrams, fold_accents, tokenizer)
        check_installed(stemmer)
        self._assemble(settings, REVISION)

    def _assemble(
        self, settings: Mapping[str, Any], revision: int, lookup: Lookup | None = None
    ) -> Self:
        vars(self).update(settings, revision=revision)
        refiner = Refiner(
            rules_for(revision, self.stemmer),
            self.stemmer,
            self.stopwords or (),
            self.fold_accents,
            is_code=self.tokenizer == "code",
            lookup=lookup,
        )
        tokenizer = self.tokenizer if callable(self.tokenizer) else None
        vars(self).update(
            stopwords=refiner.stopwords or None,
            _refiner=refiner,
            _pipeline=Pipeline(refiner, tokenizer, self.ngrams, self.char_ngrams),
        )
        return self

    def _variant(self, lookup: Lookup | None = None, **changes: Any) -> Self:
        settings = self._arguments() | changes
        return object.__new__(type(self))._assemble(settings, self.revision, lookup)

    @property
    def user_tokenizer(self) -> Tokenizer | None:
        """The tokenizer if it is a function, which cannot be saved and may not suit threads."""
        if isinstance(self.tokenizer, Mismatched):
            return self.tokenizer.given
        return None if isinstance(self.tokenizer, str) else self.tokenizer

    @property
    def lookup(self) -> Lookup | None:
        return self._refiner.lookup

    @cached_property
    def cache_key(self) -> Hashable:
        """Equal only where the terms are. Analyzers themselves are equal whatever their lookups."""
        return self.with_lookup(None), self._refiner.lookup_token

    def __call__(self, text: str) -> list[str]:
        return self._pipeline.terms(text)

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """The same terms, as (term, start, end): `text[start:end]` is what gave the term."""
        return self._pipeline.spans(text)

    def positions(self, text: str) -> list[tuple[str, int]]:
        """The terms as they are indexed, each with the number of the word at which it starts.

        A dropped stop word keeps its number, and each part of an identifier has its own.
        """
        return self._pipeline.positions(text)

    def alternatives(self, text: str) -> Alternatives:
        """The same terms, grouped by word or run of words, and then by the lookup's choices.

        A document holds the text if, in every group, it has all the terms of some choice.
        """
        return self._pipeline.alternatives(text)

    def words(self, text: str) -> list[Word]:
        """Each word, stop words too, with its folded form and what it became."""
        return list(map(Word._make, self._pipeline.words(text)))

    def with_lookup(self, lookup: Lookup | None) -> Self:
        """An equal analyzer that stems only the words for which `lookup` knows no term.

        `lookup` takes a list of folded words, and gives a sequence of terms for each. A word is
        indexed under its first term, and searched under all. Answers are cached, so make a new
        analyzer when they change. The lookup is neither described nor pickled, so an index
        refuses it. Without a stemmer it is not used.
        """
        if lookup is self._refiner.lookup:
            return self
        variant = self._variant(lookup)
        known = {name: vars(self)[name] for name in _FINGERPRINTS if name in vars(self)}
        vars(variant).update(known)
        return variant

    @cached_property
    def stemmer_version(self) -> str:
        """Differs wherever the stems may."""
        stems = probes.digest(self._variant(tokenizer=None))
        return f"{probes.stemmer_build()} {unicodedata.unidata_version} {stems}"

    def upgraded(self) -> Self:
        """The same settings under the newest revision of the rules. Its stemmer must be here."""
        if self.stemmer and self.stemmer not in stemmers():
            raise ValueError(f"install a PyStemmer that has the {self.stemmer} stemmer first")
        settings = self._arguments() | {"tokenizer": self.user_tokenizer or self.tokenizer}
        return object.__new__(type(self))._assemble(settings, REVISION)

    def reader(self) -> TermReader:
        """A new compiled reader of many documents, for one thread."""
        return TermReader(self._pipeline)

    def describe(self) -> dict[str, Any]:
        """What `restore` needs, as values that JSON can hold."""
        settings = {
            "stemmer": self.stemmer,
            "stopwords": self.stopwords and sorted(self.stopwords),
            "ngrams": list(self.ngrams),
            "char_ngrams": self.char_ngrams and list(self.char_ngrams),
            "fold_accents": self.fold_accents,
        }
        return {
            "revision": self.revision,
            "digest": self._digest,
            "tokenizer": self.user_tokenizer is not None,
            "settings": settings | ({"tokenizer": "code"} if self.tokenizer == "code" else {}),
        }

    @classmethod
    def restore(cls, description: Mapping[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        """The analyzer described, under its own revision of the rules.

        A change in its terms is only a warning, so that an index can always be opened. But if
        `tokenizer` may be the cause, analysing any text raises AnalyzerMismatchError.
        """
        _check_description(description, tokenizer)
        try:
            settings = check_settings(**{"tokenizer": tokenizer, **description["settings"]})
        except (TypeError, ValueError) as error:
            raise ValueError(f"malformed analyzer description: {error}") from error
        analyzer = _revive(cls, settings, description["revision"])
        if analyzer._digest == description["digest"]:
            return analyzer
        if tokenizer is not None:
            has_probed_stems = analyzer.revision == 1 and analyzer.stemmer
            reason = (
                f"this tokenizer{', or this PyStemmer,' if has_probed_stems else ''} does not give "
                "the terms that the index was built with, so text cannot be searched for or added; "
                "use the original, or rebuild the index, as Index.upgrade does from stored text"
            )
            warnings.warn(reason, stacklevel=2)
            return analyzer._variant(tokenizer=Mismatched(tokenizer, description["digest"], reason))
        warnings.warn(
            "PyStemmer or Python's Unicode tables have changed since the index was built, "
            "so some words may miss their documents; rebuild the index, "
            "as `termspace upgrade` does from stored text",
            stacklevel=2,
        )
        vars(analyzer)["_digest"] = description["digest"]  # so that saving does not end the warning
        return analyzer

    @cached_property
    def _digest(self) -> str:
        if isinstance(self.tokenizer, Mismatched):
            return self.tokenizer.digest
        # Since revision 2 the stemmer is left out: an index's own words make up for its changes.
        return probes.digest(self._variant() if self.revision == 1 else self._variant(stemmer=None))

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*_SETTINGS, "tokenizer")}

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self._arguments() | {"stopwords": sorted(self.stopwords or ())}
        return _revive, (type(self), settings, self.revision)

    def __repr__(self) -> str:
        shown = self._arguments()
        if self.stopwords:
            is_english = self.stopwords == set(check_stopwords("english"))
            shown["stopwords"] = "english" if is_english else sorted(self.stopwords)
        if self.ngrams == (1, 1):
            del shown["ngrams"]
        call = f"Analyzer({', '.join(f'{k}={v!r}' for k, v in shown.items() if v)})"
        return call if self.revision == REVISION else f"<{call} of revision {self.revision}>"


def _revive(cls: type[AnyAnalyzer], settings: Mapping[str, Any], revision: int) -> AnyAnalyzer:
    """Pickles name this function."""
    if revision not in RULES:
        raise AnalyzerMismatchError(
            f"the index was built with revision {revision} of the analyzer, and this termspace "
            f"has revisions 1 to {REVISION}; upgrade termspace"
        )
    if (stemmer := settings["stemmer"]) and stemmer not in stemmers():
        warnings.warn(
            f"this PyStemmer has no {stemmer} stemmer, so new words are not stemmed; "
            "install a later PyStemmer",
            stacklevel=3,
        )
    return object.__new__(cls)._assemble(settings, revision)


def _check_description(description: object, tokenizer: Tokenizer | None) -> None:
    if not isinstance(description, Mapping) or not all(
        isinstance(description.get(key), kind) for key, kind in _DESCRIPTION.items()
    ):
        raise ValueError(f"malformed analyzer description: it needs {', '.join(_DESCRIPTION)}")
    if set(description["settings"]) - {"tokenizer"} != set(_SETTINGS):
        raise ValueError(f"malformed analyzer description: its settings must be {_SETTINGS}")
    if description["tokenizer"] and tokenizer is None:
        raise AnalyzerMismatchError(
            "the index was built with a tokenizer of your own; "
            "pass tokenizer= to Index.open or Index.upgrade"
        )
    if tokenizer is not None and not description["tokenizer"]:
        raise AnalyzerMismatchError(
            "the index was built without a tokenizer of your own; do not pass one"
        )
    if tokenizer is not None and not callable(tokenizer):
        raise TypeError(f"tokenizer must be None or a function of a str, not {tokenizer!r}")
