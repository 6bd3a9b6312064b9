"""Relevance feedback: moving queries towards some documents, by Rocchio's method or RM3.

Both choose terms by their TF-IDF in the feedback documents. A chosen term then trades that idf
for what the searching model gives it in a query, so that idf counts as often as it does for the
query's own terms: under Dirichlet, whose document weights hold it already, not at all.
"""

from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Any

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Floats, Ints, Numbers
from termspace._base.batches import iterate
from termspace._base.checks import MAX_WEIGHT, check_integer, check_number
from termspace.postings.terms import merge_terms
from termspace.query.kinds import Query
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Scorer
from termspace.scoring.structured import WeighedTree
from termspace.search.request import Prepared, Request
from termspace.segments.forward import Rows, starts_of
from termspace.similarity.centroids import top_terms
from termspace.similarity.matrix import Lexicon, local_counts, weigh_rows
from termspace.weighting import SklearnTfidf
from termspace.weighting._sums import run_norms
from termspace.weighting.terms import divide

Vector = dict[str, float]

PSEUDO_WEIGHT = {"rocchio": 2.0, "rm3": 1.0}
EXPLICIT_WEIGHT = {"rocchio": 0.75, "rm3": 1.0}
CHUNK_DOCUMENTS = 4096  # of feedback, whose vectors a chunk of queries holds at once


class Feedback:
    """A query gains at most `terms` terms. The feedback has `weight` when the query has 1."""

    def __init__(
        self, request: Request, method: str, terms: int, weight: float | None, *, pseudo: bool
    ) -> None:
        defaults = PSEUDO_WEIGHT if pseudo else EXPLICIT_WEIGHT
        if not isinstance(method, str) or method not in defaults:
            raise ValueError(f"method must be 'rocchio' or 'rm3', not {method!r}")
        weight = defaults[method] if weight is None else weight
        self.weight = check_number("weight", weight, 0, MAX_WEIGHT, above=True)
        self.request, self.method, self.terms = request, method, check_integer("terms", terms, 0)

    def from_hits(self, queries: Iterable[Query], threads: int | None) -> list[Vector]:
        """Take each query's hits as relevant, in proportion to 1 / rank."""
        request = self.request

        def expand(chunk: Prepared) -> list[Vector]:
            hits = request.run(chunk)
            shares = 1.0 / (1 + _places(hits.starts))
            shares *= self.weight / run_norms(hits.starts, shares, 1)
            if isinstance(chunk, list):
                vectors = [WeighedTree(request.scorer, tree).vector() for tree in chunk]
            else:
                vectors = chunk.vectors()
            return self._expand(vectors, Rows(hits.starts, hits.documents, shares))

        chunks = request.in_chunks(
            expand, queries, threads, hits=CHUNK_DOCUMENTS, prepare=request.prepare
        )
        return [vector for _, vectors in chunks for vector in vectors]

    def from_judgments(self, query: Vector, good: Any, bad: Any, penalty: float) -> Vector:
        """Add the mean of the relevant documents, and take away that of the others."""
        snapshot = self.request.scorer.collection.snapshot
        relevant, others = (
            np.unique(snapshot.numbers([] if ids is None else list(iterate(name, ids))))
            for name, ids in (("relevant", good), ("nonrelevant", bad))
        )
        if both := snapshot.ids.take(np.intersect1d(relevant, others)).tolist():
            raise ValueError(f"the id {both[0]!r} is given as both relevant and nonrelevant")
        if self.method == "rm3" and len(others):
            raise ValueError("RM3 has no use for non-relevant documents; choose method='rocchio'")
        penalty = check_number("penalty", penalty, 0, MAX_WEIGHT)
        sizes = [len(relevant), len(others)]
        shares = np.repeat(np.array([self.weight, -penalty]) / np.maximum(sizes, 1), sizes)
        recipe = Rows(np.array([0, len(shares)]), np.concatenate([relevant, others]), shares)
        return self._expand([query], recipe)[0]

    def _expand(self, queries: list[Vector], recipes: Rows) -> list[Vector]:
        """Row q of `recipes` gives each document its share in the feedback for query q."""
        scorer = self.request.scorer
        numbers, members = np.unique(recipes.terms, return_inverse=True)
        theirs, counts = local_counts(scorer.collection, numbers)
        terms, slots = merge_terms([theirs.terms, Strings.encode(list(chain(*queries)))])
        lexicon = Lexicon(scorer.collection, terms)
        own = Rows(
            starts_of(np.array([len(query) for query in queries])),
            slots[1].astype(np.uint32),
            _floats(query.values() for query in queries),
        )
        topical = self.request.settings.unit.document_tfidf
        idf = topical.idf_of(scorer.collection.documents, lexicon.df.astype(np.float64))
        vectors = self._vectors(lexicon, numbers, counts.renumbered(slots[0]), idf)
        recipes = recipes._replace(terms=members.astype(np.uint32))
        moves = top_terms(recipes, vectors, len(terms), self.terms, kept=own)
        names = terms.take(moves.terms.astype(np.int64)).tolist()
        suited = divide(moves.weights, idf[moves.terms]) * _query_factors(scorer, moves, names)
        return self._add(own, moves, suited).mappings(names)

    def _vectors(self, lexicon: Lexicon, numbers: Numbers, counts: Rows, idf: Floats) -> Rows:
        if self.method == "rocchio":
            return weigh_rows(self.request.settings.unit, lexicon, numbers, counts)
        likelihoods = weigh_rows(SklearnTfidf(use_idf=False, norm="l1"), lexicon, numbers, counts)
        return likelihoods._replace(weights=likelihoods.weights * idf[counts.terms])

    def _add(self, own: Rows, moves: Rows, suited: Floats) -> Rows:
        """Each query plus its move, heaviest first; terms become positions among the moves'."""
        starts, sizes = moves.starts, np.diff(moves.starts)
        is_own = _places(starts) < np.repeat(np.diff(own.starts), sizes)
        before = np.zeros(len(suited))
        before[is_own] = own.weights
        order = 2 if self.method == "rocchio" else 1
        distance = run_norms(starts, moves.weights, 2) if order == 2 else self.weight
        # The move is measured against a unit query, so the query's own weights can stay.
        scale = run_norms(starts, before, order)
        scale[scale == 0] = 1
        after = before + scale * distance * divide(suited, run_norms(starts, suited, order))
        kept = np.flatnonzero((after > 0) | (before < 0) | (is_own & (after == 0)))
        queries = np.repeat(np.arange(len(sizes)), sizes)[kept]
        kept = kept[np.lexsort((-after[kept], queries))]
        starts = starts_of(np.bincount(queries, minlength=len(sizes)))
        return Rows(starts, kept.astype(np.uint32), after[kept])


def _places(starts: Ints) -> Ints:
    """Each entry's position in its row."""
    return np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))


def _floats(groups: Iterable[Iterable[float]]) -> Floats:
    return np.fromiter(chain.from_iterable(groups), np.float64)


def _query_factors(scorer: Scorer, rows: Rows, names: list[str]) -> Floats:
    """What the model would weigh each entry, were its row a query with each term once."""
    queries = [names[first:last] for first, last in pairwise(rows.starts.tolist())]
    weighed = scorer.weigh(Queries(queries, str.split)).vectors()
    return _floats(map(each.__getitem__, row) for each, row in zip(weighed, queries, strict=True))
