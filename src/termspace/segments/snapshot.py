"""A snapshot: the live documents of some segments, as one immutable collection.

Documents are numbered through the segments in order. A deleted one keeps its number, unused,
until its segment is merged.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import field
from itertools import accumulate, compress, count, pairwise, takewhile
from typing import Any, NamedTuple, cast

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Bits, Bools, Floats, Ints, Numbers
from termspace._base.lazy import lazy
from termspace._base.light_dataclass import light_dataclass
from termspace.errors import UnknownIdError
from termspace.postings._lists import Lists
from termspace.postings._live import LiveLists
from termspace.postings._selection import Selection
from termspace.postings.terms import merge_ascending
from termspace.segments._joined import Joined
from termspace.segments.fields import field_section
from termspace.segments.ids import Id, Ids
from termspace.segments.segment import Segment
from termspace.segments.words import END_OF_WORD, WORDS, split_entry
from termspace.storage.array_checks import take
from termspace.storage.bundle import Bundle

MAX_DOCUMENTS = 2**32 - 2**17
RECENT_SHARE = 1 / 32  # of a part's deletions; past it, they are all counted anew
BLOCK_POSTINGS = 1 << 16  # read at a time, so that they stay in the cache


class Postings(NamedTuple):
    """Some terms' live postings: term t has documents[starts[t]:starts[t + 1]], ascending."""

    starts: Ints
    documents: Numbers
    values: Floats  # counts, or the given weights

    def taken(self, kept: Ints) -> "Postings":
        """Those at some ascending places."""
        return Postings(kept.searchsorted(self.starts), self.documents[kept], self.values[kept])


@light_dataclass
class Part:
    """A segment and the documents deleted from it."""

    segment: Segment
    deleted: Numbers = field(default_factory=lambda: np.empty(0, np.uint32))  # ascending
    # This part with most of those deletions, and the rest. What it has worked out stands, so a
    # search after a delete pays for the recent ones only.
    earlier: tuple["Part", Numbers] | None = None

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
    def lists(self) -> LiveLists:
        if self.earlier is None:
            return LiveLists(self.segment.lists, self.deleted)
        return LiveLists(self.segment.lists, self.earlier[1], self.earlier[0].lists)

    @lazy
    def sections(self) -> dict[str, "Part"]:
        earlier = self.earlier
        return {
            name: Part(each, self.deleted, earlier and (earlier[0].sections[name], earlier[1]))
            for name, each in self.segment.sections.items()
        }

    @lazy
    def tokens(self) -> int:
        return self.total("length")

    def total(self, statistic: str) -> int:
        """The sum over the live documents."""
        whole, deleted = self.segment.totals[statistic], self.deleted
        if self.earlier and statistic == "length":
            whole, deleted = self.earlier[0].tokens, self.earlier[1]
        if not len(deleted):
            return whole
        lost = self.segment.statistic(statistic)[deleted].sum(dtype=np.uint64)
        return max(whole - int(lost), 0)

    @lazy
    def bundle(self) -> Bundle:
        return Bundle({"deleted": self.deleted})

    @staticmethod
    def from_bundle(segment: Segment, bundle: Bundle) -> "Part":
        deleted = take(bundle.arrays, "deleted", "u4")
        if (deleted[1:] <= deleted[:-1]).any():
            raise ValueError("the deletions are malformed")
        if deleted.max(initial=0) >= len(segment):
            raise ValueError("a deletion is past the segment's end")
        part = Part(segment, deleted)
        vars(part)["bundle"] = bundle
        return part

    def without(self, numbers: Numbers) -> "Part":
        """Delete more: `numbers` are live, distinct and ascending."""
        deleted = _inserted(self.deleted, numbers)
        part, recent = self.earlier or (self, numbers[:0])
        if len(recent) + len(numbers) > RECENT_SHARE * len(part.deleted):
            return Part(self.segment, deleted)
        return Part(self.segment, deleted, (part, _inserted(recent, numbers)))


def _inserted(ascending: Numbers, more: Numbers) -> Numbers:
    return np.insert(ascending, ascending.searchsorted(more), more)


class Vocabulary(NamedTuple):
    """Every segment's terms. Those that only deleted documents hold have no postings."""

    terms: Strings  # ascending
    slots: list[Ints]  # for each part, where its terms stand among `terms`
    selection: Selection

    @property
    def df(self) -> Ints:
        starts = self.selection.starts
        return starts[1:] - starts[:-1]  # np.diff takes several times as long on a few terms

    def blocks(self, limit: int = BLOCK_POSTINGS) -> Iterator[tuple[int, Postings]]:
        """All postings, a range of terms at a time, each with its first term's number."""
        for first, last in self.selection.ranges(limit):
            yield first, Postings(*self.selection.read(first, last))


class Snapshot:
    def __init__(self, parts: Iterable[Part] = (), threads: int = 1) -> None:
        """`threads` may share the sorting of its vocabulary."""
        self._threads = threads
        self.parts = tuple(part for part in parts if part.documents)
        self.bases = [0, *accumulate(part.documents + len(part.deleted) for part in self.parts)]
        self.span = self.bases[-1]  # document numbers are below this
        if self.span > MAX_DOCUMENTS:
            raise ValueError(f"an index holds at most {MAX_DOCUMENTS:,} documents")
        self.documents = sum(part.documents for part in self.parts)
        self._statistics: dict[str, Joined] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.parts,)

    @lazy
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts)

    @lazy
    def sections(self) -> dict[str, "Snapshot"]:
        """Those that every segment has. They number and delete documents as this does."""
        return {
            name: Snapshot(part.sections[name] for part in self.parts)
            for name in (self.parts[0].segment.sections if self.parts else ())
            if all(name in part.segment.sections for part in self.parts)
        }

    def field(self, number: int) -> "Snapshot":
        """One field alone, with its raw counts."""
        return self.sections[field_section(number)] if self.parts else self

    @property
    def leaves(self) -> list["Snapshot"]:
        """What holds the positions and the words: each field, or without fields, this itself."""
        names = takewhile(self.sections.__contains__, map(field_section, count()))
        return [self.sections[name] for name in names] or [self]

    @property
    def words(self) -> "Snapshot":
        """A leaf's words as written, if it was stemmed. `segments.words` describes its terms."""
        return self.sections[WORDS] if self.parts else self

    @lazy
    def stemmers(self) -> frozenset[str]:
        """The versions of the stemmer that gave its words their terms."""
        return frozenset().union(*(part.segment.stemmers for part in self.parts))

    def terms_of_words(self, words: list[str]) -> list[list[str]]:
        """For each word as written, the terms under which live documents hold it."""
        terms: dict[str, set[str]] = {word: set() for word in words}
        for part in (part for leaf in self.leaves for part in leaf.words.parts):
            lists = cast(Lists, part.segment.lists)
            entries = [each for word in terms for each in lists.starting_with(word + END_OF_WORD)]
            is_live = np.diff(Selection.of_terms([part.lists], [0], entries).starts)
            for word, term in map(split_entry, compress(entries, is_live)):
                terms.get(word, set()).add(term)
        return [sorted(terms[word]) for word in words]

    @lazy
    def has_positions(self) -> bool:
        return all(part.segment.has_positions for part in self.parts)

    @lazy
    def is_live(self) -> Bools:
        flags = np.ones(self.span, np.bool_)
        for part, base in self._placed:
            flags[base:][part.deleted] = False
        return flags

    @lazy
    def live(self) -> Numbers:
        """The numbers of the live documents."""
        numbers = np.arange(self.span, dtype=np.uint32)
        return numbers if self.documents == self.span else numbers[self.is_live]

    @lazy
    def _placed(self) -> list[tuple[Part, int]]:
        return list(zip(self.parts, self.bases, strict=False))

    @lazy
    def _lists(self) -> list[LiveLists]:
        return [part.lists for part in self.parts]

    def select(self, terms: list[str]) -> Selection:
        return Selection.of_terms(self._lists, self.bases, terms)

    def postings(self, terms: list[str]) -> Postings:
        return Postings(*self.select(terms).read(0, len(terms)))

    @lazy
    def vocabulary(self) -> Vocabulary:
        if len(self.parts) == 1:
            terms = self.parts[0].segment.terms
            slots = [np.arange(len(terms))]
        else:
            terms, slots = merge_ascending(
                [part.segment.terms for part in self.parts], self._threads
            )
        return Vocabulary(
            terms, slots, Selection.of_slots(self._lists, self.bases, slots, len(terms))
        )

    def statistic(self, name: str) -> Joined:
        if name not in self._statistics:
            arrays = (part.segment.statistic(name) for part in self.parts)
            self._statistics[name] = Joined(arrays, np.float64)
        return self._statistics[name]

    @lazy
    def id_kind(self) -> type | None:
        return self.parts[0].segment.id_kind if self.parts else None

    @lazy
    def ids(self) -> Joined:
        columns = [part.segment.id_column for part in self.parts]
        dtype = object if self.id_kind is str else np.int64
        return Joined((ids for ids, _ in columns), dtype, (file for _, file in columns))

    def packed(self, flags: Bools) -> Bits:
        """A bit for each live, flagged document. Each part starts on a new 16-bit word."""
        words = []
        for part, base in self._placed:
            size = len(part.segment)
            bits = np.zeros(-(-size // 16), np.uint16)
            bits.view(np.uint8)[: -(-size // 8)] = np.packbits(
                flags[base:][:size], bitorder="little"
            )
            words.append(bits if part.lists.bits is None else bits & part.lists.bits)
        return words[0] if len(words) == 1 else np.concatenate([np.empty(0, np.uint16), *words])

    @lazy
    def bit_spans(self) -> list[slice]:
        """Where each part's words lie in such bits."""
        ends = accumulate((-(-len(part.segment) // 16) for part in self.parts), initial=0)
        return [slice(*pair) for pair in pairwise(ends)]

    def locate(self, ids: Ids) -> Ints:
        """The number of the live document with each id, or -1."""
        if len(ids) == 1 and ids.kind is self.id_kind:
            return np.array([self._locate_one(ids)], np.int64)
        numbers = np.full(len(ids), -1, np.int64)
        for part, base in self._placed if ids.kind is self.id_kind else ():
            local = part.segment.ids.find(ids)
            found = (local >= 0).nonzero()[0]
            if len(found):
                found = found[~part.has_deleted(local[found].astype(np.uint32))]
                numbers[found] = local[found] + base
        return numbers

    def _locate_one(self, id: Ids) -> int:
        """Without the NumPy calls for each segment that would be most of a lone change's cost."""
        for part, base in self._placed:
            local = part.segment.ids.position(id)
            if local >= 0 and not part.has_deleted(np.array([local], np.uint32))[0]:
                return base + local
        return -1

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
        ascending = numbers.astype(np.uint32)
        if len(ascending) > 1:
            ascending.sort()
            ascending = np.append(ascending[:1], ascending[1:][ascending[1:] > ascending[:-1]])
        spans = pairwise(ascending.searchsorted(self.bases).tolist())
        return Snapshot(
            part.without(ascending[first:last] - base) if first < last else part
            for (part, base), (first, last) in zip(self._placed, spans, strict=True)
        )
