"""Nulls, in the forms that Python, NumPy and pandas give them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

_FILL_OR_DROP = (
    'drop its row, or put an empty one in its place, as pandas\' column.astype(object).fillna("") '
    'and Polars\' column.fill_null("") do'
)


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas may be absent


def refusing_missing(noun: str, texts: Iterable[Any], first: int = 0) -> Iterator[Any]:
    """The same documents or queries, up to a null, which is an error. They count from `first`."""
    for position, text in enumerate(texts, first):
        if type(text) is not str and is_missing(text):
            raise TypeError(
                f"{noun} {position} is {type(text).__name__}: {text} marks a missing value; "
                + _FILL_OR_DROP
            )
        yield text
