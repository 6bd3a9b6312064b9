"""One snapshot under one weighting: prepares terms, weighs queries and runs the kernel."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Bits, Ints, Numbers, Scores
from termspace._base.lazy import lazy
from termspace.scoring._kernel import Kernel
from termspace.scoring._queries import Queries
from termspace.scoring._term import Arena, Term, prepare
from termspace.segments.snapshot import Postings
from termspace.weighting.collection import Collection
from termspace.weighting.model import Weighting, checked, not_finite
from termspace.weighting.query_table import QueryTable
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
        self._table = QueryTable(weighting, collection)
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
            if not prepare(some, starts, documents, weights, df, cf, span, kept.arena, kept.terms):
                raise not_finite(self.weighting, "document_weights")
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
        self.resolve(queries)
        queries.arrange()
        if queries.needs_weights and not self._weigh_by_table(queries):
            terms = VectorTerms(self.collection, *queries.columns())
            if size := len(terms.tf):
                weights = self.weighting.query_weights(terms)
                if not queries.weigh(checked(weights, size, self.weighting, "query_weights")):
                    raise not_finite(self.weighting, "query_weights")
        return queries

    def _weigh_by_table(self, queries: Queries) -> bool:
        table = self._table
        if not table.is_usable:
            return False
        missing = queries.weigh_by_table(table.weights, table.order)
        if missing and (weights := table.extended(missing)):
            missing = queries.weigh_by_table(weights, table.order)
        return not missing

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
