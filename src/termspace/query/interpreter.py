"""Queries as one snapshot reads them."""

from typing import Any

from termspace._base.lazy import lazy
from termspace.indexing.settings import Settings
from termspace.query._planner import plan
from termspace.query._sections import Sections
from termspace.query._tree import Tree
from termspace.query._words import Wording
from termspace.segments.snapshot import Snapshot
from termspace.weighting.collection import Collection


class Interpreter:
    def __init__(self, collection: Collection, settings: Settings) -> None:
        self.collection, self._settings = collection, settings

    @lazy
    def wording(self) -> Wording:
        return Wording(self._settings)

    @lazy
    def sections(self) -> Sections:
        return self._sections_of(self.collection.snapshot)

    @lazy
    def other_shards(self) -> list[Sections]:
        return list(map(self._sections_of, self.collection.other_shards()))

    def _sections_of(self, snapshot: Snapshot) -> Sections:
        weights = self.collection.field_weights
        return Sections(snapshot, self._settings, weights and weights.given)

    def read(self, query: Any, proximity: bool = False) -> Tree:
        """This analyses its text. The rest of the work may be done on another thread."""
        return Tree(plan(query, self.wording, proximity), self.sections, self.other_shards)
