from typing import Any

import numpy as np

from termspace._base.arrays import Array, Ints, Numbers, Scores

ENTRY: np.dtype[Any]

def row_sizes(spans: Ints, documents: Numbers, weights: Scores, rows: int) -> Numbers: ...
def fill_rows(
    spans: Ints,
    documents: Numbers,
    weights: Scores,
    cursors: Ints,
    entries: Array,
    first: int,
    last: int,
) -> None: ...
def originals(starts: Ints, entries: Array, least: float) -> Numbers: ...

class Prefixes:
    count: int
    size: int
    documents: Numbers
    costs: Ints
    def __init__(
        self, starts: Ints, entries: Array, terms: int, documents: Numbers, depth: float
    ) -> None: ...
