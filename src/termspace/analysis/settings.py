"""Checks on an Analyzer's arguments, each giving the value in the form that is kept."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from termspace.analysis.refiner import ENGLISH_STOPWORDS

LONGEST_GRAM = 32


def check_stemmer(stemmer: object) -> str | None:
    if stemmer is None:
        return None
    if not isinstance(stemmer, str):
        raise TypeError(f'stemmer must be None or a name such as "english", not {stemmer!r}')
    import Stemmer

    if stemmer not in (names := Stemmer.algorithms()):
        raise ValueError(f"stemmer must be None or one of {', '.join(names)}; not {stemmer!r}")
    return str(stemmer)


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
