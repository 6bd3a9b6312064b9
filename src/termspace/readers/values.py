"""One cell as a number, a boolean, a date or a list. Each parser raises ValueError otherwise."""

import ast
import datetime
import math
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from termspace.readers.json_text import decode_json
from termspace.readers.table import as_text

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*|(?=\.))(?:\.[0-9]+)?(?:[eE][-+][0-9]+)?")
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(?:[, '’\xa0\u202f][0-9]{3})+(?:\.[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/])([0-9]{1,2})\2([0-9]{1,2})([T ].+)?")
_DAY_NUMBER = re.compile(r"[1-9][0-9]{4}(?:[.,][0-9]+)?")
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_SWAP_MARKS = str.maketrans(",.", ".,")
_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False}
_LARGEST_EXACT = 2**53
_NO_VALUE = frozenset(
    {"", "na", "n/a", "nan", "null", "none", "-", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
LOOKS_TYPED = re.compile(
    r"\W{0,3}\d[\d\WTZE]*|true|false|yes|no|\[.*\]|(?:\d\d? [a-z]+|[a-z]+\.? \d\d?),? \d{4}",
    re.IGNORECASE,
)


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _NO_VALUE
    return value is None or bool(value != value)


def parse_number(
    value: Any, *, decimal: str | None = None, semicolons: bool = False, declared: bool = False
) -> int | float:
    """Unless the column is `declared` numeric, codes such as 007, +44 and 12E3 are no numbers."""
    if isinstance(value, str):
        text = value.strip().replace("−", "-")
        if declared:
            text = text.strip("$€£¥₹% \xa0")
        if decimal == ",":
            text = text.translate(_SWAP_MARKS)
        if decimal and _GROUPED.fullmatch(text):
            text = re.sub(r"[^-.0-9]", "", text)
        if semicolons and not decimal and _MAYBE_THOUSANDS.fullmatch(text):
            raise ValueError(value)
        if not declared and not _PLAIN_NUMBER.fullmatch(text):
            raise ValueError(value)
        value = int(text) if text.lstrip("+-").isdecimal() else float(text)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise ValueError(value)
    if isinstance(value, int):
        if abs(value) > _LARGEST_EXACT:
            raise ValueError(value)
        return value
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(value)
    return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT else number


def parse_boolean(value: Any, *, declared: bool = False) -> bool:
    text = as_text(value).strip().lower()
    if text in _BOOLEANS:
        return _BOOLEANS[text]
    if declared and text in ("1", "0", "y", "n", "t", "f"):
        return text in "1yt"
    raise ValueError(value)


def is_day_number(value: Any) -> bool:
    """Whether this could be a date from 1927 to 2173 that a spreadsheet has left as a number."""
    return _DAY_NUMBER.fullmatch(as_text(value).strip()) is not None


def parse_date(
    value: Any, *, date_format: str | None = None, declared: bool = False
) -> datetime.date:
    """Without a format the year comes first or the month is named: 01/02/2024 is two days.

    In a `declared` column, 43538 is a spreadsheet's count of days.
    """
    if isinstance(value, datetime.date):
        return value
    text = as_text(value).strip()
    if date_format:
        try:
            moment = datetime.datetime.strptime(text, date_format)
        except (ValueError, re.error):
            return parse_date(text, declared=declared)
        return moment if moment.tzinfo or moment.time() != datetime.time() else moment.date()
    if declared and is_day_number(text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        moment = _DAY_ZERO + datetime.timedelta(seconds=seconds)
        return moment if seconds % 86_400 else moment.date()
    parts = _YEAR_FIRST.fullmatch(text)
    if parts is None:
        return _parse_named_month(text)
    day = datetime.date(int(parts[1]), int(parts[3]), int(parts[4]))
    return datetime.datetime.fromisoformat(f"{day}{parts[5]}") if parts[5] else day


def _parse_named_month(text: str) -> datetime.date:
    words = " ".join(re.split(r"[-,. ]+", text))
    for layout in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.datetime.strptime(words, layout).date()
    raise ValueError(text)


def parse_list(value: Any, *, declared: bool = False) -> list[str]:
    """A list as JSON or Python writes it; in a `declared` column also `a, b`, `a; b` or `a|b`."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        for parse in (decode_json, ast.literal_eval):
            try:
                items = parse(value.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            if isinstance(items, list):
                return parse_list(items)
    if isinstance(value, list):
        return [as_text(item) for item in value if item is not None]
    if not declared:
        raise ValueError(value)
    text = as_text(value)
    separator = next((mark for mark in "|;" if mark in text), ",")
    return [item for part in text.split(separator) if (item := part.strip())]
