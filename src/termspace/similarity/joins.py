"""The indexed documents nearest to given texts, or to one of their own, on the search kernel."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from operator import length_hint
from typing import Any

import numpy as np

from termspace._base.arrays import Bits, Numbers
from termspace._base.batches import chunked, iterate_detached, map_in_order
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Ranked, Scorer
from termspace.similarity.matrix import document_vectors
from termspace.weighting import SklearnTfidf
from termspace.weighting.views import VectorTerms

CHUNK_TEXTS = range(16, 513)
ROUNDING_A_TERM = 2.0**-24


@dataclass(frozen=True)
class Nearest:
    scorer: Scorer
    analyze: Callable[[str], list[str]]
    k: int
    allowed: Bits | None
    least: float

    def to_document(self, number: int) -> tuple[dict[str, float], Ranked]:
        """The document's vector, and the other documents nearest to it."""
        [vector] = self._vectors(np.array([number], np.uint32))
        query = self.scorer.weigh(Queries([vector], self.analyze))
        _, documents, scores = self._search(query, self.k + 1, len(vector))
        others = np.flatnonzero(documents != number)[: min(self.k, len(documents))]
        return vector, Ranked(np.array([0, len(others)]), documents[others], scores[others])

    def to_texts(
        self, texts: Any, threads: int, given_weights: bool
    ) -> Iterator[tuple[list[Any], Ranked]]:
        """Equal chunks of the texts, each with its results."""
        rest = iterate_detached("texts", texts)
        size = length_hint(texts, 1 << 30) // (8 * threads - 7)
        size = max(CHUNK_TEXTS[0], min(CHUNK_TEXTS[-1], size))
        read = _unit_vector if given_weights else self._tokens

        def search(job: tuple[list[Any], list[Any]]) -> tuple[list[Any], Ranked]:
            chunk, terms = job
            queries = Queries(terms, self.analyze)
            weighed = self.scorer.weigh(queries) if given_weights else self._weigh(queries)
            return chunk, self._search(weighed, self.k, max(map(len, terms)))

        # Analysis stays on the caller's thread, since a user's tokenizer may need that.
        jobs = (
            (chunk, [read(text, at) for at, text in enumerate(chunk, number * size)])
            for number, chunk in enumerate(chunked(rest, size))
        )
        return map_in_order(search, jobs, threads)

    def _tokens(self, text: Any, position: int) -> list[str]:
        if isinstance(text, str):
            return self.analyze(text)
        if isinstance(text, list | tuple | np.ndarray) and all(isinstance(t, str) for t in text):
            return list(text)
        raise TypeError(f"text {position} is {type(text).__name__}, not a str or a list of str")

    def _weigh(self, queries: Queries) -> Queries:
        """Like `Scorer.weigh`, but the terms that the index lacks count in the norms."""
        scorer, model = self.scorer, self.scorer.weighting
        scorer.resolve(queries)
        lacking = queries.lacking()
        owners, counts = np.array([text for text, _ in lacking], np.int64), list(lacking.values())
        queries.arrange()
        starts, tf, df, *_ = queries.columns()
        if len(tf):
            ends = starts[owners + 1]
            # An unsmoothed idf has no value at 0, so there a new term is as rare as one can be.
            unseen = 0 if isinstance(model, SklearnTfidf) and model.smooth_idf else 1
            tf, df = np.insert(tf, ends, counts), np.insert(df, ends, unseen)
            starts = starts + owners.searchsorted(np.arange(len(starts)))
            unread = np.zeros(len(tf))  # no cosine reads cf or widths
            terms = VectorTerms(scorer.collection, starts, tf, df, unread, unread)
            queries.weigh(np.delete(model.query_weights(terms), ends + np.arange(len(ends))))
        return queries

    def _search(self, queries: Queries, k: int, longest: int) -> Ranked:
        doubt = ROUNDING_A_TERM * (longest + 3)  # three for the weights and their product
        found = self.scorer.search(queries, k, self.allowed, self.least - doubt)
        if ((found.scores > 1) | (found.scores < self.least)).any():
            return self._settled(found, queries)
        return found

    def _settled(self, found: Ranked, queries: Queries) -> Ranked:
        """Clip to 1, and rescore near misses: a long float32 sum errs by more than we allow."""
        owners = np.repeat(np.arange(queries.count), np.diff(found.starts))
        documents, scores = found.documents, found.scores.astype(np.float64)
        if len(doubtful := np.flatnonzero(scores < self.least)):
            vectors = queries.vectors()
            for at, row in zip(doubtful, self._vectors(documents[doubtful]), strict=True):
                vector = vectors[owners[at]]
                scores[at] = math.fsum(weight * vector.get(term, 0) for term, weight in row.items())
        clipped = np.minimum(scores, 1).astype(np.float32)
        order = np.flatnonzero(scores >= self.least)
        moved = np.isin(owners[order], owners[clipped != found.scores])
        some = order[moved]
        order[moved] = some[np.lexsort((documents[some], -clipped[some], owners[some]))]
        starts = owners[order].searchsorted(np.arange(queries.count + 1))
        return Ranked(starts, documents[order], clipped[order])

    def _vectors(self, numbers: Numbers) -> list[dict[str, float]]:
        return document_vectors(self.scorer.collection, self.scorer.weighting, numbers)


def _unit_vector(vector: Any, position: int) -> dict[Any, float]:
    if not isinstance(vector, Mapping):
        raise TypeError(
            f"vector {position} is {type(vector).__name__}; an index of given weights is joined "
            "to mappings of term to weight"
        )
    Queries([vector], str.split, position)  # refuses what a search would
    norm = math.hypot(*vector.values()) or 1.0
    return {term: float(weight) / norm for term, weight in vector.items()}
