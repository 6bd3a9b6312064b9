"""One snapshot under one weighting: prepares terms, weighs queries and runs the kernel."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Bits, Ints, Numbers, Scores
from termspace._base.lazy import lazy
from termspace.scoring._kernel import Kernel
from termspace.scoring._queries import Queries
from termspace.scoring._term import Arena, Term, prepare
from termspace.segments.snapshot import Postings
from termspace.weighting.collection import Collection
from termspace.weighting.model import Weighting
from termspace.weighting.runs import Run
from termspace.weighting.shapes import declared
from termspace.weighting.views import SLICE, IndexedDocuments, VectorTerms, weigh_postings

SMALL_INDEX = 1 << 19  # postings; preparing them all is a pause of some 30 ms
POSTINGS_FOR_A_MISS = 1024  # what the fixed cost of a miss would pay for
TERMS_FOR_A_MISS = 16
KEPT_UNKNOWN = 1 << 14  # words that no document holds: users can type no end of them


class Ranked(NamedTuple):
    """Query q found documents[starts[q]:starts[q + 1]], best first."""

    starts: Ints
    documents: Numbers
    scores: Scores


class Prepared:
    def __init__(self) -> None:
        self.terms: dict[str, Term] = {}
        self.arena = Arena()
        self.misses = 0
        self.unknown: list[str] = []
        self.is_whole = False  # a name that is not here is not in the index

    def forget_unknown(self) -> None:
        names, self.unknown = self.unknown, []
        for name in names:
            self.terms.pop(name, None)


class Scorer:
    def __init__(
        self, collection: Collection, weighting: Weighting, on_growth: Callable[[], None]
    ) -> None:
        self.collection = collection
        self.weighting = weighting
        self._on_growth = on_growth
        self.forget()

    def forget(self) -> None:
        """Let go of the prepared terms. A search under way keeps the ones that it has."""
        self.prepared = Prepared()

    def _prepare(self, names: list[str], kept: Prepared) -> None:
        collection, span = self.collection, self.collection.snapshot.span
        selection = collection.snapshot.select(names)
        for first, last in selection.ranges(SLICE):
            some, postings = names[first:last], Postings(*selection.read(first, last))
            df, cf = collection.frequencies(some, postings)
            weights = weigh_postings(self.weighting, collection, postings, df, cf)
            starts, documents, _ = postings
            prepare(some, starts, documents, weights, df, cf, span, kept.arena, kept.terms)
            if not df.all():
                kept.unknown += compress(some, df == 0)

    def _prepare_all(self, kept: Prepared) -> None:
        # A model that fails on a term must fail only the searches for that term.
        with suppress(ValueError), np.errstate(all="ignore"):
            self._prepare(self.collection.snapshot.vocabulary.terms.tolist(), kept)
            kept.is_whole = True

    def resolve(self, queries: Queries) -> None:
        """Give queries their prepared terms."""
        kept = self.prepared
        is_whole = kept.is_whole
        wanted = queries.resolve(kept.terms)
        if wanted and not is_whole:
            before, kept.misses = kept.misses, kept.misses + 1 + len(wanted) // TERMS_FOR_A_MISS
            if before < self._misses_to_prepare_all <= kept.misses:
                self._prepare_all(kept)
            if not kept.is_whole:
                self._prepare(wanted, kept)
            queries.resolve(kept.terms)
            if len(kept.unknown) > KEPT_UNKNOWN:
                kept.forget_unknown()
            self._on_growth()

    @lazy
    def _misses_to_prepare_all(self) -> int:
        """In a small index, misses soon cost more than preparing every term would. 0 is never."""
        parts = self.collection.snapshot.parts
        postings = sum(len(part.segment.lists) for part in parts)
        if postings > SMALL_INDEX or self.collection.documents > self.collection.snapshot.documents:
            return 0
        return 4 + postings // POSTINGS_FOR_A_MISS

    @lazy
    def _kernel(self) -> Kernel:
        return Kernel(self.collection.snapshot.span, self._offsets())

    def _offsets(self) -> Scores | None:
        snapshot = self.collection.snapshot
        if type(self.weighting).document_offsets is Weighting.document_offsets:
            return None
        live = IndexedDocuments(self.collection, snapshot.live).offsets(self.weighting)
        if live is None:
            return None
        offsets = np.full(snapshot.span, live[0] if len(live) else 0, np.float32)
        offsets[snapshot.live] = live
        return offsets

    def weigh(self, queries: Queries) -> Queries:
        """Give queries their prepared terms and final weights. Do this once for each `Queries`."""
        self.resolve(queries)
        queries.arrange()
        if not queries.needs_weights:
            return queries
        if self._query_shape:
            queries.weigh_by_shape(self.collection.documents, *self._query_shape)
        elif len(terms := VectorTerms(self.collection, *queries.columns())):
            queries.weigh(terms.weigh(self.weighting, "query_weights"))
        return queries

    @lazy
    def _query_shape(self) -> tuple[Any, Any, int] | None:
        """The queries' local weight, idf and norm, if compiled code can work those out."""
        model = declared(self.weighting)
        shape = model and model.query_shape(Run(self.collection, None))
        if not shape or not shape.tfidf.reads_tf_alone or isinstance(shape.x, str):
            return None
        return shape.tfidf.compiled_local, shape.tfidf.compiled_idf, shape.x or 0

    def search(
        self,
        queries: Queries,
        k: int,
        allowed: Bits | None = None,
        min_score: float = -math.inf,
        prune: bool | None = None,
    ) -> Ranked:
        """The top k for each weighed query, among the documents whose numbers are allowed."""
        k = min(k, self.collection.snapshot.documents)
        return Ranked(*self._kernel.search(queries, k, allowed, min_score, prune))

    def score(self, query: Queries, documents: Numbers) -> Scores:
        """The scores of given documents for one weighed query."""
        return self._kernel.score(query, documents)
