"""Scores for queries with structure.

The query's vector is that of all its units' terms, as if they were typed plainly. Matches that are
in no tally are left to the kernel, with its pruning. The others are all scored: their tallies
first, and then the kernel's terms on top.
"""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from termspace._base.arrays import Bits, Floats, Numbers, Scores
from termspace._base.lazy import lazy
from termspace.query._bitmaps import count_set, packed_numbers
from termspace.query._nodes import Kind
from termspace.query._tallies import Unit, merged
from termspace.query._words import PAIR_WEIGHT
from termspace.query.interpreter import Tree, terms_of
from termspace.scoring._kernel import best_of
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Scorer

EDIT_DISCOUNT = 0.5  # for each edit
# A word is in at most two pairs, and no pair is commoner than its words. The rest is for rounding.
_MOST_GAIN = (1 + 2 * PAIR_WEIGHT) * 1.001

Weighed = tuple[Numbers, Floats]
_NOTHING: Weighed = np.empty(0, np.uint32), np.empty(0)


def _summed(parts: list[Weighed]) -> Weighed:
    """By halves, so that many parts cost n log n. Empty ones keep the order of summing fixed."""
    if len(parts) < 2:
        return parts[0] if parts else _NOTHING
    half = len(parts) // 2
    return merged(_summed(parts[:half]), _summed(parts[half:]), False)


class WeighedTree:
    def __init__(self, scorer: Scorer, tree: Tree) -> None:
        self.scorer, self.tree = scorer, tree
        self.units = [(unit, terms_of(unit.node)) for unit in tree.units]
        own = [t for u, terms in self.units if not (u.is_bonus or u.node.is_given) for t in terms]
        self._own = scorer.weigh(Queries([own], str.split))
        self._repeats, self._is_plain = Counter(own), len(own) == len(self.units)
        self._is_plain &= all(not u.tallies and u.boost == 1 for u, _ in self.units)

    @lazy
    def _vector(self) -> dict[str, float]:
        return self._own.vectors()[0]

    @lazy
    def frequencies(self) -> dict[str, tuple[float, float]]:
        """The df of each term that the index holds; and its cf, if the weighting needs that."""
        terms = self.scorer.weigh(Queries([dict.fromkeys(self.vector(), 0.0)], str.split))
        _, _, df, cf, _ = terms.columns()
        return dict(zip(terms.vectors()[0], zip(df, cf, strict=True), strict=True))

    def weights(self, unit: Unit, terms: list[str]) -> list[tuple[str, float]]:
        """A term's weight is shared among the places where the query has it."""
        if unit.node.is_given:
            return [(terms[0], unit.boost)]
        vector, repeats = self._vector, self._repeats
        return [(t, unit.boost * vector[t] / repeats[t]) for t in terms if t in vector]

    def vector(self, tallied: bool | None = None) -> dict[str, float]:
        """The weights of the units' terms: of those `tallied` or not, or of all but pairs."""
        vector: dict[str, float] = {}
        for unit, terms in self.units:
            if not unit.is_bonus if tallied is None else bool(unit.tallies) == tallied:
                for term, weight in self.weights(unit, terms):
                    vector[term] = vector.get(term, 0.0) + weight
        return vector

    @lazy
    def _untallied(self) -> Queries:
        if self._is_plain:
            return self._own
        queries = self.scorer.weigh(Queries([self.vector(False)], str.split))
        if self.scorer.has_offsets:
            queries.tallied_weight = self.offset_weight(True)
        return queries

    def offset_weight(self, tallied: bool) -> float:
        """What those units add to the factor of a document's offset."""
        return sum(weight for t, weight in self.vector(tallied).items() if t in self.frequencies)

    def document_weights(self, counted: Weighed, term: str) -> Floats:
        known = (0.0, 0.0) if self.scorer.is_in_place else self.frequencies[term]
        return self.scorer.weigh_counts(*counted, *known)

    def _parts(self) -> Iterator[Weighed]:
        """What each tally adds to its documents' scores."""
        for unit, terms in self.units:
            tallies = [(edits, each.take()) for edits, each in enumerate(unit.tallies or ())]
            tallies = [each for each in tallies if len(each[1][0])]
            total = None
            for term, weight in self.weights(unit, terms) if tallies else []:
                if total is None or not self.scorer.is_in_place:
                    documents, best = _NOTHING
                    for edits, counted in tallies:
                        weights = self.document_weights(counted, term)
                        weights *= EDIT_DISCOUNT**edits
                        documents, best = merged((documents, best), (counted[0], weights), True)
                total = weight * best if total is None else total + weight * best
            yield _NOTHING if total is None else (documents, total)

    def _tallied_scores(self) -> tuple[Numbers, Scores]:
        documents, sums = _summed(list(self._parts()))
        if len(sums) and not max(sums.max(), -sums.min()) < 1e30:
            raise ValueError("the weights are so large that a score could overflow float32")
        return documents, self.scorer.finish(self._untallied, documents, sums.astype(np.float32))

    def search(
        self, k: int, allowed: Bits | None, min_score: float, prune: bool | None = None
    ) -> tuple[Numbers, Scores]:
        tallied = [unit for unit, _ in self.units if unit.tallies]
        if tallied and prune is not False and all(unit.is_bonus for unit in tallied):
            allowed = self._within_reach(k, allowed, min_score)
        if tallied or not self._is_union:
            allowed = self.tree.matching(allowed, tallied=True)
        if not tallied:
            return self.scorer.search(self._untallied, k, allowed, min_score, prune)[1:]
        documents, scores = best_of(*self._tallied_scores(), k, min_score)
        if len(tallied) == len(self.units) or allowed is None or not count_set(allowed):
            return documents, scores
        least = float(scores[-1]) if 0 < k == len(scores) else min_score
        rest = self.scorer.search(self._untallied, k, allowed, least, prune)
        joined = np.concatenate([documents, rest.documents]), np.concatenate([scores, rest.scores])
        return best_of(*joined, k, min_score)

    @lazy
    def _is_union(self) -> bool:
        """Whether any one of its terms makes a match, as in a plain query."""
        waiting = [self.tree.root]
        for node in waiting:
            if node.kind == Kind.BOOL:
                if not node.is_union:
                    return False
                waiting += node.children
        return True

    def _within_reach(self, k: int, allowed: Bits | None, min_score: float) -> Bits | None:
        """The documents that their pairs of words could lift into the top k."""
        scorer, plain = self.scorer, self._untallied
        if not k or not scorer.is_in_place or scorer.has_offsets:
            return allowed
        if any(w < 0 for unit, terms in self.units for _, w in self.weights(unit, terms)):
            return allowed
        matches = allowed if self._is_union else self.tree.matching(allowed)
        wanted, least = 8 * k + 64, min_score / _MOST_GAIN if min_score > 0 else -math.inf
        while True:
            _, documents, scores = scorer.search(plain, wanted, matches, least)
            if len(scores) >= k:
                least = max(least, float(scores[k - 1]) / _MOST_GAIN)
            if len(scores) < wanted or scores[-1] < least:
                return packed_numbers(documents[scores >= least], scorer.collection.snapshot.bases)
            wanted *= 16

    def score(self, numbers: Numbers) -> Scores:
        """A document that does not match scores 0."""
        bases = self.scorer.collection.snapshot.bases
        ascending, places = np.unique(numbers, return_inverse=True)
        rest = self.tree.matching(packed_numbers(ascending, bases), tallied=True)
        scores = np.zeros(len(ascending), np.float32)
        plain = self.scorer.search(self._untallied, len(ascending), rest)
        for documents, found in (self._tallied_scores(), plain[1:]):
            scores[ascending.searchsorted(documents)] = found
        return scores[places]
