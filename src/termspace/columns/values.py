"""What a metadata value may be, and how each is held as plain integers or text."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np

from termspace._base.arrays import Array, Ints
from termspace._base.missing import is_missing

STRING, NUMBER, BOOLEAN, DATE, LIST = KINDS = ("string", "number", "boolean", "date", "list")
UNSET = "empty"  # in place of a kind, for a field that has only ever been given nulls

# A tag beside each key restores the value's form. An aware time's tag is its UTC offset in seconds.
INTEGER, FLOAT = 0, 1
DAY, NAIVE = 86_400, 86_401

_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)
_EPOCH_DAY = _EPOCH.toordinal()
_MICROSECOND = timedelta(microseconds=1)
MICROSECONDS_PER_DAY = 86_400_000_000

# A list's items are held as text. This Unicode noncharacter starts the text of a number.
NUMBER_MARK = "\ufdd0"

_ISO_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[Tt ][0-9]{2}:.+)?")
_HELD_AS_TEXT = (UUID, time, PurePath, IPv4Address, IPv6Address, IPv4Network, IPv6Network)

KIND_OF_TYPE: dict[type, str] = {
    str: STRING,
    bool: BOOLEAN,
    int: NUMBER,
    float: NUMBER,
    date: DATE,
    datetime: DATE,
    list: LIST,
}


def plain(value: Any) -> Any:
    """The value as exactly one of the types in KIND_OF_TYPE, or None if it stands for missing."""
    if isinstance(value, np.generic):
        value = _from_numpy(value)
    if type(value) in KIND_OF_TYPE and type(value) is not list:
        return value if value == value else None
    if is_missing(value):
        return None
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, _HELD_AS_TEXT):
        return str(value)
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, Decimal):
        return _from_decimal(value)
    if isinstance(value, Real):
        return plain(int(value) if isinstance(value, Integral) else float(value))
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())
    if isinstance(value, date):
        return date.fromordinal(value.toordinal())
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        items = [item for item in map(plain_item, value) if item is not None]
        if isinstance(value, set | frozenset):
            items.sort(key=lambda item: (isinstance(item, str), item))
        return items
    raise TypeError(
        f"expected a string, number, boolean, date or list, not {type(value).__name__}; "
        "convert it to one, or leave it out"
    )


def plain_item(item: Any) -> str | int | float | None:
    """As `plain`, for an item of a list. Equal numbers get one form, and a date is ISO text."""
    value: Any = item if isinstance(item, list | tuple) else plain(item)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool) or not isinstance(value, str | int | float | None):
        raise TypeError(f"a list may hold strings, numbers and dates, not {type(item).__name__}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def encode_item(item: str | int | float) -> str:
    """A string that starts with the mark gets a second, so that it is not taken for a number."""
    is_marked = not isinstance(item, str) or item.startswith(NUMBER_MARK)
    return f"{NUMBER_MARK}{item}" if is_marked else str(item)


def decode_item(text: str) -> str | int | float:
    if not text.startswith(NUMBER_MARK):
        return text
    for number in (int, float):
        with suppress(ValueError):
            return number(text[1:])
    return text[1:] if text.startswith(NUMBER_MARK, 1) else text


def _from_decimal(value: Decimal) -> int | float | None:
    if value.is_nan():
        return None
    number = float(value)
    return int(value) if number.is_integer() and value == int(value) else number


def _from_numpy(value: np.generic) -> Any:
    if isinstance(value, np.datetime64):
        whole_days = np.datetime_data(value.dtype)[0] in ("Y", "M", "W", "D")
        moment = value.astype("M8[D]" if whole_days else "M8[us]").item()
        if isinstance(moment, int):
            raise ValueError(f"{value} is outside the years 1 to 9999")
        return moment
    if isinstance(value, np.timedelta64):
        return float(value / np.timedelta64(1, "s"))
    if isinstance(value, np.float16 | np.float32):
        return float(np.format_float_scientific(value))  # the 4.7 that it prints, not 4.6999998...
    return float(value) if isinstance(value, np.floating) else value.item()


def iso_moment(text: str) -> date | None:
    """The date or time that a text such as 2020-12-31 or 2020-12-31T18:30:00Z spells, if any."""
    if not _ISO_MOMENT.fullmatch(text):
        return None
    try:
        return (date if len(text) == len("2020-12-31") else datetime).fromisoformat(text.upper())
    except ValueError:
        return None


def encode_moment(moment: date) -> tuple[int, int]:
    """Microseconds since 1970, and a tag. Dates and naive times count as UTC."""
    if not isinstance(moment, datetime):
        return (moment.toordinal() - _EPOCH_DAY) * MICROSECONDS_PER_DAY, DAY
    offset = moment.utcoffset()
    if offset is None:
        naive = moment if moment.tzinfo is None else moment.replace(tzinfo=None)
        return (naive - _EPOCH) // _MICROSECOND, NAIVE
    return (moment - _UTC_EPOCH) // _MICROSECOND, int(offset.total_seconds())


def decode_moment(key: int, tag: int) -> date:
    elapsed = key * _MICROSECOND
    if tag == DAY:
        return (_EPOCH + elapsed).date()
    if tag == NAIVE:
        return _EPOCH + elapsed
    offset = timedelta(seconds=tag)
    return (_EPOCH + (elapsed + offset)).replace(tzinfo=timezone(offset))


def are_moments(keys: Ints, tags: Array) -> bool:
    """Whether `decode_moment` can take every key and tag."""
    local = keys + np.where(tags < DAY, tags, 0).astype(np.int64) * 1_000_000
    least, most = encode_moment(datetime.min)[0], encode_moment(datetime.max)[0]
    return bool(((tags > -DAY) & (tags <= NAIVE) & (local >= least) & (local <= most)).all())


def flip_negatives(bits: Any) -> Any:
    """Turn float64 bits into int64s in the same order as the floats, and back again."""
    return bits ^ ((bits >> 63) & (2**63 - 1))
