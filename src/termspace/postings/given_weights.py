"""Vectors of given weights, such as SPLADE's, to the terms and lists of a segment."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, count
from typing import Any

import numpy as np

from termspace.postings._strings import Strings
from termspace.postings.invert import Inverted, invert


def invert_vectors(vectors: list[Any], first: int) -> Inverted:
    for position, vector in enumerate(vectors, first):
        if not isinstance(vector, Mapping):
            raise TypeError(f"vector {position} is {type(vector).__name__}, not a mapping")
    starts = np.cumsum([0, *map(len, vectors)])
    numbering: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(numbering.__getitem__, chain.from_iterable(vectors)), np.uint32)
    weights = np.fromiter(chain.from_iterable(each.values() for each in vectors), np.float64)
    if not ((weights >= 0) & (weights <= np.finfo(np.float32).max)).all():
        raise ValueError("weights must be finite and not negative")
    terms = Strings.encode(list(numbering))
    return invert(terms, starts, numbers, weights, np.zeros(len(vectors)), weighted=True)
