"""How many matches have each value of a field."""

from collections.abc import Sequence
from datetime import date
from typing import Any, TypeAlias

import numpy as np

from termspace._base.arrays import Bits
from termspace.columns import _scans
from termspace.columns.column import Column
from termspace.columns.values import encode_moment

Facet: TypeAlias = dict[Any, int]


def count_values(column: Column, matches: Bits) -> Facet:
    """Of one segment. A list counts once under each of its items."""
    counts = np.zeros(len(column.dictionary) + 1, np.uint32)
    if column.documents is None:
        _scans.count_codes(matches, column.codes, counts)
    else:
        distinct = column.without_repeats
        _scans.count_items(matches, distinct.starts, distinct.codes, counts)
    [positions] = counts[1:].nonzero()
    values, numbers = column.values_at(positions), counts[1:][positions].tolist()
    facet = dict(zip(values, numbers, strict=True))
    if len(facet) < len(values):  # such as 1 and 1.0
        facet = dict.fromkeys(facet, 0)
        for value, number in zip(values, numbers, strict=True):
            facet[value] += number
    return facet


def summed(facets: Sequence[Facet]) -> Facet:
    """The largest count first, and of equal ones, the least value."""
    total = dict(facets[0]) if facets else {}
    for facet in facets[1:]:
        for value, count in facet.items():
            total[value] = total.get(value, 0) + count
    try:
        values = sorted(total)
    except TypeError:  # numbers beside strings in a list, or dates beside times
        values = sorted(total, key=_order_of_unlike)
    values.sort(key=total.__getitem__, reverse=True)
    return {value: total[value] for value in values}


def _order_of_unlike(value: Any) -> Any:
    return encode_moment(value) if isinstance(value, date) else (isinstance(value, str), value)
