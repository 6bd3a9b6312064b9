"""Documents by their numbers, for work on many hits with no Python object for each."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Floats, Ints, Numbers
from termspace._base.batches import iterate
from termspace.search.statistics import DocumentStatistics
from termspace.segments.ids import Id, Ids
from termspace.segments.rows import read_texts
from termspace.segments.snapshot import Snapshot


class Numbering:
    """A searcher's numbers for its documents, as in `hits.numbers`. Another's may differ."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @property
    def limit(self) -> int:
        """One more than the highest number. Deleted documents keep theirs until a merge."""
        return self._snapshot.span

    @property
    def live(self) -> Numbers:
        return self._snapshot.live.copy()

    def find(self, ids: Iterable[Id]) -> Ints:
        """Each id's number, or -1."""
        return self._snapshot.locate(Ids.of(list(iterate("ids", ids)), self._snapshot.id_kind))

    def ids(self, numbers: Any) -> Array:
        return self._snapshot.ids.take(self._checked(numbers))

    def encoded_ids(self, numbers: Any) -> Array | Strings:
        """As `ids`, but strings are UTF-8 end to end, in `data`, and start at `offsets`."""
        return self._snapshot.ids.take_encoded(self._checked(numbers))

    def texts(self, numbers: Any) -> list[Any]:
        numbers = self._checked(numbers)
        if self._snapshot.documents < self.limit and not self._snapshot.is_live[numbers].all():
            raise IndexError("a deleted document has no text")
        return read_texts(self._snapshot, numbers)

    def statistic(self, name: str, numbers: Any) -> Floats:
        """A field of `DocumentStatistics` for each."""
        if name not in DocumentStatistics._fields:
            raise ValueError(f"name must be one of {DocumentStatistics._fields}, not {name!r}")
        return self._snapshot.statistic(name).take(self._checked(numbers))

    def _checked(self, numbers: Any) -> Numbers:
        given = np.asarray(numbers)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            raise TypeError("numbers must be a list or an array of integers")
        if given.size and not 0 <= given.min() <= given.max() < self.limit:
            raise IndexError(f"a document's number is at least 0, and below {self.limit}")
        return np.ascontiguousarray(given, np.uint32)
