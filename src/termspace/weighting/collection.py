"""A snapshot's statistics and norms, the same to the bit however its documents are split."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from itertools import starmap

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Floats, Ints, Numbers
from termspace._base.lazy import lazy, remember
from termspace.segments._joined import Joined
from termspace.segments.fields import FieldWeights
from termspace.segments.snapshot import BLOCK_POSTINGS, Part, Postings, Snapshot
from termspace.weighting._sums import frequencies
from termspace.weighting.norms import FIXED_POINT, Norms, segment_norms
from termspace.weighting.runs import Norm
from termspace.weighting.shapes import TfIdf
from termspace.weighting.terms import Statistic

_KEPT_NORMS = 8  # each costs 8 bytes a document


class Collection:
    """Everything that a formula may learn from beyond the entries it is given."""

    shared_df: tuple[Strings, Floats] | None = None  # of all shards, if this holds only some
    field_weights: FieldWeights | None = None  # if they are not those of the saved counts
    tokens: float

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.documents, self.tokens = snapshot, snapshot.documents, snapshot.tokens
        self._norms: dict[Hashable, list[Norms]] = {}
        self._joined: dict[Hashable, Joined] = {}
        self._means: dict[Hashable, float] = {}

    def other_shards(self) -> Iterable[Snapshot]:
        """The rest of the index, if this holds only some of its shards."""
        return ()

    def other_collections(self) -> Iterable["Collection"]:
        """One for each of those shards."""
        return ()

    def postings(self, terms: list[str]) -> Postings:
        return self.snapshot.postings(terms)

    def blocks(self, part: Part) -> Iterator[tuple[int, Postings]]:
        """All of a part's postings, as in `Vocabulary.blocks`."""
        return Snapshot([part]).vocabulary.blocks()

    def statistic(self, name: str, numbers: Numbers) -> Floats:
        return self.snapshot.statistic(name).take(numbers)

    def part_statistic(self, number: int, name: str) -> Array:
        return self.snapshot.parts[number].segment.statistic(name)

    def frequencies(self, terms: list[str], postings: Postings) -> tuple[Floats, Floats]:
        """The df and cf of terms, given all their postings here."""
        return frequencies(postings.starts, postings.values)

    def term_frequencies(self, terms: list[str]) -> tuple[Floats, Floats]:
        """The df and cf of terms, whose postings are read a block at a time."""
        selection, found = self.snapshot.select(terms), np.zeros((2, len(terms)))
        for first, last in selection.ranges(BLOCK_POSTINGS):
            postings = Postings(*selection.read(first, last))
            found[:, first:last] = self.frequencies(terms[first:last], postings)
        return found[0], found[1]

    @lazy
    def vocabulary_df(self) -> Ints:
        """The df of each term of the snapshot's vocabulary."""
        return self.snapshot.vocabulary.df

    def mean(self, statistic: Statistic) -> float:
        return self._mean(statistic, lambda: self.total(statistic))

    def mean_of(self, norm: Norm) -> float:
        return self._mean(norm.key, lambda: self.total_norm(norm))

    def total(self, statistic: Statistic) -> Fraction:
        """The exact sum over the snapshot's live documents."""
        return Fraction(sum(part.total(statistic) for part in self.snapshot.parts))

    def total_norm(self, norm: Norm) -> Fraction:
        by_part = zip(self.snapshot.parts, self.part_norms(norm), strict=True)
        return Fraction(sum(norms.live_sum(part) for part, norms in by_part), FIXED_POINT)

    def _mean(self, key: Hashable, total: Callable[[], Fraction]) -> float:
        return remember(self._means, key, lambda: float(total() / max(self.documents, 1)), 64)

    def norms(self, norm: Norm) -> Joined:
        def joined() -> Joined:
            return Joined([norms.values for norms in self.part_norms(norm)], np.float64)

        return remember(self._joined, norm.key, joined, _KEPT_NORMS)

    def part_norms(self, norm: Norm) -> list[Norms]:
        # Without idf, a document's norm is its own affair, and outlasts changes to the index.
        lasts = isinstance(norm.formula, TfIdf) and not norm.formula.idf
        key = norm.key, self.field_weights

        def of_part(number: int, part: Part) -> Norms:
            kept: dict[Hashable, Norms]
            kept = part.segment.derived.setdefault("norms", {}) if lasts else {}
            return remember(kept, key, lambda: segment_norms(self, number, norm), _KEPT_NORMS)

        def of_all() -> list[Norms]:
            return list(starmap(of_part, enumerate(self.snapshot.parts)))

        return remember(self._norms, norm.key, of_all, _KEPT_NORMS)
