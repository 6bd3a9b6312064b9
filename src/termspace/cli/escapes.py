"""Keeping users' text as text, in a spreadsheet, JSON and a TREC run."""

import re
from collections.abc import Callable
from json.encoder import encode_basestring

from termspace._base._strings import Strings
from termspace._base.plain_text import ACTIVE, spelled, trec_column
from termspace.cli._rows import longest_within

# Most output needs none of these patterns, so `re` compiles each when it is first used.
_ACTIVE_IN_CELL = f"[{ACTIVE}]"
_FORMULA = r"(?!-?[0-9]+(?:\.[0-9]+)?\Z)[\s\ufeff]*[-=+@＝＋－＠]"
# Some spreadsheets split at semicolons or tabs, and may then start a cell inside ours.
_INNER_FORMULA = r"""(?<=[;\t\n])(?=[ "]*[-=+@])"""
_NEEDS_QUOTES = r'[",;\t\n]'
_INERT = bytes(set(range(0x21, 0x7F)) - set(b'",;\\=@'))
_INERT_FIRST = _INERT.translate(None, b"-+")


def for_csv(text: str) -> str:
    text = re.sub(_INNER_FORMULA, "'", re.sub(_ACTIVE_IN_CELL, spelled, text.replace("\r\n", "\n")))
    if re.match(_FORMULA, text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if re.search(_NEEDS_QUOTES, text) else text


def inert_json(json: str) -> str:
    """The same JSON value, with every active character written as an escape."""
    return re.sub(_ACTIVE_IN_CELL, lambda found: f"\\u{ord(found[0]):04x}", json)


def for_json(text: str) -> str:
    """What goes between the quotes of a JSON string."""
    return inert_json(encode_basestring(text))[1:-1]


def for_trec(text: str) -> str:
    return trec_column(text, "id", "; use --format csv or json")


def escape_all(texts: Strings, escape: Callable[[str], str]) -> Strings:
    if longest_within(texts, _INERT_FIRST, _INERT) is not None:  # as most columns are
        return texts
    values = texts.tolist()
    escaped = {value: escape(value) for value in dict.fromkeys(values)}
    return Strings.encode(list(map(escaped.__getitem__, values)))
