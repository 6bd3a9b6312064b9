"""A collection as it would be counted under other weights of its fields.

Only the terms' df stay as they are: those of whole documents, even if a field is left out.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from termspace._base.arrays import Array, Floats, Ints, Numbers
from termspace._base.lazy import lazy, remember
from termspace.postings._selection import Selection
from termspace.segments._joined import Joined
from termspace.segments.fields import FieldWeights, field_section
from termspace.segments.segment import blaming
from termspace.segments.snapshot import BLOCK_POSTINGS, Part, Postings, Snapshot
from termspace.weighting._sums import add_counts
from termspace.weighting.collection import Collection
from termspace.weighting.norms import exact_sum
from termspace.weighting.runs import Norm
from termspace.weighting.terms import Statistic

_SUMMED = ("length", "size")  # over the fields; the other statistics take a pass over the postings
_KEPT_PASSES = 4


class FieldCollection(Collection):
    field_weights: FieldWeights

    def __init__(self, saved: Collection, weights: FieldWeights) -> None:
        super().__init__(saved.snapshot)
        self._saved, self.field_weights = saved, weights
        self.documents, self.shared_df = saved.documents, saved.shared_df
        self.tokens = float(self.total("length"))

    def other_shards(self) -> Iterable[Snapshot]:
        return self._shards[1:]

    @lazy
    def _shards(self) -> list[Snapshot]:
        return [self.snapshot, *self._saved.other_shards()]

    def _others(self) -> Iterator["FieldCollection"]:
        """One for each other shard, to sum what it holds itself."""
        for saved in self._saved.other_collections():
            other = FieldCollection(saved, self.field_weights)
            vars(other).update(
                tokens=self.tokens, mean=self.mean, mean_of=self.mean_of, _shards=self._shards
            )
            yield other

    @lazy
    def vocabulary_df(self) -> Ints:
        return self._saved.vocabulary_df

    def frequencies(self, terms: list[str], postings: Postings) -> tuple[Floats, Floats]:
        return self.term_frequencies(terms)

    def term_frequencies(self, terms: list[str]) -> tuple[Floats, Floats]:
        df, cf = np.zeros((2, len(terms)))
        for shard in self._shards:
            df += np.diff(shard.select(terms).starts)
        for field, weight in self.field_weights.counted:
            each = (
                Collection(shard.field(field)).term_frequencies(terms) for shard in self._shards
            )
            cf += weight * sum(counts for _, counts in each)
        return df, cf

    def counts(self, terms: list[str], postings: Postings) -> Floats:
        """The new counts of these terms' postings. A deleted document's are 0."""
        counts = np.zeros(len(postings.values))
        for field, weight in self.field_weights.counted:
            add_counts(counts, postings, self.snapshot.field(field).postings(terms), weight)
        return counts

    def postings(self, terms: list[str]) -> Postings:
        saved = self.snapshot.postings(terms)
        return _without_zeros(saved, self.counts(terms, saved))

    def blocks(self, part: Part) -> Iterator[tuple[int, Postings]]:
        vocabulary, selections = Snapshot([part]).vocabulary, []
        for field, weight in self.field_weights.counted:
            section = part.sections[field_section(field)]
            slots = vocabulary.terms.find(section.segment.terms)
            with blaming(part.segment.bundle.path):
                if (slots < 0).any():
                    raise ValueError("a field has a term that its documents lack")
            chosen = Selection.of_slots([section.lists], [0], [slots], len(vocabulary.terms))
            selections.append((chosen, weight))
        for first, last in vocabulary.selection.ranges(BLOCK_POSTINGS):
            saved = Postings(*vocabulary.selection.read(first, last))
            counts = np.zeros(len(saved.values))
            for chosen, weight in selections:
                add_counts(counts, saved, Postings(*chosen.read(first, last)), weight)
            yield first, _without_zeros(saved, counts)

    def statistic(self, name: str, numbers: Numbers) -> Floats:
        if name not in _SUMMED:
            return remember(self._statistics, name, partial(self._join, name), 2).take(numbers)
        total = np.zeros(len(numbers))
        for field, weight in enumerate(self.field_weights.given):
            total += weight * self.snapshot.field(field).statistic(name).take(numbers)
        return total

    @lazy
    def _statistics(self) -> dict[str, Joined]:
        return {}

    def _join(self, name: str) -> Joined:
        parts = range(len(self.snapshot.parts))
        return Joined([self.part_statistic(number, name) for number in parts], np.float64)

    def part_statistic(self, number: int, name: str) -> Array:
        segment, weights = self.snapshot.parts[number].segment, self.field_weights
        if name in _SUMMED:
            first, last = self.snapshot.bases[number : number + 2]
            return self.statistic(name, np.arange(first, last, dtype=np.uint32))
        if name == "distinct" and all(weights.given):
            return segment.statistic(name)
        kept = segment.derived.setdefault("statistics by field weights", {})
        counted: dict[str, Floats]
        counted = remember(kept, weights, lambda: self._count(Part(segment)), _KEPT_PASSES)
        return counted[name]

    def _count(self, part: Part) -> dict[str, Floats]:
        distinct, max_tf = np.zeros((2, len(part.segment)))
        for _, postings in self.blocks(part):
            np.add.at(distinct, postings.documents, 1.0)
            np.maximum.at(max_tf, postings.documents, postings.values)
        return {"distinct": distinct, "max_tf": max_tf}

    def total(self, statistic: Statistic) -> Fraction:
        if statistic not in _SUMMED:
            return sum((each._own_total(statistic) for each in (self, *self._others())), Fraction())
        sums = (
            Fraction(weight) * sum(part.total(statistic) for part in shard.field(field).parts)
            for field, weight in self.field_weights.counted
            for shard in self._shards
        )
        return sum(sums, Fraction())

    def _own_total(self, statistic: Statistic) -> Fraction:
        return exact_sum(self.statistic(statistic, self.snapshot.live))

    def total_norm(self, norm: Norm) -> Fraction:
        each = (Collection.total_norm(shard, norm) for shard in (self, *self._others()))
        return sum(each, Fraction())


def _without_zeros(postings: Postings, counts: Floats) -> Postings:
    recounted = postings._replace(values=counts)
    return recounted if counts.all() else recounted.taken(np.flatnonzero(counts))
