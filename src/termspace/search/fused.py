"""Fused hits, which read their texts and metadata from the indexes that took part."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from termspace._base.arrays import Array, Ints, Scores
from termspace._base.lazy import lazy
from termspace.columns.gathered import Gathered
from termspace.search.hits import Hit, Hits, IndexHits
from termspace.segments.ids import Ids


class RemoteHits(Hits):
    """Hits of an index in other processes, which are asked only for a column or for texts."""

    @abstractmethod
    def with_ids(self, ids: Array, scores: Scores) -> Hits:
        """Other documents of that index. The values of one that it lacks are missing."""


Source: TypeAlias = IndexHits | RemoteHits


class FusedHits(Hits):
    """A hit belongs to the first source that ranked it, or else to the first whose index has it.

    Any others are left to the first remote source.
    """

    def __init__(self, ids: Array, scores: Scores, sources: Sequence[Source]) -> None:
        super().__init__(ids, scores)
        self.sources = sources

    @lazy
    def _shares(self) -> list[tuple[Hits, Ints]]:
        """For each source, the hits that belong to it, as hits of its index, and their rows."""
        ids = self.ids.tolist()
        packed, sources = Ids.of(ids), list(enumerate(self.sources))
        located = {
            place: source.searcher.snapshot.locate(packed)
            for place, source in sources
            if isinstance(source, IndexHits)
        }
        owners = np.full(len(self), -1)
        for place, source in sources:
            ranked = set(source.ids.tolist())
            claimed = np.fromiter(map(ranked.__contains__, ids), np.bool_) & (owners < 0)
            if place in located:  # its `ids` may have been assigned
                claimed &= located[place] >= 0
            owners[claimed] = place
        for place, numbers in located.items():
            owners[(numbers >= 0) & (owners < 0)] = place
        shares: list[tuple[Hits, Ints]] = []
        for place, source in sources:
            if isinstance(source, IndexHits):
                rows = np.flatnonzero(owners == place)
                own = located[place][rows].astype(np.uint32), self.scores[rows]
                shares.append((IndexHits(source.searcher, *own, source.query, source.scope), rows))
            else:
                owners[owners < 0] = place
                rows = np.flatnonzero(owners == place)
                shares.append((source.with_ids(self.ids[rows], self.scores[rows]), rows))
        return shares

    def __iter__(self) -> Iterator[Hit]:
        hits = list(super().__iter__())
        for own, rows in self._shares:
            if isinstance(own, IndexHits):
                for row, number in zip(rows.tolist(), own.numbers.tolist(), strict=True):
                    hits[row]._origin = own, number
        return iter(hits)

    def _slice(self, span: slice) -> Hits:
        return FusedHits(self.ids[span], self.scores[span], self.sources)

    def gathered(self, name: str) -> Gathered:
        if not self.sources:
            return super().gathered(name)
        having = [
            (own, rows)
            for own, rows in self._shares
            if (name in own.searcher.metadata_kinds if isinstance(own, IndexHits) else len(rows))
        ]
        shares = having or self._shares  # if none has the field, the first will say so
        return Gathered.placed(len(self), [(own.gathered(name), rows) for own, rows in shares])

    def texts(self) -> list[Any]:
        if not self.sources:
            return super().texts()
        return placed_texts(len(self), [(own.texts(), rows) for own, rows in self._shares if own])


def placed_texts(size: int, parts: Iterable[tuple[list[Any], Ints]]) -> list[Any]:
    """From some texts, each with their rows. Other rows are None."""
    placed: list[Any] = [None] * size
    for texts, rows in parts:
        for row, text in zip(rows.tolist(), texts, strict=True):
            placed[row] = text
    return placed


def sources_of(hits: Hits) -> Sequence[Source]:
    if isinstance(hits, IndexHits | RemoteHits):
        return [hits]
    return hits.sources if isinstance(hits, FusedHits) else ()
