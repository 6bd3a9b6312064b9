"""The indexed documents nearest to given texts, or to one of their own, on the search kernel."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from termspace._base.arrays import Array, Ints, Numbers, Scores
from termspace._base.checks import check_number
from termspace._base.lazy import lazy
from termspace.query.kinds import Query
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Ranked
from termspace.search.hits import Batch, Hits, IndexHits
from termspace.search.request import Options
from termspace.search.searcher import Searcher
from termspace.segments.ids import Id
from termspace.similarity.cosine import TOLERANCE, cosine_weighting
from termspace.similarity.matrix import document_vectors
from termspace.weighting import SklearnTfidf
from termspace.weighting.views import VectorTerms

ROUNDING_PER_TERM = 2.0**-24


class Matches(Batch):
    """Each text's hits; and all the hits as the arrays `left`, `right` and `scores`."""

    def _column(self, name: str, dtype: type) -> Array:
        columns = [getattr(found, name) for _, found in self._chunks]
        return np.concatenate([np.empty(0, dtype), *columns])

    @lazy
    def left(self) -> Ints:
        """The position of each hit's text."""
        sizes = [np.diff(found.starts) for _, found in self._chunks]
        return np.repeat(np.arange(len(self)), np.concatenate([np.empty(0, np.int64), *sizes]))

    @lazy
    def right(self) -> Array:
        """The id of each hit's document."""
        return self._searcher.snapshot.ids.take(self._column("documents", np.uint32))

    @lazy
    def scores(self) -> Scores:
        return self._column("scores", np.float32)

    def __repr__(self) -> str:
        return f"<Matches of {len(self)} texts>"


class Nearest:
    def __init__(self, searcher: Searcher, k: int, options: Options) -> None:
        model = cosine_weighting(options.pop("weighting", None), searcher.settings)
        for name in ("fields", "boost", "proximity"):
            if options.get(name):
                raise TypeError(f"documents are compared by their cosine alone, without {name}")
        if (min_score := options.get("min_score")) is not None:
            check_number("min_score", min_score, 0, 1)
        self.searcher, self.scorer = searcher, searcher.scorers[model]
        self.request = searcher.request(k, **options)
        self.least = self.request.min_score - TOLERANCE

    def to_document(self, id: Id) -> Hits:
        number, k = self.searcher.snapshot.number(id), self.request.k
        [vector] = self._vectors(np.array([number], np.uint32))
        _, documents, scores = self._search(self.scorer.weigh(Queries([vector], str.split)), k + 1)
        others = np.flatnonzero(documents != number)[: min(k, len(documents))]
        return IndexHits(self.searcher, documents[others], scores[others], vector)

    def to_texts(self, texts: Iterable[Query], threads: int | None) -> Matches:
        def search(queries: Queries) -> Ranked:
            return self._search(self._weigh(queries), self.request.k)

        chunks: Any = self.request.in_chunks(search, texts, threads, name="texts")
        return Matches(self.searcher, list(chunks))

    def _weigh(self, queries: Queries) -> Queries:
        """Like `Scorer.weigh`, but the terms that the index lacks count in the norms."""
        scorer, model = self.scorer, self.scorer.weighting
        queries.scale_given_to_unit_length()
        scorer.look_up(queries)
        starts, tf, df, *unread = queries.columns()  # no cosine reads cf or widths
        if len(tf):
            # An unsmoothed idf has no value at 0, so there a new term is as rare as one can be.
            df = np.maximum(df, 0 if isinstance(model, SklearnTfidf) and model.smooth_idf else 1)
            terms = VectorTerms(scorer.collection, starts, tf, df, *unread)
            queries.weigh(terms.weigh(model, "query_weights"))
        queries.drop_unknown()
        return queries

    def _search(self, queries: Queries, k: int) -> Ranked:
        doubt = ROUNDING_PER_TERM * (queries.longest + 3)  # three for the weights and their product
        found = self.scorer.search(queries, k, self.request.allowed, self.least - doubt)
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
