"""Merging groups of terms into one vocabulary."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Ints
from termspace._base.batches import map_in_order

_TERMS_AT_ONCE = 1 << 17  # few enough to sort in the cache


def merge_ascending(groups: Sequence[Strings], threads: int) -> tuple[Strings, list[Ints]]:
    """`merge_terms` for groups that each ascend, a range of the alphabet at a time."""
    ranges = sum(map(len, groups)) // _TERMS_AT_ONCE
    if ranges < 2:
        return merge_terms(groups)
    largest = max(groups, key=len)
    pivots = [_term(largest, len(largest) * at // ranges) for at in range(1, ranges)]
    cuts = [[0, *(_count_below(each, pivot) for pivot in pivots), len(each)] for each in groups]

    def merge_range(at: int) -> tuple[Strings, list[Ints]]:
        pairs = zip(groups, cuts, strict=True)
        return merge_terms([group.between(*cut[at : at + 2]) for group, cut in pairs])

    merged, before, slots = [], 0, [np.empty(len(group), np.int64) for group in groups]
    for at, (terms, places) in enumerate(map_in_order(merge_range, range(ranges), threads)):
        for whole, cut, some in zip(slots, cuts, places, strict=True):
            whole[cut[at] : cut[at + 1]] = before + some
        merged.append(terms)
        before += len(terms)
    return Strings.concatenate(merged), slots


def _term(terms: Strings, number: int) -> bytes:
    return terms.data[terms.offsets[number] : terms.offsets[number + 1]].tobytes()


def _count_below(terms: Strings, pivot: bytes) -> int:
    return bisect_left(range(len(terms)), pivot, key=lambda number: _term(terms, number))


def merge_terms(groups: Sequence[Strings]) -> tuple[Strings, list[Ints]]:
    """The distinct terms of all groups, ascending, and where each group's terms stand there."""
    together = Strings.concatenate(groups)
    order, repeats = sort_strings(together)
    ranks = np.empty(len(together), np.int64)
    ranks[order] = np.cumsum(~repeats) - 1
    ends = np.cumsum([len(group) for group in groups], dtype=np.int64)
    return together.take(order.compress(~repeats).astype(np.int64)), np.split(ranks, ends)[:-1]
