"""From one state to the next. Opening and searching an index import none of this."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from termspace._base.arrays import Array
from termspace._base.batches import iterate
from termspace.columns.filters import Filter
from termspace.columns.table import kinds_with
from termspace.indexing import given_weights
from termspace.indexing.chunks import Chunk, Inverter, build_parts, read_chunks
from termspace.indexing.invert import TextInverter
from termspace.indexing.merge_policy import Merger, groups
from termspace.indexing.settings import Settings, VectorSettings
from termspace.indexing.state import State
from termspace.segments.snapshot import Part, Snapshot
from termspace.weighting import names


def inverter_for(settings: Settings) -> Inverter:
    if isinstance(settings, VectorSettings):
        return given_weights.invert_vectors
    ours = {settings.analyzer.stemmer_version} if settings.keeps_words else ()
    stemmers = settings.other_stemmers.union(ours)
    return TextInverter(
        settings.analyzer, settings.fields, settings.positions, settings.sections, stemmers
    )


def merger_for(settings: Settings) -> Merger:
    saved = settings.saved_weighting and names.restore(settings.saved_weighting)
    return Merger(saved or settings.weighting, settings.build_threads())


class Writer:
    """Each change gives a new state, and leaves this one as it is."""

    def __init__(self, state: State) -> None:
        self.state, self.settings, self.snapshot = state, state.settings, state.snapshot

    def chunks(self, documents: Any, ids: Any, metadata: Any) -> Iterator[Chunk]:
        return read_chunks(
            documents,
            ids,
            metadata,
            next_id=self.state.next_id or 0,
            id_kind=self.snapshot.id_kind,
            metadata_kinds=self.state.metadata_kinds,
        )

    def build(self, chunks: Iterator[Chunk]) -> list[Part]:
        settings, merger = self.settings, merger_for(self.settings)
        drafts = build_parts(
            chunks, inverter_for(settings), store=settings.store, threads=merger.threads
        )
        return merger.finished(drafts, self.snapshot.parts)

    def add(self, documents: Any, ids: Any, metadata: Any, *, upsert: bool = False) -> State:
        if ids is None and upsert:
            raise TypeError("upsert needs the ids of the documents")
        if ids is None and self.state.next_id is None:
            raise ValueError("this index has ids of your own, so new documents need ids= too")
        if ids is not None and self.state.next_id and not upsert:
            raise ValueError("this index numbers its documents itself, so it takes no ids=")
        if isinstance(self.settings, VectorSettings):
            documents = given_weights.as_documents(documents, None)
        parts = self.build(self.chunks(documents, ids, metadata))
        return self.extended(parts, given_ids=ids is not None, upsert=upsert)

    def add_vectors(
        self, vectors: Any, terms: Any, ids: Any, metadata: Any, *, upsert: bool = False
    ) -> State:
        if not isinstance(self.settings, VectorSettings):
            raise TypeError("this index holds texts; vectors go in one made by Index.from_vectors")
        if upsert and ids is None:
            raise ValueError("upsert needs ids=")
        return self.add(given_weights.as_documents(vectors, terms), ids, metadata, upsert=upsert)

    def extended(self, parts: list[Part], *, given_ids: bool, upsert: bool = False) -> State:
        """The state with new segments at its end."""
        if not parts:
            return self.state
        old, next_id = self.snapshot, None
        if given_ids:
            _refuse_repeats(parts)
            old = self._without_ids_of(parts, upsert)
            next_id = self.state.next_id or None
        elif self.state.next_id is not None:
            next_id = self.state.next_id + sum(map(len, parts))
        kinds = kinds_with(self.state.metadata_kinds, (part.segment.metadata for part in parts))
        snapshot = merger_for(self.settings).tidy(old, parts)
        return State(self.settings, snapshot, next_id, kinds)

    def _without_ids_of(self, parts: list[Part], upsert: bool) -> Snapshot:
        replaced = []
        for ids in (part.segment.ids for part in parts):
            numbers = self.snapshot.locate(ids)
            present = numbers >= 0
            if present.any() and not upsert:
                raise ValueError(
                    f"the id {ids[int(present.argmax())]!r} is in the index; upsert replaces it"
                )
            if self.state.next_id and not present.all():
                raise ValueError(
                    f"this index numbers its documents itself, and has no id "
                    f"{ids[int(present.argmin())]!r} to replace"
                )
            replaced.append(numbers[present])
        numbers = np.concatenate(replaced)
        return self.snapshot.without(numbers) if len(numbers) else self.snapshot

    def compacted(self) -> State:
        return self._rewritten(groups(self.snapshot.parts))

    def purged(self) -> State:
        """Without the data of deleted documents, which a copy must not carry away."""
        is_revised = any(part.segment.revision for part in self.snapshot.parts)
        if self.snapshot.documents == self.snapshot.span and not is_revised:
            return self.state
        return self._rewritten([part] for part in self.snapshot.parts)

    def _rewritten(self, each: Iterable[list[Part]]) -> State:
        merged = merger_for(self.settings).rewritten(each, self.snapshot.parts)
        parts = tuple(Part(p.segment.flattened()) if p.segment.revision else p for p in merged)
        return (
            self.state
            if parts == self.snapshot.parts
            else replace(self.state, snapshot=Snapshot(parts))
        )

    def delete(self, ids: Any) -> State:
        return self.without(self.snapshot.numbers(list(iterate("ids", ids))))

    def delete_where(self, where: Any) -> State:
        if not self.snapshot.parts and where != {}:  # no field is known yet
            return self.state
        if (chosen := Filter(where, self.state.metadata_kinds)).is_empty:
            raise ValueError("where is empty, and would delete every document")
        tables = [part.segment.metadata for part in self.snapshot.parts]
        passing = np.concatenate(chosen.masks(tables))
        return self.without(np.flatnonzero(passing & self.snapshot.is_live))

    def without(self, numbers: Array) -> State:
        if not len(numbers):
            return self.state
        remaining = self.snapshot.without(numbers)
        return replace(self.state, snapshot=merger_for(self.settings).tidy(remaining, []))


def _refuse_repeats(parts: list[Part]) -> None:
    first = 0
    for number, part in enumerate(parts):
        ids = part.segment.ids
        at = ids.first_repeat()
        if at is None and number:
            earlier = Snapshot(parts[:number]).locate(ids) >= 0
            at = int(earlier.argmax()) if earlier.any() else None
        if at is not None:
            raise ValueError(f"the id {ids[at]!r} is repeated, at document {first + at}")
        first += len(ids)
