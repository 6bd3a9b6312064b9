"""Spherical k-means: the labels that maximise the documents' total cosine to their centroids.

That total is the sum of the norms of the clusters' sums. A document moves when that would raise
the total (Hartigan's test), not merely when another centroid is nearer (Lloyd's): a sparse vector
is so large a part of its own centroid that it seldom finds a nearer one.
"""

import math
from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Array, Bools, Floats, Scores
from termspace._base.batches import map_in_order
from termspace.postings._invert import transpose
from termspace.segments.forward import Rows, starts_of
from termspace.similarity._kmeans import Sparse, Sums, add_cosines, padded

MAX_ROUNDS = 100
TOLERANCE = 2e-4  # stop when all moves together promise less than this share of the total
LEAST_GAIN = 1e-6  # under this lies float32's noise
DENSE_SHARE = 4  # a term is common if it has a posting for every so many clusters
BLOCK = 4096


class Solution(NamedTuple):
    labels: Array
    cosines: Floats


class _Terms:
    """Some of the terms, numbered afresh: by document and by term."""

    def __init__(self, vectors: Rows, df: Array, chosen: Bools) -> None:
        entries = np.flatnonzero(chosen[vectors.terms])
        starts, weights = entries.searchsorted(vectors.starts), vectors.weights[entries]
        terms = (np.cumsum(chosen) - 1).astype(np.uint32)[vectors.terms[entries]]
        bounds = starts_of(df[chosen])
        documents, moved = transpose(starts, terms, weights, bounds[:-1].copy())
        self.rows = Sparse(starts, terms, weights.astype(np.float32))
        self.columns = Sparse(bounds, documents, moved.astype(np.float32))


class KMeans:
    """Unit vectors, at least `count` of them, laid out for any number of starts."""

    def __init__(self, vectors: Rows, count: int) -> None:
        self.count, self.size = count, len(vectors.starts) - 1
        df = np.bincount(vectors.terms)
        common = df * DENSE_SHARE >= padded(count)
        self.common, self.rare = (
            _Terms(vectors, df, common),
            _Terms(vectors, df, ~common & (df > 0)),
        )

    def best_of(self, restarts: int, seed: int, threads: int) -> Solution:
        side_by_side = min(threads, restarts)

        def run(start: int) -> Solution:
            labels = self._seed(np.random.default_rng([seed, start]))
            return self._improve(labels, threads // side_by_side)

        solutions = map_in_order(run, range(restarts), side_by_side)
        return max(solutions, key=lambda solution: solution.cosines.sum())

    def _cosines(self, document: int) -> Scores:
        cosines = np.zeros(self.size, np.float32)
        for terms in (self.common, self.rare):
            add_cosines(terms.rows, terms.columns, document, cosines)
        return cosines

    def _seed(self, random: "np.random.Generator") -> Array:
        """Greedy k-means++: each seed is the best of a few, drawn by squared distance."""
        # Documents that share no term with a seed are dealt out in turn.
        labels = (np.arange(self.size) % self.count).astype(np.int32)
        nearest = np.zeros(self.size, np.float32)
        seeds: list[int] = []
        trials = 2 + int(math.log(self.count))
        for cluster in range(self.count):
            chances = np.maximum(1 - nearest, 1e-6, dtype=np.float64)  # even copies can be seeds
            chances[seeds] = 0
            bounds = np.cumsum(chances)
            drawn = bounds.searchsorted((1 - random.random(trials)) * bounds[-1]).tolist()
            seed, cosines = max(
                ((each, self._cosines(each)) for each in drawn),
                key=lambda pair: np.maximum(pair[1], nearest).sum(dtype=np.float64),
            )
            labels[cosines > nearest] = cluster
            np.maximum(nearest, cosines, out=nearest)
            seeds.append(seed)
        labels[seeds] = np.arange(self.count)
        return labels

    def _sums(self, labels: Array) -> Sums:
        return Sums(self.common.columns, self.rare.columns, labels, self.count)

    def _best_moves(self, sums: Sums, threads: int) -> list[Array]:
        def of_block(first: int) -> tuple[Array, Floats, Floats]:
            last = min(first + BLOCK, self.size)
            return sums.best_moves(self.common.rows, self.rare.rows, first, last)

        blocks = map_in_order(of_block, range(0, self.size, BLOCK), threads)
        return [np.concatenate(column) for column in zip(*blocks, strict=True)]

    def _improve(self, labels: Array, threads: int) -> Solution:
        sums = self._sums(labels)
        for rounds_left in range(MAX_ROUNDS, -1, -1):
            targets, gains, cosines = self._best_moves(sums, threads)
            movers = np.flatnonzero((gains > LEAST_GAIN) & (np.bincount(labels)[labels] > 1))
            if not rounds_left or gains[movers].sum() <= TOLERANCE * sums.norms.sum():
                break
            best_first = movers[np.argsort(-gains[movers], kind="stable")]
            if not (moved := self._move(labels, sums, best_first, targets)):
                break
            labels, sums = moved
        return Solution(labels, cosines)

    def _move(
        self, labels: Array, sums: Sums, movers: Array, targets: Array
    ) -> tuple[Array, Sums] | None:
        """Moves that each help may harm together, or empty a cluster: then try the better half."""
        while len(movers):
            moved = labels.copy()
            moved[movers] = targets[movers]
            if np.bincount(moved, minlength=self.count).all():
                after = self._sums(moved)
                if after.norms.sum() > sums.norms.sum():
                    return moved, after
            movers = movers[: len(movers) // 2]
        return None
