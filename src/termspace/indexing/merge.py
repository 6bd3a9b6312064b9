"""Merging adjacent segments, and when to do it."""

from collections.abc import Iterable, Sequence
from operator import call

import numpy as np

from termspace._base.batches import map_in_order
from termspace.columns.table import MetadataTable
from termspace.postings._lists import Lists
from termspace.segments.ids import Ids
from termspace.segments.segment import STATISTICS, Segment, narrow
from termspace.segments.snapshot import BLOCK_POSTINGS, Part, Snapshot
from termspace.segments.stored import StoredTexts

# A merge holds its result in memory: about 200 MB at this size.
MAX_MERGED_POSTINGS = 1 << 26
# A posting is copied only into a segment this many times larger, so O(log n) times in all.
GROWTH = 4
MAX_DELETED_SHARE = 0.25
_MANY_IDS = 1 << 16


def merge(parts: Sequence[Part], threads: int = 1) -> Part:
    """One segment of the parts' live documents, in their order."""
    if len(parts) == 1 and not len(parts[0].deleted):
        return parts[0]
    snapshot = Snapshot(parts)
    segments = [part.segment for part in snapshot.parts]
    keeps = [None if part.is_deleted is None else ~part.is_deleted for part in snapshot.parts]
    live = snapshot.live
    ids = Ids.concatenate([segment.ids for segment in segments])
    statistics = {
        name: np.concatenate([segment.statistics[name] for segment in segments])
        for name in STATISTICS
    }
    if snapshot.documents < snapshot.span:
        ids = ids.take(live.astype(np.int64))
        statistics = {name: narrow(values[live]) for name, values in statistics.items()}
    if ids.kind is str and len(ids) > _MANY_IDS and threads > 1:
        # Neither sort can be split, but they can run side by side.
        sorts = (lambda: snapshot.vocabulary, ids.first_repeat)
        list(map_in_order(call, sorts, threads))
    vocabulary = snapshot.vocabulary
    texts = [
        (segment.texts, keep)
        for segment, keep in zip(segments, keeps, strict=True)
        if segment.texts is not None
    ]
    columns = [(segment.metadata, keep) for segment, keep in zip(segments, keeps, strict=True)]
    return Part(
        Segment(
            vocabulary.terms.take(np.flatnonzero(vocabulary.df)),
            _merge_lists(snapshot, threads),
            statistics,
            ids,
            MetadataTable.concatenate(columns),
            StoredTexts.concatenate(texts) if texts else None,
        )
    )


def _merge_lists(snapshot: Snapshot, threads: int) -> Lists:
    selection = snapshot.vocabulary.selection
    weighted = any(part.segment.lists.weighted for part in snapshot.parts)
    renumbered = None
    if snapshot.documents < snapshot.span:
        renumbered = np.zeros(snapshot.span, np.uint32)
        renumbered[snapshot.live] = np.arange(snapshot.documents)

    def encode(terms: tuple[int, int]) -> Lists:
        starts, documents, values = selection.read(*terms)
        if renumbered is not None:
            starts, documents = np.unique(starts), renumbered.take(documents)
        return Lists.encode(starts, documents, values, weighted)

    df = snapshot.vocabulary.df
    most_skips = np.minimum(df, snapshot.documents >> 16).sum()
    blocks = map_in_order(encode, selection.ranges(BLOCK_POSTINGS), threads)
    return Lists.concatenate(blocks, int(df.sum() + most_skips))


def consolidate(
    parts: Iterable[Part], threads: int = 1, limit: int = MAX_MERGED_POSTINGS
) -> Iterable[Part]:
    """Merge a stream of parts into as few as the limit on postings allows."""
    group: list[Part] = []
    bulk = 0
    for part in parts:
        if group and bulk + part.segment.bulk > limit:
            yield merge(group, threads)
            group, bulk = [], 0
        group.append(part)
        bulk += part.segment.bulk
    if group:
        yield merge(group, threads)


def tidy(snapshot: Snapshot, added: Sequence[Part], threads: int = 1) -> Snapshot:
    """Append new parts, and do the merges that keep segments few and mostly live.

    The last segments merge when the new ones bring them to GROWTH times the first of them.
    Segments that were as large before, as a build in little memory leaves them, are left alone:
    a small change must not set off a merge of the whole index.
    """
    parts = [
        merge([part], threads) if part.deleted_share > MAX_DELETED_SHARE else part
        for part in snapshot.parts
    ]
    parts += added
    new = sum(part.segment.bulk for part in added)
    first, total = len(parts), 0
    for at in reversed(range(len(parts))):
        bulk = parts[at].segment.bulk
        total += bulk
        if total > MAX_MERGED_POSTINGS:
            break
        if total >= GROWTH * bulk and total - new < GROWTH * max(bulk, new):
            first = at
    if first < len(parts):
        parts[first:] = [merge(parts[first:], threads)]
    return snapshot if tuple(parts) == snapshot.parts else Snapshot(parts)
