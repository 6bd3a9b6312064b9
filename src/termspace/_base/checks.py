"""Checks of users' arguments, with errors that state what is allowed."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path

MAX_WEIGHT = 1e6  # of feedback, a synonym or a ranking


def check_integer(name: str, value: object, low: int) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
        value = int(value)
    if value < low:
        raise ValueError(f"{name} must be at least {low}, not {value}")
    return value


def check_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, above: bool = False
) -> float:
    """A finite number from `low` (excluded if `above`) to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    number = float(value)
    if not (math.isfinite(number) and low <= number <= high) or (above and number == low):
        opening = "(" if above or low == -math.inf else "["
        closing = ")" if high == math.inf else "]"
        raise ValueError(f"{name} must be in {opening}{low:g}, {high:g}{closing}, not {value}")
    return number


def check_many(name: str, values: object) -> None:
    """Refuse one string, mapping or table, which would be read by letter, key or column."""
    if hasattr(type(values), "batches") and hasattr(values, "columns"):  # a reader's `Documents`
        raise TypeError(
            f"{name} cannot be a reader's records; with records = list(read_documents(...)), pass "
            "[r.text for r in records], ids=[r.id for r in records] and "
            "metadata=[r.metadata for r in records]"
        )
    if (
        isinstance(values, str | bytes | Mapping)
        or hasattr(values, "columns")
        or not (isinstance(values, Iterable) or hasattr(values, "__getitem__"))
    ):
        raise TypeError(f"{name} must be a list or other iterable, not one {type(values).__name__}")


def local_path(path: str | os.PathLike[str]) -> Path:
    """Refuse a URL, which would otherwise become a folder named `s3:`."""
    # A Path has already made one slash of the two. One letter is a Windows drive.
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:[/\\]", os.fspath(path)):
        raise ValueError(
            f"{path} is a URL, and only local paths are read or written; "
            "mount the store, or copy the files to or from it"
        )
    return Path(path)
