"""Documents that are mappings of fields, each a text, a list of texts, or missing."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from termspace._base.checks import MAX_WEIGHT, check_number
from termspace._base.missing import is_missing

Field: TypeAlias = str | list[str] | None

ITEM_GAP = 4096  # unused positions after each text of a list, which no phrase reaches across
NOT_KEPT_APART = "0.1.0 did not keep fields apart; run `termspace upgrade` on the index"


class FieldWeights(NamedTuple):
    """Each field's weight in the saved counts, and the one that a search gives it."""

    saved: tuple[float, ...]
    given: tuple[float, ...]

    @staticmethod
    def checked(given: Mapping[str, float], saved: Mapping[str, int] | None) -> "FieldWeights":
        """A field that is not named keeps its weight."""
        if type(given) is not dict and not isinstance(given, Mapping):
            raise TypeError(
                f"fields must map names to weights, as in {{'title': 3}}, not {given!r}"
            )
        saved = saved or {}
        weights: dict[str, float] = dict(saved)
        for name, weight in given.items():
            if name not in saved:
                raise ValueError(f"no field {name!r}; the index has {list(saved) or 'none'}")
            if type(weight) not in (int, float) or not 1 / MAX_WEIGHT <= weight <= MAX_WEIGHT:
                what = f"the weight of the field {name!r}"
                if 0 < check_number(what, weight, 0, MAX_WEIGHT) < 1 / MAX_WEIGHT:
                    raise ValueError(f"{what} must be 0 or at least {1 / MAX_WEIGHT:g}")
            weights[name] = abs(float(weight))
        if weights and not any(weights.values()):
            raise ValueError("fields leaves out every field; give one a weight above 0")
        return FieldWeights(tuple(saved.values()), tuple(weights.values()))

    @property
    def order(self) -> list[int]:
        """That of summing a count: first the unchanged fields, whose sum is exact."""
        return sorted(range(len(self.given)), key=lambda at: self.given[at] != self.saved[at])

    @property
    def counted(self) -> list[tuple[int, float]]:
        """In that order, the fields that are not left out, with their weights."""
        return [(at, self.given[at]) for at in self.order if self.given[at]]


def field_section(number: int) -> str:
    """The name of the section that holds a field's own lists."""
    return f"field{number}"


def plain_field(value: Any) -> Field:
    """The value with a null as None, and a list's nulls left out."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return None
    if not isinstance(value, list | tuple | np.ndarray):
        raise TypeError(f"must be a str or a list of str, not {type(value).__name__}")
    texts = [text for text in value if type(text) is str or not is_missing(text)]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"must be a str or a list of str, but holds {type(text).__name__}")
    return texts


def split_fields(
    documents: list[Any], first: int, fields: Mapping[str, int]
) -> list[list[str | list[str]]]:
    """For each field, its value in each document. Errors count documents from `first`."""
    for position, document in enumerate(documents, first):
        if type(document) is not dict and not isinstance(document, Mapping):
            raise TypeError(
                f"document {position} is {type(document).__name__}; "
                f"this index takes mappings with the fields {list(fields)}"
            )
        if not document.keys() <= fields.keys():
            unknown = next(name for name in document if name not in fields)
            raise ValueError(
                f"document {position} has the field {unknown!r}; the fields are {list(fields)}"
            )
    return [_column(documents, first, name) for name in fields]


def _column(documents: list[Any], first: int, name: str) -> list[str | list[str]]:
    column: list[str | list[str]] = []
    for document in documents:
        value = document.get(name)
        try:
            column.append(value if type(value) is str else plain_field(value) or "")
        except TypeError as error:
            position = first + len(column)
            raise TypeError(f"the field {name!r} of document {position} {error}") from None
    return column
