"""All that an index is at one moment. A change makes a new state, so it is all or nothing."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from termspace._base.arrays import Array
from termspace._base.batches import iterate
from termspace.columns.filters import Filter
from termspace.columns.table import kinds_with
from termspace.indexing.chunks import Chunk, build_parts, read_chunks
from termspace.indexing.merge_policy import groups
from termspace.indexing.settings import Settings
from termspace.segments.snapshot import Part, Snapshot


@dataclass(frozen=True, eq=False)
class State:
    settings: Settings
    snapshot: Snapshot = field(default_factory=Snapshot)
    next_id: int | None = 0  # None once the user has given ids
    # Kept apart from the segments, so that a filter outlives the last document with its field.
    metadata_kinds: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self)["settings"] = self.settings.minding_words(self.snapshot)

    def __reduce__(self) -> tuple[Any, ...]:
        """It may be loaded under another version of the stemmer."""
        return State, (self.settings, self.snapshot, self.next_id, self.metadata_kinds)

    def chunks(self, documents: Any, ids: Any, metadata: Any) -> Iterator[Chunk]:
        return read_chunks(
            documents,
            ids,
            metadata,
            next_id=self.next_id or 0,
            id_kind=self.snapshot.id_kind,
            metadata_kinds=self.metadata_kinds,
        )

    def build(self, chunks: Iterator[Chunk]) -> list[Part]:
        settings, merger = self.settings, self.settings.merger()
        drafts = build_parts(
            chunks, settings.inverter(), store=settings.store, threads=merger.threads
        )
        return merger.finished(drafts, self.snapshot.parts)

    def add(self, documents: Any, ids: Any, metadata: Any, *, upsert: bool = False) -> "State":
        if ids is None and upsert:
            raise TypeError("upsert needs the ids of the documents")
        if ids is None and self.next_id is None:
            raise ValueError("this index has ids of your own, so new documents need ids= too")
        if ids is not None and self.next_id and not upsert:
            raise ValueError("this index numbers its documents itself, so it takes no ids=")
        parts = self.build(self.chunks(self.settings.documents(documents), ids, metadata))
        return self.extended(parts, given_ids=ids is not None, upsert=upsert)

    def extended(self, parts: list[Part], *, given_ids: bool, upsert: bool = False) -> "State":
        """This state with new segments at its end."""
        if not parts:
            return self
        old, next_id = self.snapshot, None
        if given_ids:
            _refuse_repeats(parts)
            old = self._without_ids_of(parts, upsert)
            next_id = self.next_id or None
        elif self.next_id is not None:
            next_id = self.next_id + sum(map(len, parts))
        kinds = kinds_with(self.metadata_kinds, (part.segment.metadata for part in parts))
        snapshot = self.settings.merger().tidy(old, parts)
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
            if self.next_id and not present.all():
                raise ValueError(
                    f"this index numbers its documents itself, and has no id "
                    f"{ids[int(present.argmin())]!r} to replace"
                )
            replaced.append(numbers[present])
        numbers = np.concatenate(replaced)
        return self.snapshot.without(numbers) if len(numbers) else self.snapshot

    def compacted(self) -> "State":
        return self._rewritten(groups(self.snapshot.parts))

    def purged(self) -> "State":
        """Without the data of deleted documents, which a copy must not carry away."""
        is_revised = any(part.segment.revision for part in self.snapshot.parts)
        if self.snapshot.documents == self.snapshot.span and not is_revised:
            return self
        return self._rewritten([part] for part in self.snapshot.parts)

    def _rewritten(self, each: Iterable[list[Part]]) -> "State":
        merged = self.settings.merger().rewritten(each, self.snapshot.parts)
        parts = tuple(Part(p.segment.flattened()) if p.segment.revision else p for p in merged)
        return self if parts == self.snapshot.parts else replace(self, snapshot=Snapshot(parts))

    def delete(self, ids: Any) -> "State":
        return self.without(self.snapshot.numbers(list(iterate("ids", ids))))

    def delete_where(self, where: Any) -> "State":
        if isinstance(where, Mapping) and not where:
            raise ValueError("where is empty, and would delete every document")
        if not self.snapshot.parts:
            return self
        tables = [part.segment.metadata for part in self.snapshot.parts]
        passing = np.concatenate(Filter(where, self.metadata_kinds).masks(tables))
        return self.without(np.flatnonzero(passing & self.snapshot.is_live))

    def without(self, numbers: Array) -> "State":
        if not len(numbers):
            return self
        remaining = self.snapshot.without(numbers)
        return replace(self, snapshot=self.settings.merger().tidy(remaining, []))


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
