"""Keeping users' text as text, in a terminal, a spreadsheet, JSON and a TREC run."""

import re
from collections.abc import Callable
from json.encoder import encode_basestring
from typing import Any

# Controls, line separators, the marks that reorder text, and lone surrogates.
_ACTIVE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_ACTIVE_IN_CELL = re.compile(f"[{_ACTIVE}]")
_ACTIVE_IN_LINE = re.compile(rf"[{_ACTIVE}\t\n]")
_FORMULA = re.compile(r"(?!-?[0-9]+(?:\.[0-9]+)?\Z)[\s\ufeff]*[-=+@＝＋－＠]")
# Some spreadsheets split at semicolons or tabs, and may then start a cell inside ours.
_INNER_FORMULA = re.compile(r"""(?<=[;\t\n])(?=[ "]*[-=+@])""")
_NEEDS_QUOTES = re.compile(r'[",;\t\n]')
_DOUBTFUL_START = re.compile(r"\n[-+\n]")
_INERT = bytes(set(range(0x21, 0x7F)) - set(b'",;\\=@'))


def _spelled(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def for_terminal(text: str) -> str:
    r"""One line, in which ESC reads `\x1b`."""
    return text if text.isprintable() else _ACTIVE_IN_LINE.sub(_spelled, text)


def for_csv(text: str) -> str:
    text = _INNER_FORMULA.sub("'", _ACTIVE_IN_CELL.sub(_spelled, text.replace("\r\n", "\n")))
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def inert_json(json: str) -> str:
    """The same JSON value, with every active character written as an escape."""
    return _ACTIVE_IN_CELL.sub(lambda found: f"\\u{ord(found[0]):04x}", json)


def for_json(text: str) -> str:
    """What goes between the quotes of a JSON string."""
    return inert_json(encode_basestring(text))[1:-1]


def for_trec(text: str) -> str:
    """An escaped id would silently match no judgment, so it is refused."""
    if text.split() != [text] or _ACTIVE_IN_LINE.search(text):
        raise ValueError(
            f"a TREC run cannot hold the id {text!r}, since spaces part its columns; "
            "use --format csv or json"
        )
    return text


def escape_all(values: list[Any], escape: Callable[[str], str]) -> list[str] | None:
    """Each string escaped, or None unless all are strings.

    Most columns need no escape in any format, which a few passes over their bytes can show.
    """
    try:
        joined = "\n".join(["", *values, ""])
    except TypeError:
        return None
    if joined.isascii() and not _DOUBTFUL_START.search(joined):
        line_feeds_and_active = joined.encode().translate(None, _INERT)
        if len(line_feeds_and_active) == len(values) + 1:
            return values
    escaped = {value: escape(value) for value in dict.fromkeys(values)}
    return list(map(escaped.__getitem__, values))
