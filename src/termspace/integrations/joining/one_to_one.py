"""The greedy matching: the best pair of all, then the best of the rows that are left, and so on.

It is found without listing every pair, by deferred acceptance (Gale and Shapley, 1962). Each left
row proposes to its neighbours from the nearest, and each right row keeps its best offer so far. As
both sides rank a pair by one score, the result is the greedy one whatever the order of proposals.
So a row needs only its first few neighbours, and more are fetched for those that run out.
"""

from collections import defaultdict
from typing import Any

import numpy as np

from termspace._base.arrays import Ints
from termspace.integrations.joining.neighbours import Links, Neighbours

FIRST_DEPTH = 8  # neighbours fetched for each row at first; also the most that a matched row keeps
GROWTH = 8
_ROW = (1 << 32) - 1


def one_to_one(neighbours: Neighbours, left_rows: int, right_rows: int) -> Links:
    """Of pairs with equal scores, the first left row's comes first, and then the first right's."""
    return _Matching(neighbours, right_rows).run(left_rows)


def _row_of(offer: Any) -> Any:
    return _ROW - (offer & _ROW)


class _Matching:
    """An offer is one integer: the score's bits above those of the left row, which are inverted.

    So the larger offer is the better one, and 0 is none.
    """

    def __init__(self, neighbours: Neighbours, right_rows: int) -> None:
        self._neighbours = neighbours
        self._held = np.zeros(right_rows, np.int64)
        # For a matched row: its next offers, to whom, and the depth to fetch after those, or 0.
        self._fallbacks: dict[int, tuple[Ints, Ints, int]] = {}
        # By the depth to fetch: the last offer of each row that has run out of them.
        self._waiting: dict[int, list[int]] = defaultdict(list)

    def run(self, left_rows: int) -> Links:
        self._waiting[FIRST_DEPTH] = [_ROW - row for row in range(left_rows)]
        while self._waiting:
            depth = min(self._waiting)
            # The strongest rows go first, so that few are displaced later.
            rows = _row_of(np.sort(np.array(self._waiting.pop(depth), np.int64))[::-1])
            for some, links in self._neighbours.nearest(rows, depth):
                self._offer(some, links, depth)
        right = np.flatnonzero(self._held)
        held = self._held[right]
        return Links(_row_of(held), right, (held >> 32).astype(np.int32).view(np.float32))

    def _offer(self, rows: Ints, links: Links, depth: int) -> None:
        offers = links.scores.view(np.int32).astype(np.int64) << 32 | _ROW - rows[links.left]
        _, firsts, sizes = np.unique(links.left, return_index=True, return_counts=True)
        order = np.argsort(-offers[firsts])
        for first, size in zip(firsts[order].tolist(), sizes[order].tolist(), strict=True):
            span, deeper = slice(first, first + size), depth * GROWTH if size == depth else 0
            self._propose(offers[span], links.right[span], deeper, depth)

    def _propose(self, offers: Ints, rights: Ints, deeper: int, depth: int) -> None:
        """Place a row, and then each row that is displaced in turn."""
        while len(winning := (offers > self._held[rights]).nonzero()[0]):
            if len(winning) > FIRST_DEPTH:  # only a few are kept, so the rest are fetched again
                winning, deeper = winning[:FIRST_DEPTH], depth
            offers, rights = offers[winning], rights[winning]
            self._fallbacks[_row_of(int(offers[0]))] = offers, rights, deeper
            beaten, self._held[rights[0]] = int(self._held[rights[0]]), offers[0]
            if not beaten:
                return
            offers, rights, deeper = self._fallbacks.pop(_row_of(beaten))
        if deeper:
            self._waiting[deeper].append(int(offers[-1]))
