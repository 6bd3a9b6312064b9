"""Reading all of an index, to find damage that no search has met yet."""

import numpy as np

from termspace.errors import CorruptIndexError
from termspace.segments.segment import STATISTICS, Segment
from termspace.segments.snapshot import BLOCK_POSTINGS, Part, Snapshot


def verify(snapshot: Snapshot, name: str) -> None:
    """Raise CorruptIndexError, which calls the index `name`, unless it is sound."""
    if len(set(snapshot.ids.take(snapshot.live).tolist())) != snapshot.documents:
        raise CorruptIndexError(f"{name} is damaged: two documents have one id")
    for segment in (part.segment for part in snapshot.parts):
        for bundle in filter(None, (segment.bundle, segment.revision)):
            bundle.verify()
        _verify_lists(segment, name)
        if segment.ids.highest != segment.bundle.facts.get("highest_id"):
            raise CorruptIndexError(f"{name} is damaged: its ids are not the recorded ones")
        _ = segment.metadata  # reading it checks it
        if segment.texts is not None:
            for first in segment.texts.firsts[:-1].tolist():
                segment.texts[first]  # decodes and verifies the whole block


def _verify_lists(segment: Segment, name: str) -> None:
    _verify_statistics(segment, name)
    if segment.has_positions:
        selection = Snapshot([Part(segment)]).vocabulary.selection
        for some in selection.ranges(BLOCK_POSTINGS):
            _, _, counts, positions = selection.read_positions(*some)
            falls = positions[1:] < positions[:-1]
            falls[np.cumsum(counts[:-1]).astype(np.int64) - 1] = False  # the next posting's
            if falls.any():
                raise CorruptIndexError(f"{name} is damaged: a term's positions are out of order")
    for section in segment.sections.values():
        _verify_lists(section, name)


def _verify_statistics(segment: Segment, name: str) -> None:
    length, distinct, max_tf = np.zeros((3, len(segment)))
    for _, postings in Snapshot([Part(segment)]).vocabulary.blocks():
        counts = np.ones_like(postings.values) if segment.is_weighted else postings.values
        np.add.at(length, postings.documents, counts)
        np.add.at(distinct, postings.documents, 1.0)
        np.maximum.at(max_tf, postings.documents, counts)
    counted = length, distinct, max_tf, segment.statistic("size")
    for statistic, values in zip(STATISTICS, counted, strict=True):
        total = values.sum(dtype=np.uint64)
        if (values != segment.statistic(statistic)).any() or total != segment.totals[statistic]:
            raise CorruptIndexError(
                f"{name} is damaged: postings do not add up to documents' lengths"
            )
