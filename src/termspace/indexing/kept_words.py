"""The words that an index keeps, as a lookup for its analyzer."""

from collections.abc import Sequence
from dataclasses import dataclass

from termspace.segments.snapshot import Snapshot


@dataclass(frozen=True)
class KeptWords:
    """Those of one index, or of several shards."""

    snapshots: Sequence[Snapshot]

    @property
    def stemmers(self) -> frozenset[str]:
        return frozenset().union(*(snapshot.stemmers for snapshot in self.snapshots))

    def __call__(self, words: list[str]) -> list[list[str]]:
        answers = (snapshot.terms_of_words(words) for snapshot in self.snapshots)
        return [sorted(set().union(*terms)) for terms in zip(*answers, strict=True)]
