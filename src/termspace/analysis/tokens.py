"""What analysis gives besides terms, and working with a user's tokenizer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from termspace._base.arrays import Ints, Numbers
from termspace.errors import AnalyzerMismatchError

Tokenizer: TypeAlias = Callable[[str], Sequence[str]]
# For each word or run of words, the ways to hold it; each way is terms that are all needed.
Alternatives: TypeAlias = tuple[tuple[tuple[str, ...], ...], ...]

_REACH = 1000  # characters searched for a token, so that absent ones cannot cost quadratic time


class Word(NamedTuple):
    """A word of a text, before any n-grams are made."""

    folded: str
    terms: tuple[str, ...]  # none for a stop word; several only from a lookup
    position: int
    start: int  # text[start:end] is the word as it was typed
    end: int
    is_compound: bool  # an unspaced pair or a whole identifier, at its first part's position


class Written(NamedTuple):
    """A chunk's words before any n-grams are made, without its stop words."""

    words: Numbers  # folded but not stemmed
    terms: Numbers
    ends: Ints  # of each document's


class Tokens(NamedTuple):
    """A chunk of documents, in the numbers of the `TermReader` that read it.

    Within a document, positions never fall. A term can be at one position twice.
    """

    terms: Numbers
    ends: Ints  # of each document's tokens
    sizes: Ints  # of each document, in UTF-8
    positions: Numbers | None  # None if not asked for, or if each document's are 0, 1, 2...
    written: Written | None  # None if not asked for


@dataclass(frozen=True)
class Mismatched:
    """Stands in for a tokenizer that failed a saved analyzer's probes, and refuses all text."""

    given: Tokenizer
    digest: str  # the saved one, which a save must keep
    reason: str

    def __call__(self, text: str) -> Sequence[str]:
        raise AnalyzerMismatchError(self.reason)


def locate(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Each token's span, looking left to right and ignoring case; empty if it is not found."""
    lowered = _lower(text)
    spans = []
    start = end = 0
    for token in map(_lower, tokens):
        found = lowered.find(token, end, end + len(token) + _REACH)
        if found < 0:  # tokens may overlap, as a segmenter's alternatives do
            found = lowered.find(token, start, end + len(token))
        if found < 0:
            spans.append((end, end))
        else:
            start, end = found, max(end, found + len(token))
            spans.append((found, found + len(token)))
    return spans


def _lower(text: str) -> str:
    """Lower case in which every character keeps its position, whatever its neighbours."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
