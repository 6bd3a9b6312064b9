"""Merging groups of terms into one vocabulary."""

from collections.abc import Sequence

import numpy as np

from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Ints


def merge_terms(groups: Sequence[Strings]) -> tuple[Strings, list[Ints]]:
    """The distinct terms of all groups, ascending, and where each group's terms stand there."""
    together = Strings.concatenate(groups)
    order, repeats = sort_strings(together)
    ranks = np.empty(len(together), np.int64)
    ranks[order] = np.cumsum(~repeats) - 1
    ends = np.cumsum([len(group) for group in groups], dtype=np.int64)
    return together.take(order[~repeats].astype(np.int64)), np.split(ranks, ends)[:-1]
