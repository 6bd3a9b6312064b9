"""The Analyzer: the settings that turn text into terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from termspace.analysis import probes
from termspace.analysis._pipeline import Pipeline
from termspace.analysis._reader import TermReader
from termspace.analysis.refiner import Refiner
from termspace.analysis.settings import check_sizes, check_stemmer, check_stopwords
from termspace.analysis.tokens import Tokenizer
from termspace.errors import AnalyzerMismatchError

_SETTINGS = ("stemmer", "stopwords", "ngrams", "char_ngrams", "fold_accents")
_DESCRIPTION = {"revision": int, "digest": str, "tokenizer": bool, "settings": Mapping}


@dataclass(frozen=True, init=False, repr=False)
class Analyzer:
    """Text in, terms out. By default, Unicode words folded by NFKC and case.

    Args:
        stemmer: A Snowball stemmer's name, such as "english".
        stopwords: "english", or the words to drop.
        ngrams: Runs of words as terms: n for 1 to n words, or (low, high).
        char_ngrams: Pieces of words as terms, in place of words: n characters, or (low, high).
            Punctuation is deleted first, so that "KX-TG67" and "KXTG67" give the same terms.
        fold_accents: Take accents off Latin and Greek letters.
        tokenizer: A function from text to a list of words, in place of our way to find them.
            Its words are still folded, stopped, stemmed and made into n-grams.
    """

    stemmer: str | None
    stopwords: frozenset[str] | None
    ngrams: tuple[int, int]
    char_ngrams: tuple[int, int] | None
    fold_accents: bool
    tokenizer: Tokenizer | None = field(hash=False)
    _pipeline: Pipeline = field(compare=False, init=False)

    def __init__(
        self,
        stemmer: str | None = None,
        stopwords: str | Iterable[str] | None = None,
        ngrams: int | tuple[int, int] = 1,
        char_ngrams: int | tuple[int, int] | None = None,
        fold_accents: bool = False,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        ngrams = check_sizes("ngrams", ngrams, low=1)
        if char_ngrams is not None:
            char_ngrams = check_sizes("char_ngrams", char_ngrams)
            if ngrams != (1, 1):
                raise ValueError("give ngrams or char_ngrams, not both")
        if not isinstance(fold_accents, bool | np.bool_):
            raise TypeError(f"fold_accents must be True or False, not {fold_accents!r}")
        if tokenizer is not None and not callable(tokenizer):
            raise TypeError(f"tokenizer must be None or a function of a str, not {tokenizer!r}")
        refiner = Refiner(check_stemmer(stemmer), check_stopwords(stopwords), bool(fold_accents))
        vars(self).update(
            stemmer=refiner.stemmer,
            stopwords=refiner.stopwords or None,
            ngrams=ngrams,
            char_ngrams=char_ngrams,
            fold_accents=refiner.fold_accents,
            tokenizer=tokenizer,
            _pipeline=Pipeline(refiner, tokenizer, ngrams, char_ngrams),
        )

    def __call__(self, text: str) -> list[str]:
        return self._pipeline.terms(text)

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """The same terms, as (term, start, end): `text[start:end]` is what gave the term."""
        return self._pipeline.spans(text)

    def reader(self) -> TermReader:
        """A new compiled reader of many documents, for one thread."""
        return TermReader(self._pipeline)

    def describe(self) -> dict[str, Any]:
        """What `restore` needs, as values that JSON can hold."""
        return {
            "revision": probes.REVISION,
            "digest": probes.digest(self),
            "tokenizer": self.tokenizer is not None,
            "settings": self._settings(),
        }

    @classmethod
    def restore(cls, description: Mapping[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        """The analyzer described, or AnalyzerMismatchError if it would give other terms now."""
        _check_description(description, tokenizer)
        try:
            analyzer = cls(**description["settings"], tokenizer=tokenizer)
        except (TypeError, ValueError) as error:
            raise ValueError(f"malformed analyzer description: {error}") from error
        if probes.digest(analyzer) != description["digest"]:
            raise AnalyzerMismatchError(
                "this tokenizer does not give the terms that the index was built with; "
                "pass the original one, or rebuild the index"
                if tokenizer is not None
                else "the analyzer no longer gives the terms that the index was built with: "
                "PyStemmer or Python's Unicode tables have changed; rebuild the index"
            )
        return analyzer

    def _settings(self) -> dict[str, Any]:
        return {
            "stemmer": self.stemmer,
            "stopwords": self.stopwords and sorted(self.stopwords),
            "ngrams": list(self.ngrams),
            "char_ngrams": self.char_ngrams and list(self.char_ngrams),
            "fold_accents": self.fold_accents,
        }

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (*self._settings().values(), self.tokenizer)

    def __repr__(self) -> str:
        shown = {name: getattr(self, name) for name in (*_SETTINGS, "tokenizer")}
        if self.stopwords:
            is_english = self.stopwords == set(check_stopwords("english"))
            shown["stopwords"] = "english" if is_english else sorted(self.stopwords)
        if self.ngrams == (1, 1):
            del shown["ngrams"]
        return f"Analyzer({', '.join(f'{k}={v!r}' for k, v in shown.items() if v)})"


def _check_description(description: object, tokenizer: Tokenizer | None) -> None:
    if not isinstance(description, Mapping) or not all(
        isinstance(description.get(key), kind) for key, kind in _DESCRIPTION.items()
    ):
        raise ValueError(f"malformed analyzer description: it needs {', '.join(_DESCRIPTION)}")
    if description["revision"] != probes.REVISION:
        raise AnalyzerMismatchError(
            f"the index was built with revision {description['revision']} of the analyzer, and "
            f"this termspace has revision {probes.REVISION}; rebuild the index"
        )
    if set(description["settings"]) != set(_SETTINGS):
        raise ValueError(f"malformed analyzer description: its settings must be {_SETTINGS}")
    if description["tokenizer"] and tokenizer is None:
        raise AnalyzerMismatchError(
            "the index was built with a tokenizer of your own; pass tokenizer= to Index.open"
        )
    if tokenizer is not None and not description["tokenizer"]:
        raise AnalyzerMismatchError("the index was built without a tokenizer; do not pass one")
    if tokenizer is not None and not callable(tokenizer):
        raise TypeError(f"tokenizer must be None or a function of a str, not {tokenizer!r}")
