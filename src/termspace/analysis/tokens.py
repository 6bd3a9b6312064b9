"""Working with a user's tokenizer."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

Tokenizer: TypeAlias = Callable[[str], Sequence[str]]

_REACH = 1000  # characters searched for a token, so that absent ones cannot cost quadratic time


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
