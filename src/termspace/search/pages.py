"""A results page: matches in some order, cut to a few for each group, and counted by value."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from termspace._base.arrays import Array, Bits, Ints, Numbers, Scores
from termspace._base.batches import iterate
from termspace._base.checks import check_integer
from termspace._base.lazy import lazy
from termspace.columns import _scans
from termspace.columns.column import Column
from termspace.columns.facets import Facet, count_values, summed
from termspace.columns.gathered import Gathered
from termspace.columns.table import check_field
from termspace.columns.values import LIST
from termspace.search.request import Request
from termspace.segments.rows import by_part, ranks
from termspace.segments.snapshot import MAX_DOCUMENTS

_TIES_SCORED = 256  # beyond this many tied for the last place, a pruned search picks the best
_FIRST_ROUND = 4  # times the hits wanted, when some will be dropped for their group


class Layout(NamedTuple):
    """A page's options, checked."""

    offset: int
    facets: tuple[str, ...]
    sort: tuple[tuple[str, bool], ...]  # each field, and whether it descends
    group_by: str | None
    per_group: int

    @classmethod
    def taken_from(cls, options: dict[str, Any], kinds: Mapping[str, str] | None) -> Self:
        """Removes them from `options`. `kinds` is None if any field may yet come."""
        facets = _names("facets", options.pop("facets", None))
        given = options.pop("sort", None)
        if len(keys := _names("sort", given)) > 1 and isinstance(given, set | frozenset):
            raise TypeError("sort takes its fields in order, so they cannot be a set")
        sort = tuple([(key.removeprefix("-"), key.startswith("-")) for key in keys])
        group_by, per_group = options.pop("group_by", None), options.pop("per_group", 1)
        if not (group_by is None or isinstance(group_by, str)):
            raise TypeError(f"group_by takes the name of one field, not {group_by!r}")
        if check_integer("per_group", per_group, 1) > 1 and group_by is None:
            raise ValueError("per_group needs group_by")
        offset = min(check_integer("offset", options.pop("offset", 0), 0), MAX_DOCUMENTS)
        layout = cls(offset, facets, sort, group_by, per_group)
        if kinds is not None:
            for name in facets:
                check_field(name, kinds)
            for name in layout.keys:
                if check_field(name, kinds) == LIST:
                    raise ValueError(f"cannot sort or group by {name!r}: it holds lists")
        return layout

    @property
    def keys(self) -> list[str]:
        """The fields that decide which hits a page has."""
        return [name for name, _ in self.sort] + ([] if self.group_by is None else [self.group_by])

    def order(self, columns: Mapping[str, Ints], scores: Scores) -> Ints:
        """By the fields' ranks, with missing values last; then by score; then as given."""
        keys: list[Array] = [-scores]
        for name, descending in reversed(self.sort):
            keys.append(-columns[name] if descending else (columns[name] - 1).view(np.uint64))
        return np.lexsort(keys)

    def within_groups(self, groups: Ints) -> Array:
        """Which hits are among the first of their group. Group 0, with no value, has no limit."""
        return _scans.among_first(groups, min(self.per_group, len(groups)))


def _names(option: str, given: Any) -> tuple[str, ...]:
    if given is None or isinstance(given, str):
        return () if given is None else (given,)
    names = tuple(given if type(given) in (list, tuple) else iterate(option, given))
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"{option} takes the names of fields, not {name!r}")
    return names


class Page:
    """One query's page in the making. A `query` of None matches everything, and scores 0."""

    def __init__(
        self, request: Request, layout: Layout, query: Any, match: Callable[[], Bits]
    ) -> None:
        self.request, self.layout, self.query, self._match = request, layout, query, match
        self.snapshot = request.scorer.collection.snapshot
        self.segments = [part.segment for part in self.snapshot.parts]
        self.words = self.snapshot.bit_spans

    @lazy
    def matches(self) -> Bits:
        """A bit for each match. Made only on demand: a page in order of score may need none."""
        return self._match()

    def facets(self) -> dict[str, Facet]:
        return {
            name: summed([count_values(*each) for each in self._columns(name, self.matches)])
            for name in self.layout.facets
        }

    def _columns(self, name: str, bits: Bits) -> Iterator[tuple[Column, Bits]]:
        for segment, words in zip(self.segments, self.words, strict=True):
            if column := segment.metadata.fields.get(name):
                yield column, bits[words]

    def hits(self) -> tuple[Numbers, Scores]:
        """From the first to the last of this page, those before its offset included."""
        wanted = min(self.layout.offset + self.request.k, self.snapshot.documents)
        if not wanted or not self.request.k:
            return np.empty(0, np.uint32), np.empty(0, np.float32)
        if self.layout.group_by is None:
            return self._first(wanted, None)
        return self._grouped(wanted, self.layout.group_by)

    def _first(self, wanted: int, among: Bits | None) -> tuple[Numbers, Scores]:
        """In the page's order, of all the matches or of those `among`."""
        if self.query is not None and not self.layout.sort:
            return self._best(wanted, self.request.allowed if among is None else among)
        among = self.matches if among is None else among
        found = [self._candidates(at, wanted, among) for at in range(len(self.segments))]
        numbers = np.concatenate(found) if len(found) > 1 else found[0]
        numbers.sort()
        scores = np.zeros(len(numbers), np.float32)
        if self.query is not None and len(numbers):
            scores = self.request.score(self.request.prepare([self.query]), numbers)
        columns = {name: ranks(self.snapshot, name, numbers) for name, _ in self.layout.sort}
        order = self.layout.order(columns, scores)[:wanted]
        return numbers[order], scores[order]

    def _best(self, wanted: int, allowed: Bits | None) -> tuple[Numbers, Scores]:
        request = self.request.limited(wanted, allowed)
        return request.run(request.prepare([self.query]))[1:]

    def _candidates(self, place: int, wanted: int, among: Bits) -> Numbers:
        """A few documents of one segment, which include its first `wanted`."""
        segment, base, words = self.segments[place], self.snapshot.bases[place], self.words[place]
        tied, found = among[words].copy(), []
        for name, descending in self.layout.sort:
            if column := segment.metadata.fields.get(name):
                values = len(column.dictionary)
                found.append(_scans.take_leading(tied, column.ranks, values, descending, wanted))
                wanted -= len(found[-1])
        most = wanted if self.query is None else wanted + _TIES_SCORED
        last = _scans.first_matches(tied, len(segment), most)
        if len(last) == most > wanted:
            allowed = np.zeros_like(among)
            allowed[words] = tied
            last = self._best(wanted, allowed)[0] - np.uint32(base)
        numbers = np.concatenate([*found, last])
        return numbers + np.uint32(base) if base else numbers

    def _grouped(self, wanted: int, name: str) -> tuple[Numbers, Scores]:
        """Take hits in growing rounds. A later one passes over the groups that are full."""
        rest, size = None, wanted * _FIRST_ROUND
        new, scores = self._first(min(size, self.snapshot.documents), rest)
        seen = new
        while True:
            groups = ranks(self.snapshot, name, seen)
            kept = self.layout.within_groups(groups)
            numbers, scores = seen[kept], scores[kept]
            if len(numbers) >= wanted or len(new) < size:
                return numbers[:wanted], scores[:wanted]
            _, inverse, sizes = np.unique(groups, return_inverse=True, return_counts=True)
            is_full = (sizes[inverse] >= self.layout.per_group) & (groups > 0)
            rest = self._without(self.matches if rest is None else rest, name, seen, is_full)
            size *= 2
            new, new_scores = self._first(min(size, self.snapshot.documents), rest)
            seen, scores = np.append(numbers, new), np.append(scores, new_scores)

    def _without(self, bits: Bits, name: str, seen: Numbers, is_full: Array) -> Bits:
        """Less the documents seen, and the rest of the groups that some of them have filled."""
        bits = bits.copy()
        for place, rows, local in by_part(self.snapshot, seen):
            own = bits[self.words[place]]
            np.bitwise_and.at(own, local >> 4, ~(1 << (local & 15)).astype(np.uint16))
            if is_full[rows].any():
                column = self.segments[place].metadata.fields[name]
                flags = np.zeros(len(column.dictionary) + 1, np.uint8)
                flags[column.ranks[local[is_full[rows]]]] = 1
                _scans.drop_flagged(own, column.ranks, flags)
        return bits


def merged_order(
    layout: Layout, columns: Sequence[Mapping[str, Gathered]], scores: Scores, k: int
) -> Ints:
    """Which rows make the page, given the leading hits of each of several shards, end to end."""
    joint = {
        name: Gathered.concatenate([each[name] for each in columns]).ranks() for name in layout.keys
    }
    order = layout.order(joint, scores)
    if layout.group_by is not None:
        order = order[layout.within_groups(joint[layout.group_by][order])]
    return order[layout.offset : layout.offset + k]
