"""Users' text on a line of output: it must not steer a terminal, or shift a column."""

import re
import unicodedata

# Controls, line separators, the marks that reorder text, and lone surrogates.
ACTIVE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_ACTIVE_IN_LINE = rf"[{ACTIVE}\t\n]"  # slow to compile, and none is printable, so seldom needed


def spelled(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def for_terminal(text: str) -> str:
    r"""One line, in which ESC reads `\x1b`."""
    return text if text.isprintable() else re.sub(_ACTIVE_IN_LINE, spelled, text)


def width(text: str) -> int:
    """The cells that text takes: two for a Chinese character, none for a combining mark."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)


def trec_column(text: str, name: str, advice: str = "") -> str:
    """An escaped id would silently match no judgment, so it is refused."""
    if text.split() != [text] or for_terminal(text) != text:
        raise ValueError(
            f"a TREC run cannot hold the {name} {text!r}, since spaces part its columns{advice}"
        )
    return text
