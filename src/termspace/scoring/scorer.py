"""One snapshot under one weighting: prepares terms, weighs queries and runs the kernel."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termspace._arrays import Bits, Ints, Numbers, Scores
from termspace._lazy import lazy
from termspace.postings.snapshot import BLOCK_POSTINGS, Postings
from termspace.scoring._kernel import Kernel
from termspace.scoring._queries import Queries
from termspace.scoring._term import Arena, Term, prepare
from termspace.weighting.collection import Collection
from termspace.weighting.model import Weighting, checked, not_finite
from termspace.weighting.views import IndexedDocuments, VectorTerms, weigh_postings


class Ranked(NamedTuple):
    """Query q found documents[starts[q]:starts[q + 1]], best first."""

    starts: Ints
    documents: Numbers
    scores: Scores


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
        self.terms: dict[str, Term] = {}
        self.arena = Arena()

    def _prepare(self, names: list[str]) -> dict[str, Term]:
        selection = self.collection.snapshot.select(names)
        prepared: dict[str, Term] = {}
        span, arena, kept = self.collection.snapshot.span, self.arena, self.terms
        for first, last in selection.ranges(BLOCK_POSTINGS):
            some, postings = names[first:last], Postings(*selection.read(first, last))
            df, cf = self.collection.frequencies(some, postings)
            weights = weigh_postings(self.weighting, self.collection, postings, df, cf)
            terms = prepare(some, postings.starts, postings.documents, weights, df, cf, span, arena)
            if terms is None:
                raise not_finite(self.weighting, "document_weights")
            prepared |= terms
        kept |= prepared
        self._on_growth()
        return prepared

    @lazy
    def _kernel(self) -> Kernel:
        return Kernel(self.collection.snapshot.span, self._offsets())

    def _offsets(self) -> Scores | None:
        snapshot, formula = self.collection.snapshot, self.weighting.document_offsets
        if type(self.weighting).document_offsets is Weighting.document_offsets:
            return None
        result = formula(IndexedDocuments(self.collection, snapshot.live))
        if result is None:
            return None
        live = checked(result, snapshot.documents, self.weighting, "document_offsets")
        if not np.abs(live).max(initial=0) <= np.finfo(np.float32).max:
            raise not_finite(self.weighting, "document_offsets")
        offsets = np.full(snapshot.span, live[0] if len(live) else 0, np.float32)
        offsets[snapshot.live] = live
        return offsets

    def weigh(self, queries: Queries) -> Queries:
        """Give queries their prepared terms and final weights. Do this once for each `Queries`."""
        if wanted := queries.resolve(self.terms):
            queries.resolve(self._prepare(wanted))
        queries.arrange()
        if queries.needs_weights:
            terms = VectorTerms(self.collection, *queries.columns())
            if size := len(terms.tf):
                weights = self.weighting.query_weights(terms)
                if not queries.weigh(checked(weights, size, self.weighting, "query_weights")):
                    raise not_finite(self.weighting, "query_weights")
        return queries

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
