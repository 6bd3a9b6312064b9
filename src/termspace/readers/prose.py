"""Whether a column holds something to search for, judged by its cells."""

import re
from collections.abc import Sequence
from typing import Any

from termspace.readers.table import as_text
from termspace.readers.values import LOOKS_TYPED, is_missing

_SAMPLE_CELLS = 100
_SENTENCE_CHARACTERS = 30
_LETTER = re.compile(r"[^\W\d_]")
_SIGN_OF_A_CODE = re.compile(r"[\d/@_]")


def sample(values: Sequence[Any], size: int = _SAMPLE_CELLS) -> list[Any]:
    """Cells that hold anything, from all along the column."""
    filled = list(filter(None, values))
    return [value for value in filled[:: len(filled) // size + 1] if not is_missing(value)]


def holds_words(cells: Sequence[Any]) -> bool:
    """Whether words are no rarer than numbers, dates, flags, addresses and codes."""
    return 2 * sum(_is_words(as_text(cell)[:200].strip()) for cell in cells) >= max(len(cells), 1)


def holds_sentences(cells: Sequence[Any]) -> bool:
    length = sum(len(cell) for cell in cells if isinstance(cell, str))
    return length >= _SENTENCE_CHARACTERS * len(cells) and holds_words(cells)


def _is_words(text: str) -> bool:
    is_code = text.isascii() and " " not in text and _SIGN_OF_A_CODE.search(text)
    is_typed = LOOKS_TYPED.fullmatch(text) and not text.startswith("[")  # a list may hold words
    return bool(_LETTER.search(text)) and not (is_code or is_typed)
