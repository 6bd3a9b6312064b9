"""The nearest rows of one table to those of another, within blocks.

Rows are unit vectors under the statistics of both whole tables, so a score means the same in every
block and from either side. A large block gets an index. Small ones would spend their time setting
one up, so many at once are scored by one sparse product.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from termspace._base.arrays import Array, Ints, Scores
from termspace.index import Index
from termspace.segments.forward import starts_of
from termspace.similarity.cosine import TOLERANCE

SMALL_PAIRS = 1 << 16  # a block with no more pairs of rows than this is small
GROUP_ROWS = 1 << 13  # of small blocks, scored together
CHUNK_PAIRS = 1 << 20
CHUNK_QUERIES = 1 << 12


class Links(NamedTuple):
    """Pairs of rows, with their cosines."""

    left: Ints
    right: Ints
    scores: Scores

    def take(self, which: Array) -> "Links":
        return Links(self.left[which], self.right[which], self.scores[which])

    @classmethod
    def concatenate(cls, parts: list["Links"]) -> "Links":
        nothing = cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))


class Group(NamedTuple):
    """The rows of one large block, or of many small ones. Each block's are in ascending order."""

    left: Ints
    right: Ints
    is_large: bool


class Neighbours(Protocol):
    def nearest(self, rows: Ints, k: int) -> Iterator[tuple[Ints, Links]]:
        """Some of these left rows at a time, with the k best links of each.

        A link's `left` is a position among those rows. Links are in that order, and then best
        first; of equals, the first right row.
        """


def groups_of(left_blocks: Ints, right_blocks: Ints) -> Iterator[Group]:
    """The rows of the blocks that both tables have. A block of -1 is none."""
    shared = np.intersect1d(left_blocks, right_blocks[right_blocks >= 0])
    sides = [_Blocks(blocks, shared) for blocks in (left_blocks, right_blocks)]
    left, right = (side.sizes for side in sides)
    is_large = left * right > SMALL_PAIRS
    for block in np.flatnonzero(is_large)[:, None]:
        yield Group(sides[0].rows(block), sides[1].rows(block), True)
    small = np.flatnonzero(~is_large)
    for span in _spans((left + right)[small], GROUP_ROWS):
        yield Group(sides[0].rows(small[span]), sides[1].rows(small[span]), False)


class _Blocks:
    """A table's rows, sorted once so that any block's are at hand."""

    def __init__(self, blocks: Ints, wanted: Ints) -> None:
        self._order = np.argsort(blocks, kind="stable")
        self._firsts = blocks[self._order].searchsorted(wanted)
        self.sizes = blocks[self._order].searchsorted(wanted, "right") - self._firsts

    def rows(self, blocks: Ints) -> Ints:
        sizes = self.sizes[blocks]
        shifts = np.repeat(self._firsts[blocks] - starts_of(sizes)[:-1], sizes)
        return self._order[np.arange(len(shifts)) + shifts]


def _spans(costs: Ints, budget: int) -> Iterator[slice]:
    """Runs of items, each of which costs at most the budget, not counting its last item."""
    firsts = np.unique(starts_of(costs)[:-1] // budget, return_index=True)[1]
    return (slice(*span) for span in pairwise([*firsts.tolist(), len(costs)]))


class Searched:
    """The `Neighbours` of one large block."""

    def __init__(self, left: Any, right: Any, min_score: float, threads: int | None) -> None:
        self._left, self._min_score = left, min_score
        self._index = Index.from_vectors(right, threads=threads)

    def nearest(self, rows: Ints, k: int) -> Iterator[tuple[Ints, Links]]:
        step = min(CHUNK_QUERIES, CHUNK_PAIRS // min(k, len(self._index)) + 1)
        for first in range(0, len(rows), step):
            some = rows[first : first + step]
            vectors = self._left[some]
            terms, weights = vectors.indices.tolist(), vectors.data.tolist()
            spans = (slice(*span) for span in pairwise(vectors.indptr.tolist()))
            queries = [dict(zip(terms[span], weights[span], strict=True)) for span in spans]
            matches = self._index.join(queries, k, min_score=self._min_score)
            yield some, Links(matches.left, matches.right, matches.scores)


class Multiplied:
    """The `Neighbours` of many small blocks. Each block's terms get columns of their own."""

    def __init__(self, vectors: Any, blocks: Ints, left_rows: int, min_score: float) -> None:
        """`vectors` and `blocks` are those of the left rows, and then of the right."""
        blocks = np.unique(blocks, return_inverse=True)[1]
        keys = np.repeat(blocks, np.diff(vectors.indptr)) * vectors.shape[1] + vectors.indices
        distinct, columns = np.unique(keys, return_inverse=True)
        shape = len(blocks), len(distinct)
        apart = type(vectors)((vectors.data, columns, vectors.indptr), shape=shape)
        self._left, self._right = apart[:left_rows], apart[left_rows:].T.tocsr()
        self._rivals = np.bincount(blocks[left_rows:])[blocks[:left_rows]]
        self._least = min_score - TOLERANCE

    def nearest(self, rows: Ints, k: int) -> Iterator[tuple[Ints, Links]]:
        for span in _spans(self._rivals[rows], CHUNK_PAIRS):
            product = self._left[rows[span]] @ self._right
            product.sort_indices()
            owners = np.repeat(np.arange(product.shape[0]), np.diff(product.indptr))
            links = Links(owners, product.indices, product.data.clip(0, 1).astype(np.float32))
            links = links.take(links.scores >= self._least)
            # The bits of a positive float32 are in the order of its value.
            order = np.argsort((links.left << 32) - links.scores.view(np.int32), kind="stable")
            ranks = np.arange(len(order)) - starts_of(np.bincount(links.left))[links.left]
            yield rows[span], links.take(order[ranks < k])
