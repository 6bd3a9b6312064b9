"""The indexed documents nearest to given texts, or to one of their own, on the search kernel."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from operator import call, length_hint
from typing import Any

import numpy as np

from termspace._base.arrays import Array, Floats, Ints, Numbers, Scores
from termspace._base.checks import check_number
from termspace._base.lazy import lazy
from termspace.query.kinds import Query, Structured
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Ranked
from termspace.search.hits import Batch, Hits, IndexHits
from termspace.search.request import CHUNK_QUERIES, Options
from termspace.search.searcher import Searcher
from termspace.segments.ids import Id
from termspace.similarity._products import best_products
from termspace.similarity.cosine import TOLERANCE, cosine_weighting
from termspace.similarity.matrix import Columns, document_vectors, weighted_columns
from termspace.similarity.products import DOCUMENTS_PER_TEXT, MOST_DOCUMENTS, Read
from termspace.weighting import SklearnTfidf
from termspace.weighting.views import VectorTerms

ROUNDING_PER_TERM = 2.0**-24
MULTIPLIED_TOGETHER = 2048  # texts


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
        searcher, request = self.searcher, self.request
        settings, span = searcher.settings, searcher.snapshot.span
        is_small = 0 < span <= min(MOST_DOCUMENTS, length_hint(texts) * DOCUMENTS_PER_TEXT)
        has_plain_terms = settings.analyze is settings.analyzer and not settings.other_stemmers
        multiplies = is_small and has_plain_terms and request.allowed is None

        def prepare(chunk: list[Any], first: int) -> Callable[[], Ranked]:
            kinds = set(map(type, chunk))
            if any(issubclass(kind, Structured) for kind in kinds):
                raise TypeError(
                    "join compares texts by their cosine, which phrases and conditions do not "
                    "have; pass the plain text, or use search_batch"
                )
            if multiplies and kinds == {str} and self._columns:
                return partial(self._multiply, Read.of(chunk, settings.analyzer))
            queries = request.prepare_plain(chunk, first)
            return lambda: self._search(self._weigh(queries), request.k)

        most = MULTIPLIED_TOGETHER if multiplies else CHUNK_QUERIES
        chunks = request.in_chunks(call, texts, threads, most=most, name="texts", prepare=prepare)
        return Matches(searcher, list(chunks))

    @lazy
    def _columns(self) -> Columns | None:
        """None if a weight is 0, since then a sum of 0 may yet be a hit."""
        columns = weighted_columns(self.scorer.collection, self.scorer.weighting, 1)
        return columns if columns.weights.all() else None

    def _multiply(self, read: Read) -> Ranked:
        snapshot = self.searcher.snapshot
        counted = read.counted(snapshot.vocabulary.terms, snapshot.vocabulary.df)
        rows = counted.known(self._weights(counted.starts, counted.tf, counted.df))
        narrowed = rows._replace(weights=rows.weights.astype(np.float32))
        longest = int(np.diff(read.ends, prepend=0).max())
        assert self._columns
        k = min(self.request.k, snapshot.documents)
        found = best_products(narrowed, self._columns, snapshot.span, k, self._lowered(longest))
        names = snapshot.vocabulary.terms.tolist
        return self._settled(Ranked(*found), lambda: rows.mappings(names()))

    def _weigh(self, queries: Queries) -> Queries:
        """Like `Scorer.weigh`, but the terms that the index lacks count in the norms."""
        queries.scale_given_to_unit_length()
        self.scorer.look_up(queries)
        queries.weigh(self._weights(*queries.columns()[:3]))
        queries.drop_unknown()
        return queries

    def _weights(self, starts: Ints, tf: Floats, df: Floats) -> Floats:
        model = self.scorer.weighting
        if not len(tf):
            return tf
        # An unsmoothed idf has no value at 0, so there a new term is as rare as one can be.
        df = np.maximum(df, 0 if isinstance(model, SklearnTfidf) and model.smooth_idf else 1)
        # No cosine reads cf or widths.
        return VectorTerms(self.scorer.collection, starts, tf, df, df, df).weigh(
            model, "query_weights"
        )

    def _lowered(self, terms: int) -> float:
        """The least score, less what rounding may take: 3 is for the weights and their product."""
        return self.least - ROUNDING_PER_TERM * (terms + 3)

    def _search(self, queries: Queries, k: int) -> Ranked:
        # A text's grams come in runs that the same documents hold, so blocks' bounds stay tight.
        sweep = False if self.searcher.analyzer.char_ngrams else None
        least = self._lowered(queries.longest)
        found = self.scorer.search(queries, k, self.request.allowed, least, sweep=sweep)
        return self._settled(found, queries.vectors)

    def _settled(self, found: Ranked, vectors_of: Callable[[], list[dict[str, float]]]) -> Ranked:
        """Clip to 1, and rescore near misses: a long float32 sum errs by more than we allow."""
        if not ((found.scores > 1) | (found.scores < self.least)).any():
            return found
        owners = np.repeat(np.arange(len(found.starts) - 1), np.diff(found.starts))
        documents, scores = found.documents, found.scores.astype(np.float64)
        if len(doubtful := np.flatnonzero(scores < self.least)):
            vectors = vectors_of()
            for at, row in zip(doubtful, self._vectors(documents[doubtful]), strict=True):
                vector = vectors[owners[at]]
                scores[at] = math.fsum(weight * vector.get(term, 0) for term, weight in row.items())
        clipped = np.minimum(scores, 1).astype(np.float32)
        order = np.flatnonzero(scores >= self.least)
        has_moved = np.zeros(len(found.starts), np.bool_)
        has_moved[owners[clipped != found.scores]] = True
        moved = has_moved[owners[order]]
        some = order[moved]
        order[moved] = some[np.lexsort((documents[some], -clipped[some], owners[some]))]
        starts = owners[order].searchsorted(np.arange(len(found.starts)))
        return Ranked(starts, documents[order], clipped[order])

    def _vectors(self, numbers: Numbers) -> list[dict[str, float]]:
        return document_vectors(self.scorer.collection, self.scorer.weighting, numbers)
