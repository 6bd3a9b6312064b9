"""`fields=`: scoring under other field weights than the index was built with."""

import math
from collections.abc import Mapping
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from termspace._base.arrays import Array, Bits, Floats
from termspace._base.lazy import remember
from termspace.indexing.settings import Settings
from termspace.query.interpreter import Interpreter
from termspace.scoring._fields import MAX_FIELDS, FieldWeigher, make_patches
from termspace.scoring._overlays import Overlays
from termspace.scoring._queries import Queries
from termspace.scoring._segment import SegmentScorer
from termspace.scoring.scorer import KEPT_WEIGHTINGS, Ranked, Scorer, Scorers
from termspace.segments.fields import NOT_KEPT_APART, FieldWeights, field_section
from termspace.segments.segment import Segment
from termspace.segments.snapshot import Postings
from termspace.weighting.basis import ROUNDED_UP, Basis
from termspace.weighting.fields import FieldCollection
from termspace.weighting.runs import Run
from termspace.weighting.shapes import Shape, declared
from termspace.weighting.views import weigh_postings

_NARROW = 1 << 16


class FieldScorers:
    """A snapshot's scorers under its latest field weights."""

    def __init__(self, scorers: Scorers, settings: Settings) -> None:
        self._scorers, self._settings = scorers, settings
        self._interpreters: dict[FieldWeights, Interpreter] = {}
        self._kept: dict[Any, FieldScorer] = {}

    def reweighed(self, saved: Scorer, given: Mapping[str, float]) -> "FieldScorer | None":
        """What stands for a scorer under the given weights; None if it serves them itself."""
        weights = FieldWeights.checked(given, self._settings.fields)
        if weights.given == weights.saved:
            return None
        if not self._settings.sections:
            raise ValueError(NOT_KEPT_APART)

        def interpreter() -> Interpreter:
            return Interpreter(FieldCollection(saved.collection, weights), self._settings)

        def scorer() -> FieldScorer:
            shared = remember(self._interpreters, weights, interpreter, KEPT_WEIGHTINGS)
            return FieldScorer(saved, shared, self._scorers)

        return remember(self._kept, (saved, weights), scorer, KEPT_WEIGHTINGS)


class FieldScorer(Scorer):
    """By patches where the saved levels bound a shape in the length, and otherwise by overlays."""

    collection: FieldCollection

    def __init__(self, saved: Scorer, interpreter: Interpreter, scorers: Scorers) -> None:
        super().__init__(
            interpreter.collection, saved.weighting, scorers.cache, saved.boost, in_place=False
        )
        self.interpreter, weights = interpreter, self.collection.field_weights
        model = declared(self.weighting)
        shape = model and model.document_shape(Run(self.collection, None))
        self._weighers: list[FieldWeigher] = []
        if saved.is_in_place and shape and shape.x == "length" and len(weights.given) <= MAX_FIELDS:
            parts = zip(self.segments, self.collection.snapshot.parts, strict=True)
            self._weighers = [_weigher(each, part.segment, shape, weights) for each, part in parts]

    def _make_overlays(self, df: dict[str, float]) -> dict[str, Overlays]:
        if self._weighers:
            return make_patches(self._weighers, list(df))
        return super()._make_overlays(df)

    def _weigh_postings(self, names: list[str], whole: Postings) -> tuple[Floats, Floats]:
        counts = self.collection.counts(names, whole)
        kept, (df, cf) = np.flatnonzero(counts), self.collection.term_frequencies(names)
        counted = whole._replace(values=counts).taken(kept)
        counts[kept] = weigh_postings(self.weighting, self.collection, counted, df, cf)
        return counts, cf

    def search(
        self,
        queries: Queries,
        k: int,
        allowed: Bits | None = None,
        min_score: float = -math.inf,
        prune: bool | None = None,
        sweep: bool | None = None,
    ) -> Ranked:
        """A posting of left-out fields alone adds 0, so only a score above 0 proves a match."""
        search = partial(super().search, k=k, min_score=min_score, prune=prune, sweep=sweep)
        found = search(queries, allowed=allowed)
        if all(self.collection.field_weights.given):
            return found
        starts, documents, scores = found
        doubtful = np.arange(len(scores)) if self.has_offsets else np.flatnonzero(scores <= 0)
        if not len(doubtful):
            return found
        each = list(zip(*(np.split(a, starts[1:-1]) for a in (documents, scores)), strict=True))
        vectors = queries.vectors()
        for number in set(starts.searchsorted(doubtful, "right") - 1):
            matches = self.interpreter.read(list(vectors[number])).matching(allowed)
            alone = self.weigh(Queries([vectors[number]], str.split))
            alone.tallied_weight = queries.tallied_weight
            each[number] = search(alone, allowed=matches)[1:]
        return Ranked.joined(each)


def _weigher(
    scorer: SegmentScorer, segment: Segment, shape: Shape, weights: FieldWeights
) -> FieldWeigher:
    saved, given = weights
    fields = [segment.sections[field_section(number)] for number in range(len(given))]
    largest = max(range(len(fields)), key=lambda number: fields[number].postings)
    # The rest of a saved count, once the other addends are known, need not be read.
    addends: list[tuple[Any, float, float]] = []
    if given[largest] == saved[largest]:
        addends.append((None, 1, 1))
    for number in weights.order:
        if given[number] != saved[number] or given[largest] != saved[largest]:
            lists = None if number == largest else fields[number].lists
            addends.append((lists, saved[number], given[number]))
    lengths = _lengths(segment, fields, weights)
    local = shape.tfidf.local_weights
    weigher = FieldWeigher(scorer, local, shape.compiled_damping, lengths, addends)

    ratio, basis = given[largest] / saved[largest], Basis.of(segment)
    assert basis
    shrinking = None
    if ratio and all(new / old >= ratio for old, new in zip(saved, given, strict=True)):
        shrinking = basis.stretch(shape._replace(b=shape.b * ratio), math.inf)
    if ratio and shrinking is None:
        shrinking = weigher.most_shrinking(basis.a, basis.b)
    # No local weight grows by more than that of a count of 1.
    if shape.tfidf.letter != "n":
        ratio = float(shape.tfidf.local_of(np.array([max(ratio, 1.0)]))[0])
    weigher.stretch = ratio * (shrinking or 0) * ROUNDED_UP
    return weigher


def _lengths(
    segment: Segment, fields: list[Segment], weights: FieldWeights
) -> list[tuple[Array, float, float]]:
    """Arrays whose sums, under the saved weights or the given, are the documents' lengths.

    Reading one for each posting is quicker than one for each field. So if the weights are whole
    quarters, and the sums fit 16 bits, they are added now; that is exact.
    """
    each = [field.statistic("length") for field in fields]
    counted = [(each[at], 4 * weight) for at, weight in weights.counted]
    if (
        len(counted) == 1
        or any(quarters % 1 for _, quarters in counted)
        or sum(max(int(values.max()), 1) * quarters for values, quarters in counted) >= _NARROW
    ):
        return list(zip(each, *weights, strict=True))
    summed = np.zeros(len(segment), np.uint16)
    for values, quarters in counted:
        summed += values.astype(np.uint16, copy=False) * np.uint16(quarters)
    return [(summed, 0, 0.25), *zip(each, weights.saved, repeat(0))]
