"""When to merge, and which segments."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from termspace._base.batches import map_in_order
from termspace.indexing.merge import merge, saved_shape
from termspace.postings._writer import MAX_DOCUMENTS
from termspace.segments.segment import Draft
from termspace.segments.snapshot import Part, Snapshot
from termspace.weighting import Weighting
from termspace.weighting.basis import MOST_SLACK, Basis
from termspace.weighting.collection import Collection
from termspace.weighting.shapes import Shape

# A merge holds its result in memory: about 200 MB at this size, beside positions and sections.
MAX_MERGED_POSTINGS = 1 << 26
# A posting is copied only into a segment this many times larger, so O(log n) times in all.
GROWTH = 4
MAX_DELETED_SHARE = 0.25


def groups(parts: Iterable[Part], most_bytes: float = math.inf) -> Iterator[list[Part]]:
    """A stream of parts in runs, each as long as one segment may be."""
    group: list[Part] = []
    bulk = documents = size = 0
    for part in parts:
        more = part.segment.nbytes if most_bytes < math.inf else 0
        if group and not (
            _fit(bulk + part.segment.bulk, documents + len(part)) and size + more <= most_bytes
        ):
            yield group
            group, bulk, documents, size = [], 0, 0, 0
        group.append(part)
        bulk, documents, size = bulk + part.segment.bulk, documents + len(part), size + more
    if group:
        yield group


def _fit(bulk: int, documents: int) -> bool:
    return bulk <= MAX_MERGED_POSTINGS and documents <= MAX_DOCUMENTS


class Merger(NamedTuple):
    weighting: Weighting
    threads: int

    def _shape(self, parts: Iterable[Part]) -> Shape:
        return saved_shape(self.weighting, Collection(Snapshot(parts)))

    def merged(self, group: list[Part], others: Iterable[Part]) -> Part:
        """A group as one segment, with levels for the statistics of it and the others together."""
        # A shape may need the drafts' norms. They keep those, so threads can work them out first.
        drafts = ([part] for part in group if isinstance(part.segment, Draft))
        list(map_in_order(self._shape, drafts if self.threads > 1 else (), self.threads))
        return merge(group, self._shape([*others, *group]), self.threads)

    def finished(self, drafts: Iterable[Part], others: Sequence[Part]) -> list[Part]:
        """A stream of drafts as few parts. A lone draft is left for `tidy`, which may merge it."""
        parts: list[Part] = []
        for group in groups(drafts):
            parts.append(group.pop() if len(group) == 1 else self.merged(group, [*others, *parts]))
            group.clear()  # before the next is read
        return parts

    def rewritten(self, each: Iterable[list[Part]], whole: Iterable[Part]) -> list[Part]:
        """Each group as one segment, without deleted documents, and with levels that serve."""
        shape = self._shape(whole)

        def is_fine(part: Part, *others: Part) -> bool:
            basis = Basis.of(part.segment)
            is_tight = basis and basis.stretch(shape, MOST_SLACK)
            return bool(not others and not len(part.deleted) and is_tight)

        return [
            group[0] if is_fine(*group) else merge(group, shape, self.threads) for group in each
        ]

    def tidy(self, snapshot: Snapshot, added: Sequence[Part]) -> Snapshot:
        """Append new parts, and do the merges that keep segments few and mostly live.

        The last segments merge when the new ones bring them to GROWTH times the first of them.
        Segments that were as large before, as a build in little memory leaves them, are left
        alone: a small change must not set off a merge of the whole index.
        """
        parts = [*snapshot.parts, *added]
        new = sum(part.segment.bulk for part in added)
        first, total, documents = len(parts), 0, 0
        for at in reversed(range(len(parts) if added else 0)):
            bulk = parts[at].segment.bulk
            total, documents = total + bulk, documents + len(parts[at])
            if not _fit(total, documents):
                break
            if total >= GROWTH * bulk and total - new < GROWTH * max(bulk, new):
                first = at
        if first < len(parts):
            parts[first:] = [self.merged(parts[first:], parts[:first])]
        for at, part in enumerate(parts):
            if isinstance(part.segment, Draft) or part.deleted_share > MAX_DELETED_SHARE:
                parts[at] = merge([part], self._shape(parts), self.threads)
        return snapshot if tuple(parts) == snapshot.parts else Snapshot(parts)
