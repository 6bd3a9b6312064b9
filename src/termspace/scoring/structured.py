"""Scores for queries with structure: _units.pyx weighs them, and _max_score.pyx ranks."""

import math

import numpy as np

from termspace._base.arrays import Bits, Floats, Numbers, Scores
from termspace._base.lazy import lazy
from termspace.query._bitmaps import packed_numbers
from termspace.query._words import PAIR_WEIGHT
from termspace.scoring._max_score import rank
from termspace.scoring._queries import Queries
from termspace.scoring._units import Unit, Units

# A word is in at most two pairs, and no pair is commoner than its words. The rest is for rounding.
_MOST_GAIN = (1 + 2 * PAIR_WEIGHT) * 1.001


class WeighedTree(Units):
    @lazy
    def frequencies(self) -> dict[str, tuple[float, float]]:
        """The df of each term that the index holds; and its cf, if the weighting needs that."""
        terms = self.scorer.weigh(Queries([dict.fromkeys(self.vector(), 0.0)], str.split))
        _, _, df, cf, _ = terms.columns()
        return dict(zip(terms.vectors()[0], zip(df, cf, strict=True), strict=True))

    def offset_weight(self, plain: bool) -> float:
        """What the plain units, or the others, add to the factor of a document's offset."""
        return sum(weight for t, weight in self.vector(plain).items() if t in self.frequencies)

    def weigh_counts(self, terms: list[str], documents: Numbers, counts: Floats) -> Scores:
        """For each term, a row of the weights that it would have with these counts."""
        weigh, known = self.scorer.weigh_counts, self.frequencies
        return np.array([weigh(documents, counts, *known[term]) for term in terms], np.float32)

    def search(
        self, k: int, allowed: Bits | None, min_score: float, prune: bool | None = None
    ) -> tuple[Numbers, Scores]:
        if self.is_plain_union:
            return self.scorer.search(self.plain, k, allowed, min_score, prune)[1:]
        if self.has_only_pairs and prune is not False and k:
            return self._lifted_by_pairs(k, allowed, min_score)
        return rank(self, k, allowed, min_score, prune)

    def _lifted_by_pairs(
        self, k: int, allowed: Bits | None, min_score: float
    ) -> tuple[Numbers, Scores]:
        """Score only the documents that their pairs of words could lift into the top k."""
        matches = allowed if self.is_union else self.tree.matching(allowed)
        wanted = 5 * k + 8  # which is mostly enough
        while True:
            least = min_score / _MOST_GAIN if min_score > 0 else -math.inf
            _, documents, plain = self.scorer.search(self.plain, wanted, matches, least)
            if len(plain) >= k:
                min_score = max(min_score, float(plain[k - 1]))
            documents = documents[plain >= min(min_score / _MOST_GAIN, min_score)]
            documents.sort()
            documents, scores = rank(self, k, None, min_score, None, documents)
            if len(scores) == k:
                min_score = float(scores[-1])
            if len(plain) < wanted or float(plain[-1]) * _MOST_GAIN < min_score:
                return documents, scores
            wanted *= 16

    def score(self, numbers: Numbers) -> Scores:
        """A document that does not match scores 0."""
        ascending, places = np.unique(numbers, return_inverse=True)
        documents, found = rank(self, len(ascending), self._only(ascending), -math.inf, False)
        scores = np.zeros(len(ascending), np.float32)
        scores[ascending.searchsorted(documents)] = found
        return scores[places]

    def take_apart(self, number: int) -> tuple[float, list[tuple[Unit, int, float]]] | None:
        """A match's score; and its count of each unit that is not plain, by the number of edits."""
        counts: list[tuple[Unit, int, float]] = []
        _, scores = rank(
            self, 1, self._only(np.array([number], np.uint32)), -math.inf, False, None, counts
        )
        return (float(scores[0]), counts) if len(scores) else None

    def _only(self, numbers: Numbers) -> Bits:
        return packed_numbers(numbers, self.scorer.collection.snapshot.bases)
