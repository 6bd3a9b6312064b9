"""Reading all of an index, to find damage that no search has met yet."""

import numpy as np

from termspace.errors import CorruptIndexError
from termspace.segments.snapshot import Part, Snapshot


def verify(snapshot: Snapshot, name: str) -> None:
    """Raise CorruptIndexError, which calls the index `name`, unless it is sound."""
    if len(set(snapshot.ids.take(snapshot.live).tolist())) != snapshot.documents:
        raise CorruptIndexError(f"{name} is damaged: two documents have one id")
    for segment in (part.segment for part in snapshot.parts):
        counted = np.zeros(len(segment))
        for _, postings in Snapshot([Part(segment)]).vocabulary.blocks():
            np.add.at(counted, postings.documents, 1 if segment.lists.weighted else postings.values)
        if not np.array_equal(counted, segment.statistics["length"]):
            raise CorruptIndexError(
                f"{name} is damaged: postings do not add up to documents' lengths"
            )
        if segment.texts is not None:
            for first in segment.texts.firsts[:-1].tolist():
                segment.texts[first]  # decodes and verifies the whole block
