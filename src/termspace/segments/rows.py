"""The metadata and stored texts of many documents at once."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from termspace._base.arrays import Array, Ints, Numbers
from termspace._base.lazy import LazyModule
from termspace.segments.snapshot import Snapshot

if TYPE_CHECKING:
    from termspace.columns import gathered
else:
    gathered = LazyModule("termspace.columns.gathered")


def by_part(snapshot: Snapshot, numbers: Numbers) -> Iterator[tuple[int, Array, Array]]:
    """Each part that has some of the documents: its place, their rows, and their numbers there."""
    if len(snapshot.parts) == 1:
        yield 0, np.arange(len(numbers)), numbers
        return
    order = np.argsort(numbers, kind="stable")
    ends = numbers[order].searchsorted(snapshot.bases).tolist()
    for place, base in enumerate(snapshot.bases[:-1]):
        if len(rows := order[ends[place] : ends[place + 1]]):
            yield place, rows, numbers[rows] - base


def gather(
    snapshot: Snapshot, field: str, numbers: Numbers, kind: str | None = None
) -> "gathered.Gathered":
    pieces = []
    for place, rows, local in by_part(snapshot, numbers):
        if column := snapshot.parts[place].segment.metadata.fields.get(field):
            pieces.append((column.take(local), rows))
    return gathered.Gathered(len(numbers), pieces, kind)


def ranks(snapshot: Snapshot, field: str, numbers: Numbers) -> Ints:
    """As `Gathered.ranks`."""
    if len(snapshot.parts) == 1 and (own := snapshot.parts[0].segment.metadata.fields.get(field)):
        return own.ranks.take(numbers).astype(np.int64)
    return gather(snapshot, field, numbers).ranks()


def read_texts(snapshot: Snapshot, numbers: Numbers) -> list[Any]:
    if (numbers[1:] <= numbers[:-1]).any():
        ascending, places = np.unique(numbers, return_inverse=True)
        return list(map(read_texts(snapshot, ascending).__getitem__, places.tolist()))
    documents = []
    for place, _, local in by_part(snapshot, numbers):
        texts = snapshot.parts[place].segment.texts
        if texts is None:
            raise ValueError("this index does not keep its texts; build it with store=True")
        documents += texts.take(local)
    return documents
