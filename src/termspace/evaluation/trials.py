"""Random documents that could belong to a collection, and their scores against its statistics."""

from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Floats, Ints
from termspace.evaluation.constraints import COMMONER, SPARE, TERM, Constraint
from termspace.search.statistics import term_widths
from termspace.weighting import Weighting
from termspace.weighting.collection import Collection
from termspace.weighting.views import VectorTerms

POOL = 64  # terms drawn from the vocabulary in each of two ways
WIDTH = 24  # the most distinct terms in a trial's document
# Small collections still need room for edits; past 1,000 a gain can drown in rounding.
LEAST_LENGTH, LEAST_COUNT, MOST_COUNT = 12, 4, 1000


class Cases(NamedTuple):
    """In case c, column j of each document counts the pool's term `words[c, j]`."""

    words: Ints
    query: Ints
    documents: list[Ints]


class Trials:
    def __init__(self, collection: Collection, count: int, seed: int) -> None:
        self._collection, self._count = collection, count
        self._random = np.random.default_rng(seed)
        self.names = self._draw_pool()
        self.df, self._cf = collection.term_frequencies(self.names)
        self._widths = term_widths(self.names)
        statistic, live = collection.snapshot.statistic, collection.snapshot.live
        self._lengths = statistic("length").take(live).astype(np.int64)
        self.longest = max(int(self._lengths.max()), LEAST_LENGTH)
        largest = statistic("max_tf").take(live).max()
        self.largest_count = int(np.clip(largest, LEAST_COUNT, MOST_COUNT))

    def _draw_pool(self) -> list[str]:
        """Terms from the rarest to the commonest, and terms as documents tend to hold them."""
        df = self._collection.vocabulary_df
        by_df = np.argsort(df, kind="stable")[np.count_nonzero(df == 0) :]
        if len(by_df) <= SPARE:
            raise ValueError(f"checking axioms needs at least {SPARE + 1} distinct terms")
        chosen = by_df
        if len(by_df) > 2 * POOL:
            ordered = df[by_df]
            spread = ordered.searchsorted(np.geomspace(ordered[0], ordered[-1], POOL).round())
            usual = self._random.choice(len(by_df), POOL, replace=False, p=ordered / ordered.sum())
            chosen = by_df[np.union1d(spread, usual)]
        return list(self._collection.snapshot.vocabulary.terms.take(chosen).tolist())

    def _up_to(self, high: Ints | int) -> Ints:
        """Numbers from 1 to `high`, each order of magnitude being as likely."""
        return ((high + 1.0) ** self._random.random(self._count)).astype(np.int64)

    def _half(self, values: Ints) -> Ints:
        return values * self._random.integers(2, size=self._count)

    def _rows(self, width: int, query_terms: int) -> Ints:
        random = self._random
        rows = np.zeros((self._count, width), np.int64)
        rows[:, TERM] = self._up_to(self.largest_count)
        if query_terms > 1:
            rows[:, COMMONER] = self._half(self._up_to(self.largest_count))
        real = random.choice(self._lengths, self._count)
        lengths = np.where(random.random(self._count) < 0.5, real, self._up_to(self.longest))
        ranks = np.arange(1, width - SPARE + 1)
        zipf = (ranks <= self._up_to(len(ranks))[:, np.newaxis]) / ranks
        chances = random.permuted(zipf / zipf.sum(1, keepdims=True), axis=1)
        rows[:, SPARE:] = random.multinomial(np.maximum(lengths - rows.sum(1), 0), chances)
        return rows

    def cases(self, constraint: Constraint) -> Cases:
        """Documents that meet the constraint's premise and stay within the collection's limits."""
        width, terms = min(WIDTH, len(self.names)), constraint.query_terms
        everything = np.tile(np.arange(len(self.names)), (self._count, 1))
        words = self._random.permuted(everything, axis=1)[:, :width]
        rows = self._rows(width, terms)
        documents = constraint.documents(rows, self._up_to(self._up_to(self.largest_count)))
        fits = np.ones(self._count, np.bool_)
        for each in documents:
            fits &= (each.sum(1) <= self.longest) & (each[:, :terms].max(1) <= self.largest_count)
        if terms > 1:
            words[:, :terms].sort(axis=1)  # the pool is in order of df
            rarer, commoner = words[:, TERM], words[:, COMMONER]
            fits &= self._cf[rarer] <= self._cf[commoner]  # rarer by either measure
            unequal = fits & (self.df[rarer] < self.df[commoner])
            fits = unequal if unequal.any() else fits  # the constraint allows equal terms too
        query = np.zeros_like(rows[fits])
        query[:, :terms] = 1
        return Cases(words[fits], query, [each[fits] for each in documents])

    def scores(self, model: Weighting, cases: Cases) -> tuple[Floats, Floats]:
        """Each document's score in each case; and for each case, the size of what was summed."""
        query = self._weights(model, "query_weights", cases.words, cases.query)
        scores, magnitudes = [], np.zeros(len(query))
        for rows in cases.documents:
            parts = query * self._weights(model, "document_weights", cases.words, rows)
            offsets = query.sum(1) * self._offsets(model, cases.words, rows)
            scores.append(parts.sum(1) + offsets)
            magnitudes += np.abs(parts).sum(1) + np.abs(offsets)
        return np.array(scores), magnitudes

    def _terms(self, words: Ints, rows: Ints) -> VectorTerms:
        held = rows > 0
        starts, words = np.append(0, held.sum(1).cumsum()), words[held]
        columns = (values[words] for values in (self.df, self._cf, self._widths))
        return VectorTerms(self._collection, starts, rows[held].astype(np.float64), *columns)

    def _weights(self, model: Weighting, formula: str, words: Ints, rows: Ints) -> Floats:
        terms, weights = self._terms(words, rows), np.zeros(rows.shape)
        weights[rows > 0] = terms.weigh(model, formula)
        return weights

    def _offsets(self, model: Weighting, words: Ints, rows: Ints) -> Floats:
        terms = self._terms(words, rows)
        offsets = terms.offsets(model)  # the same for each entry of a document
        return np.zeros(len(rows)) if offsets is None else offsets[terms.starts[:-1]]
