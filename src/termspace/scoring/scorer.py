"""One snapshot under one weighting: weighs queries, and runs the kernel."""

import math
from functools import partial
from itertools import accumulate, count, pairwise, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from termspace._base.arrays import Bits, Floats, Ints, Numbers, Scores
from termspace._base.lazy import lazy, remember
from termspace.postings._lists import Inverted
from termspace.postings._selection import Selection
from termspace.scoring._kernel import Kernel
from termspace.scoring._overlays import Cache, Overlays, make_overlays
from termspace.scoring._queries import Queries, QueryShape
from termspace.scoring._segment import SegmentScorer
from termspace.scoring.boosts import boosts_of
from termspace.segments.measures import long_lengths
from termspace.segments.segment import Segment, blaming
from termspace.segments.snapshot import Part, Postings
from termspace.weighting import Dirichlet
from termspace.weighting.basis import Basis
from termspace.weighting.collection import Collection
from termspace.weighting.model import Weighting
from termspace.weighting.norms import saved_norms
from termspace.weighting.runs import Run
from termspace.weighting.shapes import declared
from termspace.weighting.views import SLICE, IndexedDocuments, VectorTerms, weigh_postings

if TYPE_CHECKING:
    from termspace.scoring._formula import Formula

KEPT_WEIGHTINGS = 8

_serial_numbers = count()


class Ranked(NamedTuple):
    """Query q found documents[starts[q]:starts[q + 1]], best first."""

    starts: Ints
    documents: Numbers
    scores: Scores

    @staticmethod
    def joined(each: list[tuple[Numbers, Scores]]) -> "Ranked":
        starts = np.array([0, *accumulate(len(scores) for _, scores in each)])
        if len(each) == 1:
            return Ranked(starts, *each[0])
        return Ranked(starts, *map(np.concatenate, zip(*each, strict=True)))


class Scorer:
    """Each segment is scored in place if its levels serve this weighting, or else by overlays."""

    def __init__(
        self,
        collection: Collection,
        weighting: Weighting,
        cache: Cache,
        boost: str | None = None,
        in_place: bool = True,
    ) -> None:
        self.collection, self.weighting, self.boost = collection, weighting, boost
        self._cache, self._prefix = cache, b"%d " % next(_serial_numbers)
        snapshot, model, run = collection.snapshot, declared(weighting), Run(collection, None)
        shape = model and model.document_shape(run)
        damping = shape.compiled_damping if shape else {}
        self._overlaid: list[tuple[Inverted, int] | None] = []
        segments = []
        for part, base in zip(snapshot.parts, snapshot.bases, strict=False):
            segments.append(SegmentScorer(part.lists, base))
            if boost is not None and (boosts := boosts_of(part, boost)):
                segments[-1].boost(*boosts)
            basis = Basis.of(part.segment) if in_place else None
            if shape and basis and (stretch := basis.stretch(shape)):
                key, kept = ("measure", shape.x), part.segment.derived  # each change comes this way
                measure = kept.get(key) or kept.setdefault(key, _measure(part.segment, shape.x))
                segments[-1].weigh_in_place(shape.tfidf.local_weights, damping, stretch, *measure)
                self._overlaid.append(None)
            else:
                self._overlaid.append((part.segment.lists, base))
        self.is_in_place = not any(self._overlaid)
        self.segments, self.offsets = segments, self._offsets()
        self.has_offsets = self.offsets is not None
        self._kernel = Kernel(segments, self.offsets, collection.shared_df)
        self._query_shape: QueryShape | None = None
        shape = model and model.query_shape(run)
        if shape and shape.tfidf.reads_tf_alone and not isinstance(shape.x, str):
            local, idf = shape.tfidf.compiled_local, shape.tfidf.compiled_idf
            self._query_shape = QueryShape(collection.documents, local, idf, shape.x or 0)

    def _offsets(self) -> Scores | None:
        snapshot = self.collection.snapshot
        if type(self.weighting).document_offsets is Weighting.document_offsets or not snapshot.span:
            return None
        if type(self.weighting) is Dirichlet:
            each = map(self.collection.part_statistic, range(len(snapshot.parts)), repeat("length"))
            return np.concatenate(list(map(self.weighting.offsets_of, each)))
        live = IndexedDocuments(self.collection, snapshot.live).offsets(self.weighting)
        if live is None:
            return None
        offsets = np.full(snapshot.span, live[0], np.float32)
        offsets[snapshot.live] = live
        return offsets

    @lazy
    def offset_range(self) -> list[float]:
        """The lowest offset and the highest."""
        assert self.offsets is not None
        return self._kernel.offset_range

    def look_up(self, queries: Queries) -> None:
        """Find the queries' terms. Do this, or `weigh`, once for each `Queries`."""
        self._kernel.look_up(queries)
        if not self.is_in_place and (missing := self._cache.attach(queries, self._prefix)):
            made = self._make_overlays(missing)
            self._cache.attach(queries, self._prefix, made)
            self._cache.keep(self._prefix, made)

    def weigh(self, queries: Queries) -> Queries:
        """Find the queries' terms, and give them their final weights."""
        self.look_up(queries)
        queries.drop_unknown()
        if not queries.needs_weights:
            return queries
        if self._query_shape:
            queries.weigh_by_shape(self._query_shape)
        elif len(terms := VectorTerms(self.collection, *queries.columns())):
            queries.weigh(terms.weigh(self.weighting, "query_weights"))
        return queries

    @lazy
    def _overlaid_whole(self) -> tuple[list[Any], list[int]]:
        """The lists of those segments, with deleted documents, and their bases."""
        pairs = zip(self.collection.snapshot.parts, self._overlaid, strict=True)
        chosen = [(Part(part.segment).lists, each[1]) for part, each in pairs if each]
        return [lists for lists, _ in chosen], [base for _, base in chosen]

    @lazy
    def _formula(self) -> "Formula | None":
        from termspace.scoring.formula import compiled_formula

        return compiled_formula(self.collection, self.weighting, self._overlaid)

    def _make_overlays(self, df: dict[str, float]) -> dict[str, Overlays]:
        if self._formula:
            return self._formula.overlays(df)
        names = list(df)
        selection, made = Selection.of_terms(*self._overlaid_whole, names), []
        for first, last in selection.ranges(SLICE):
            some, postings = names[first:last], Postings(*selection.read(first, last))
            weights, cf = self._weigh_postings(some, postings)
            made += make_overlays(self._overlaid, some, postings, weights, cf)
        return dict(zip(names, made, strict=True))

    def _weigh_postings(self, names: list[str], whole: Postings) -> tuple[Floats, Floats]:
        """Their weights and the terms' cf. The formula never sees a deleted document."""
        snapshot, live, kept = self.collection.snapshot, whole, None
        if snapshot.documents < snapshot.span:
            kept = np.flatnonzero(snapshot.is_live.take(whole.documents))
            live = whole.taken(kept)
        df, cf = self.collection.frequencies(names, live)
        weights = weigh_postings(self.weighting, self.collection, live, df, cf)
        if kept is None:
            return weights, cf
        padded = np.zeros(len(whole.values))
        padded[kept] = weights
        return padded, cf

    def search(
        self,
        queries: Queries,
        k: int,
        allowed: Bits | None = None,
        min_score: float = -math.inf,
        prune: bool | None = None,
        sweep: bool | None = None,
    ) -> Ranked:
        """The top k for each weighed query, among the documents that `Snapshot.packed` allows."""
        k = min(k, self.collection.snapshot.documents)
        return Ranked(*self._kernel.search(queries, k, allowed, min_score, prune, sweep))

    def search_one(self, query: Queries, k: int) -> tuple[Numbers, Scores]:
        """Weigh a lone query, and find its top k."""
        k = min(k, self.collection.snapshot.documents)
        return self._kernel.search_one(self.weigh(query), k)

    def score(self, query: Queries, documents: Numbers) -> Scores:
        """The scores of given documents for one weighed query."""
        order, scores = documents.argsort(), np.zeros(len(documents), np.float32)
        for number, own, ascending in self._by_segment(documents[order]):
            scores[order[own]] = self._kernel.score(query, number, ascending)
        return scores

    def weigh_counts(self, ascending: Numbers, counts: Floats, df: float, cf: float) -> Floats:
        """The weights that the formula would give a term of this df and cf, with these counts."""
        postings = Postings(np.array([0, len(counts)]), ascending, counts)
        return weigh_postings(self.weighting, self.collection, postings, *np.array([[df], [cf]]))

    def _by_segment(self, ascending: Numbers) -> list[tuple[int, slice, Numbers]]:
        """Each segment that has some of the documents, where they are, and their numbers there."""
        bases = self.collection.snapshot.bases
        if len(bases) == 2 and len(ascending):
            return [(0, slice(None), ascending)]
        spans = enumerate(pairwise(ascending.searchsorted(np.array(bases, np.uint32)).tolist()))
        return [(at, slice(a, b), ascending[a:b] - bases[at]) for at, (a, b) in spans if a < b]


def _measure(segment: Segment, x: str | int | None) -> tuple[Any, ...]:
    """The arguments of `weigh_in_place` that give each document's x."""
    if x is None:
        return None, 0.0, None
    if isinstance(x, int):  # a norm without idf is at least 1
        norms, coded = saved_norms(segment)
        return norms, 1.0, segment.bundle.arrays.pieces, coded
    if x == "length" and segment.totals[x] < 2**32:
        with blaming(segment.bundle.path):
            long = long_lengths(segment.bundle.arrays.group("documents"))
        lengths = segment.unverified(x, "u1", "u2", "u4")
        return lengths, 0.0, segment.bundle.arrays.pieces, None, long
    return segment.statistic(x), 0.0, None


class Scorers:
    """A snapshot's scorers, whose overlays share one limit in bytes."""

    def __init__(self, collection: Collection, limit: int) -> None:
        self.collection, self.cache = collection, Cache(limit)
        self._scorers: dict[Weighting | tuple[Weighting, str], Scorer] = {}
        self._latest: tuple[Weighting | None, Scorer | None] = None, None

    def __getitem__(self, weighting: Weighting) -> Scorer:
        latest, scorer = self._latest
        if weighting is not latest or scorer is None:  # hashing a model takes a microsecond
            scorer = self.prepare(weighting)
            self._latest = weighting, scorer
        return scorer

    def is_serving(self, weighting: Weighting) -> bool:
        """Whether the last search was under this weighting, which cost little to set up."""
        latest, scorer = self._latest
        return bool(
            latest is weighting and scorer and scorer.is_in_place and not scorer.has_offsets
        )

    def boosted(self, weighting: Weighting, field: str) -> Scorer:
        new = partial(Scorer, self.collection, weighting, self.cache, field)
        return remember(self._scorers, (weighting, field), new, KEPT_WEIGHTINGS)

    def prepare(self, weighting: Weighting) -> Scorer:
        try:
            hash(weighting)
        except TypeError as error:
            raise TypeError(f"the parameters of {weighting!r} must be hashable: {error}") from None
        new = partial(Scorer, self.collection, weighting, self.cache)
        return remember(self._scorers, weighting, new, KEPT_WEIGHTINGS)
