"""What a metadata value may be, and how each is held as plain integers."""

from datetime import UTC, date, datetime, timedelta, timezone
from typing import Any

import numpy as np

from termspace._arrays import Array, Ints

STRING, NUMBER, BOOLEAN, DATE, LIST = KINDS = ("string", "number", "boolean", "date", "list")

# A tag beside each key restores the value's form. An aware time's tag is its UTC offset in seconds.
INTEGER, FLOAT = 0, 1
DAY, NAIVE = 86_400, 86_401

_EPOCH = datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=UTC)
_EPOCH_DAY = _EPOCH.toordinal()
_MICROSECOND = timedelta(microseconds=1)
MICROSECONDS_A_DAY = 86_400_000_000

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
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas need not be there
        return None
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | float):
        return plain(int(value) if isinstance(value, int) else float(value))
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())
    if isinstance(value, date):
        return date.fromordinal(value.toordinal())
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        if not all(isinstance(item, str) for item in value):
            raise TypeError("a list may hold only strings")
        items = [str.__str__(item) for item in value]
        return sorted(items) if isinstance(value, set | frozenset) else items
    raise TypeError(
        f"expected a string, number, boolean, date or list of strings, not {type(value).__name__}"
    )


def _from_numpy(value: np.generic) -> Any:
    if isinstance(value, np.datetime64):
        whole_days = np.datetime_data(value.dtype)[0] in ("Y", "M", "W", "D")
        moment = value.astype("M8[D]" if whole_days else "M8[us]").item()
        if isinstance(moment, int):
            raise ValueError(f"{value} is outside the years 1 to 9999")
        return moment
    if isinstance(value, np.floating):
        return float(value)
    return value if isinstance(value, np.timedelta64) else value.item()


def encode_moment(moment: date) -> tuple[int, int]:
    """Microseconds since 1970, and a tag. Dates and naive times count as UTC."""
    if not isinstance(moment, datetime):
        return (moment.toordinal() - _EPOCH_DAY) * MICROSECONDS_A_DAY, DAY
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
