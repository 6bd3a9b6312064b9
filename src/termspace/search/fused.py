"""Fused hits, which read their texts and metadata from the indexes that took part."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from termspace._base.arrays import Array, Ints, Numbers, Scores
from termspace._base.lazy import lazy
from termspace.columns.gathered import Gathered
from termspace.search.hits import Hit, Hits, IndexHits
from termspace.segments.ids import Ids
from termspace.segments.rows import read_texts


class FusedHits(Hits):
    """A hit belongs to the first source that ranked it, or else to the first whose index has it."""

    def __init__(self, ids: Array, scores: Scores, sources: Sequence[IndexHits]) -> None:
        super().__init__(ids, scores)
        self.sources = sources

    @lazy
    def _shares(self) -> list[tuple[IndexHits, Ints, Numbers]]:
        """Each source, with the rows that belong to it and their documents' numbers."""
        ids = Ids.of(self.ids.tolist())
        located = [source.searcher.snapshot.locate(ids) for source in self.sources]
        ranked = [np.isin(at, each.numbers) for at, each in zip(located, self.sources, strict=True)]
        owners = np.full(len(self), -1)
        for claims in (ranked, [numbers >= 0 for numbers in located]):
            for place, claimed in enumerate(claims):
                owners[claimed & (owners < 0)] = place
        rows = [np.flatnonzero(owners == place) for place in range(len(located))]
        return [
            (source, own, numbers[own].astype(np.uint32))
            for source, own, numbers in zip(self.sources, rows, located, strict=True)
        ]

    def __iter__(self) -> Iterator[Hit]:
        hits = list(super().__iter__())
        for source, rows, numbers in self._shares:
            for row, number in zip(rows.tolist(), numbers.tolist(), strict=True):
                hits[row]._origin = source, number
        return iter(hits)

    def _slice(self, span: slice) -> Hits:
        return FusedHits(self.ids[span], self.scores[span], self.sources)

    def gathered(self, name: str) -> Gathered:
        having = [share for share in self._shares if name in share[0].searcher.metadata_kinds]
        if not self.sources:
            return super().gathered(name)
        shares = having or self._shares  # if none has the field, the first will say so
        parts = [(source.searcher.gather(name, numbers), rows) for source, rows, numbers in shares]
        return Gathered.placed(len(self), parts)

    def texts(self) -> list[Any]:
        if not self.sources:
            return super().texts()
        found: dict[int, Any] = {}
        for source, rows, numbers in self._shares:
            if len(rows):
                texts = read_texts(source.searcher.snapshot, numbers)
                found.update(zip(rows.tolist(), texts, strict=True))
        return [found.get(row) for row in range(len(self))]


def sources_of(hits: Hits) -> Sequence[IndexHits]:
    if isinstance(hits, IndexHits):
        return [hits]
    return hits.sources if isinstance(hits, FusedHits) else ()
