"""A snapshot: the live documents of some segments, as one immutable collection.

Documents are numbered through the segments in order. A deleted one keeps its number, unused,
until its segment is merged.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Bools, Floats, Ints, Numbers
from termspace._base.lazy import lazy
from termspace.errors import UnknownIdError
from termspace.postings._selection import Selection, Source
from termspace.postings.terms import merge_terms
from termspace.segments._joined import Joined
from termspace.segments.ids import Id, Ids
from termspace.segments.segment import STATISTICS, Segment
from termspace.storage.bundle import Bundle

MAX_DOCUMENTS = 2**32 - 2**17
BLOCK_POSTINGS = 1 << 18


class Postings(NamedTuple):
    """Some terms' live postings: term t has documents[starts[t]:starts[t + 1]], ascending."""

    starts: Ints
    documents: Numbers
    values: Floats  # counts, or the given weights


@dataclass(frozen=True, eq=False)
class Part:
    """A segment and the documents deleted from it."""

    segment: Segment
    deleted: Numbers = field(default_factory=lambda: np.empty(0, np.uint32))  # ascending

    def __len__(self) -> int:
        return self.documents

    @lazy
    def documents(self) -> int:
        return len(self.segment) - len(self.deleted)

    def __reduce__(self) -> tuple[Any, ...]:
        return Part, (self.segment, self.deleted)

    @lazy
    def deleted_share(self) -> float:
        return len(self.deleted) / len(self.segment)

    @lazy
    def is_deleted(self) -> Bools | None:
        if not len(self.deleted):
            return None
        flags = np.zeros(len(self.segment), np.bool_)
        flags[self.deleted] = True
        return flags

    def has_deleted(self, numbers: Numbers) -> Bools:
        """`is_deleted[numbers]`, without the pass over the segment that makes it."""
        return self.deleted.searchsorted(numbers) < self.deleted.searchsorted(numbers, "right")

    @lazy
    def tokens(self) -> int:
        lost = self.segment.statistics["length"][self.deleted]
        return self.segment.tokens - int(lost.sum(dtype=np.int64))

    @lazy
    def bundle(self) -> Bundle:
        return Bundle({"deleted": self.deleted})

    @staticmethod
    def from_bundle(segment: Segment, bundle: Bundle) -> "Part":
        deleted = bundle.arrays["deleted"]
        if deleted.dtype != np.uint32 or (deleted[1:] <= deleted[:-1]).any():
            raise ValueError("the deletions are malformed")
        if deleted.max(initial=0) >= len(segment):
            raise ValueError("a deletion is past the segment's end")
        part = Part(segment, deleted)
        vars(part)["bundle"] = bundle
        return part

    def without(self, numbers: Numbers) -> "Part":
        """Delete more: `numbers` are live, distinct and ascending."""
        at = self.deleted.searchsorted(numbers)
        return Part(self.segment, np.insert(self.deleted, at, numbers))


class Vocabulary(NamedTuple):
    """Every segment's terms. Those that only deleted documents hold have no postings."""

    terms: Strings  # ascending
    slots: list[Ints]  # for each part, where its terms stand among `terms`
    selection: Selection

    @property
    def df(self) -> Ints:
        return np.diff(self.selection.starts)

    def blocks(self, limit: int = BLOCK_POSTINGS) -> Iterator[tuple[int, Postings]]:
        """All postings, a range of terms at a time, each with its first term's number."""
        for first, last in self.selection.ranges(limit):
            yield first, Postings(*self.selection.read(first, last))


class Snapshot:
    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.parts = tuple(part for part in parts if part.documents)
        self.bases = [0, *accumulate(part.documents + len(part.deleted) for part in self.parts)]
        self.span = self.bases[-1]  # document numbers are below this
        if self.span > MAX_DOCUMENTS:
            raise ValueError(f"an index holds at most {MAX_DOCUMENTS:,} documents")
        self.documents = sum(part.documents for part in self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.parts,)

    @lazy
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts)

    @lazy
    def live(self) -> Numbers:
        """The numbers of the live documents."""
        numbers = np.arange(self.span, dtype=np.uint32)
        if self.documents == self.span:
            return numbers
        return np.delete(numbers, np.concatenate([part.deleted + at for part, at in self._placed]))

    @lazy
    def _placed(self) -> list[tuple[Part, int]]:
        return list(zip(self.parts, self.bases, strict=False))

    @lazy
    def _sources(self) -> list[Source]:
        return [
            Source(part.segment.terms, part.segment.lists, part.is_deleted, base)
            for part, base in self._placed
        ]

    def select(self, terms: list[str]) -> Selection:
        return Selection.of_terms(self._sources, terms)

    def postings(self, terms: list[str]) -> Postings:
        return Postings(*self.select(terms).read(0, len(terms)))

    @lazy
    def vocabulary(self) -> Vocabulary:
        if len(self.parts) == 1:
            terms = self.parts[0].segment.terms
            slots = [np.arange(len(terms))]
        else:
            terms, slots = merge_terms([part.segment.terms for part in self.parts])
        return Vocabulary(terms, slots, Selection.of_slots(self._sources, slots, len(terms)))

    @lazy
    def statistics(self) -> dict[str, Joined]:
        return {
            name: Joined([part.segment.statistics[name] for part in self.parts], np.float64)
            for name in STATISTICS
        }

    @lazy
    def id_kind(self) -> type | None:
        return self.parts[0].segment.ids.kind if self.parts else None

    @lazy
    def ids(self) -> Joined:
        dtype = object if self.id_kind is str else np.int64
        return Joined([part.segment.ids.values for part in self.parts], dtype)

    def locate(self, ids: Ids) -> Ints:
        """The number of the live document with each id, or -1."""
        numbers = np.full(len(ids), -1, np.int64)
        for part, base in self._placed if ids.kind is self.id_kind else ():
            local = part.segment.ids.find(ids)
            found = (local >= 0).nonzero()[0]
            if len(found):
                found = found[~part.has_deleted(local[found].astype(np.uint32))]
                numbers[found] = local[found] + base
        return numbers

    def numbers(self, ids: list[Any]) -> Numbers:
        """The documents with these ids of the user's, all of which must exist."""
        numbers = self.locate(Ids.of(ids, self.id_kind))
        if (numbers < 0).any():
            raise UnknownIdError(f"no document has the id {ids[int(numbers.argmin())]!r}")
        return numbers.astype(np.uint32)

    def number(self, id: Id) -> int:
        return int(self.numbers([id])[0])

    def metadata(self, number: int) -> dict[str, Any]:
        segment, local = self.place(number)
        return segment.metadata.row(local)

    def place(self, number: int) -> tuple[Segment, int]:
        """A document's segment, and its number there."""
        part, base = self._placed[bisect_right(self.bases, number) - 1]
        return part.segment, number - base

    def without(self, numbers: Ints | Numbers) -> "Snapshot":
        ascending = np.sort(numbers).astype(np.uint32)
        ascending = np.append(ascending[:1], ascending[1:][ascending[1:] > ascending[:-1]])
        spans = pairwise(ascending.searchsorted(self.bases).tolist())
        return Snapshot(
            part.without(ascending[first:last] - base) if first < last else part
            for (part, base), (first, last) in zip(self._placed, spans, strict=True)
        )
