"""`boost=`: a number field as the factors that the kernel multiplies scores by."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Scores
from termspace.columns.table import check_field
from termspace.columns.values import NUMBER, UNSET
from termspace.segments.snapshot import Part

MAX_BOOST = 1e20  # leaves float32 room for the score
_BLOCK = 16


class Boosts(NamedTuple):
    factors: Scores
    block_shares: Scores  # each block's highest factor over `most`, rounded up
    most: float


def check_boost(field: object, kinds: Mapping[str, str]) -> None:
    if not isinstance(field, str):
        raise TypeError(f"boost takes the name of a number field, not {field!r}")
    if check_field(field, kinds) not in (NUMBER, UNSET):
        raise TypeError(f"boost needs a number field, and {field!r} is a {kinds[field]}")


def boosts_of(part: Part, field: str) -> Boosts | None:
    """A document without the field has the factor 1. None if every one lacks it."""
    column = part.segment.metadata.fields.get(field)
    if column is None:
        return None
    given = np.append(1.0, column.dictionary.array().astype(np.float64))[column.ranks]
    given[part.deleted] = 0
    for value in (given.min(), given.max()):
        if not 0 <= value <= MAX_BOOST:
            raise ValueError(f"a boost must be from 0 to {MAX_BOOST:g}; {field!r} holds {value:g}")
    factors = given.astype(np.float32)
    most = float(factors.max()) or 1.0
    highest = np.maximum.reduceat(factors, np.arange(0, len(factors), _BLOCK))
    shares = (highest.astype(np.float64) / most).astype(np.float32)
    return Boosts(factors, np.nextafter(shares, np.float32(2)), most)
