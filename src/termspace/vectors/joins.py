"""The indexed documents nearest to given texts, or to one of their own, on the search kernel."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, repeat
from math import fsum
from operator import length_hint
from typing import Any

import numpy as np

from termspace._arrays import Bits, Numbers
from termspace._batches import chunked, iterate, map_in_order
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Ranked, Scorer
from termspace.vectors.matrix import document_vectors
from termspace.weighting import SklearnTfidf
from termspace.weighting.views import VectorTerms

Analyze = Callable[[str], list[str]]

CHUNK_TEXTS = range(16, 257)
ROUNDING_A_TERM = 2.0**-24


@dataclass(frozen=True)
class Nearest:
    scorer: Scorer
    analyze: Analyze
    k: int
    allowed: Bits | None
    least: float

    def _search(self, vectors: list[dict[str, float]], k: int) -> Ranked:
        queries = self.scorer.weigh(Queries(vectors, self.analyze))
        doubt = ROUNDING_A_TERM * max(map(len, vectors))
        found = self.scorer.search(queries, k, self.allowed, self.least - doubt)
        if not ((found.scores > 1) | (found.scores < self.least)).any():
            return found
        return self._settled(found, vectors)

    def _settled(self, found: Ranked, vectors: list[dict[str, float]]) -> Ranked:
        """Clip to 1, and rescore near misses: a long float32 sum errs by more than we allow."""
        owners = np.repeat(np.arange(len(vectors)), np.diff(found.starts))
        documents, scores = found.documents, found.scores.astype(np.float64)
        if len(doubtful := np.flatnonzero(scores < self.least)):
            rows = self._vectors(documents[doubtful])
            for at, row in zip(doubtful, rows, strict=True):
                vector = vectors[owners[at]]
                scores[at] = fsum(weight * vector.get(term, 0) for term, weight in row.items())
        clipped = np.minimum(scores, 1).astype(np.float32)
        order = np.lexsort((documents, -clipped, owners))
        order = order[scores[order] >= self.least]
        starts = owners[order].searchsorted(np.arange(len(vectors) + 1))
        return Ranked(starts, documents[order], clipped[order])

    def _vectors(self, numbers: Numbers) -> list[dict[str, float]]:
        return document_vectors(self.scorer.collection, self.scorer.weighting, numbers)

    def to_document(self, number: int) -> tuple[dict[str, float], Ranked]:
        """The document's vector, and the other documents nearest to it."""
        [vector] = self._vectors(np.array([number], np.uint32))
        _, documents, scores = self._search([vector], self.k + 1)
        others = np.flatnonzero(documents != number)[: min(self.k, len(documents))]
        return vector, Ranked(np.array([0, len(others)]), documents[others], scores[others])

    def to_texts(
        self, texts: Any, threads: int, given_weights: bool
    ) -> Iterator[tuple[list[Any], Ranked]]:
        """Equal chunks of the texts, each with its results."""
        rest = iterate("texts", texts)
        size = length_hint(texts, 1 << 30) // (8 * threads)
        size = max(CHUNK_TEXTS[0], min(CHUNK_TEXTS[-1], size))
        count = _given_weights if given_weights else self._counts
        # Analysis stays on the caller's thread, since a user's tokenizer may need that.
        jobs = (
            (chunk, [count(text, at) for at, text in enumerate(chunk, number * size)])
            for number, chunk in enumerate(chunked(rest, size))
        )
        return map_in_order(
            lambda job: (job[0], self._search(self._weighted(job[1]), self.k)), jobs, threads
        )

    def _counts(self, text: Any, position: int) -> Mapping[str, float]:
        if isinstance(text, str):
            return Counter(self.analyze(text))
        if isinstance(text, list | tuple | np.ndarray) and all(isinstance(t, str) for t in text):
            return Counter(text)
        raise TypeError(f"text {position} is {type(text).__name__}, not a str or a list of str")

    def _weighted(self, counts: list[Mapping[str, float]]) -> list[dict[str, float]]:
        """Unit vectors, in whose norms the terms that the index lacks count too."""
        model, sizes = self.scorer.weighting, list(map(len, counts))
        terms = list(chain.from_iterable(counts))
        known = self.scorer.weigh(Queries([dict.fromkeys(terms, 1.0)], self.analyze))
        known_df = dict(zip(known.vectors()[0], known.columns()[2].tolist(), strict=True))
        if not known_df:
            return [{} for _ in counts]
        # An unsmoothed idf has no value at 0, so there a new term is as rare as a term can be.
        unseen = 0.0 if isinstance(model, SklearnTfidf) and model.smooth_idf else 1.0
        df = np.fromiter(map(known_df.get, terms, repeat(unseen)), np.float64, len(terms))
        tf = np.fromiter(chain.from_iterable(each.values() for each in counts), np.float64)
        starts, unread = np.cumsum([0, *sizes], dtype=np.int64), np.zeros(len(terms))
        vectors = VectorTerms(self.scorer.collection, starts, tf, df, unread, unread)
        weighted = zip(terms, model.query_weights(vectors).tolist(), strict=True)
        return [dict(islice(weighted, size)) for size in sizes]


def _given_weights(vector: Any, position: int) -> Mapping[str, float]:
    if not isinstance(vector, Mapping):
        raise TypeError(
            f"vector {position} is {type(vector).__name__}; an index of given weights is joined "
            "to mappings of term to weight"
        )
    Queries([vector], str.split, position)  # refuses what a search would
    return {str(term): weight for term, weight in vector.items()}
