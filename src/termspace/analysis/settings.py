"""Checks on an Analyzer's arguments, each giving the value in the form that is kept."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from termspace.analysis.refiner import ENGLISH_STOPWORDS

LONGEST_GRAM = 32


def check_settings(
    stemmer: object,
    stopwords: object,
    ngrams: object,
    char_ngrams: object,
    fold_accents: object,
    tokenizer: object,
) -> dict[str, Any]:
    if stemmer is not None and not isinstance(stemmer, str):
        raise TypeError(f'stemmer must be None or a name such as "english", not {stemmer!r}')
    if not isinstance(fold_accents, bool | np.bool_):
        raise TypeError(f"fold_accents must be True or False, not {fold_accents!r}")
    is_code = isinstance(tokenizer, str) and tokenizer == "code"
    if not (tokenizer is None or is_code or callable(tokenizer)):
        raise TypeError(f'tokenizer must be None, "code" or a function of a str, not {tokenizer!r}')
    ngrams = check_sizes("ngrams", ngrams, low=1)
    if char_ngrams is not None:
        char_ngrams = check_sizes("char_ngrams", char_ngrams)
        if ngrams != (1, 1):
            raise ValueError("give ngrams or char_ngrams, not both")
        if is_code:
            raise ValueError('give tokenizer="code" or char_ngrams, not both')
    return {
        "stemmer": stemmer and str(stemmer),
        "stopwords": check_stopwords(stopwords),
        "ngrams": ngrams,
        "char_ngrams": char_ngrams,
        "fold_accents": bool(fold_accents),
        "tokenizer": tokenizer,
    }


def stemmers() -> list[str]:
    import Stemmer

    return list(Stemmer.algorithms())


def check_installed(stemmer: str | None) -> None:
    if stemmer is not None and stemmer not in (names := stemmers()):
        raise ValueError(f"stemmer must be None or one of {', '.join(names)}; not {stemmer!r}")


def check_stopwords(stopwords: object) -> list[str]:
    allowed = 'stopwords must be None, "english" or an iterable of str'
    if stopwords is None:
        return []
    if isinstance(stopwords, str):
        if stopwords != "english":
            raise ValueError(f"{allowed}, not {stopwords!r}")
        return ENGLISH_STOPWORDS.split()
    if not isinstance(stopwords, Iterable):
        raise TypeError(f"{allowed}, not {stopwords!r}")
    words = list(stopwords)
    for word in words:
        if not isinstance(word, str):
            raise TypeError(f"{allowed}, but holds {word!r}")
    return words


def check_sizes(name: str, sizes: Any, low: int | None = None) -> tuple[int, int]:
    """A range of n-gram sizes. A single size n means `low` to n, or n alone without `low`."""
    allowed = (
        f"{name} must be a size or a pair (low, high), with 1 <= low <= high <= {LONGEST_GRAM}"
    )
    pair = sizes if isinstance(sizes, tuple | list) else (low or sizes, sizes)
    if len(pair) != 2 or any(isinstance(n, bool) or not isinstance(n, Integral) for n in pair):
        raise TypeError(f"{allowed}; not {sizes!r}")
    if not 1 <= pair[0] <= pair[1] <= LONGEST_GRAM:
        raise ValueError(f"{allowed}; not {sizes!r}")
    return int(pair[0]), int(pair[1])
