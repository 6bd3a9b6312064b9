"""Queries as one snapshot reads them."""

from typing import Any

from termspace._base.arrays import Bits
from termspace._base.lazy import lazy
from termspace.indexing.settings import Settings
from termspace.query._expansion import expand
from termspace.query._nodes import Kind, Node
from termspace.query._planner import plan
from termspace.query._sections import Sections
from termspace.query._tallies import Unit, match, units_of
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

    def read(self, query: Any, proximity: bool = False) -> "Tree":
        """This analyses its text. The rest of the work may be done on another thread."""
        return Tree(self, plan(query, self.wording, proximity))


class Tree:
    """One query, for one thread."""

    def __init__(self, interpreter: Interpreter, root: Node) -> None:
        self._interpreter, self.root = interpreter, root

    @lazy
    def units(self) -> list[Unit]:
        """The leaves that add to scores, with their prefixes and typos expanded."""
        waiting, interpreter = [self.root], self._interpreter
        for node in waiting:
            if node.kind == Kind.BOOL:
                waiting += node.children
            elif node.kind in (Kind.PREFIX, Kind.FUZZY):
                expand(node, interpreter.sections, interpreter.other_shards)
        return units_of(self.root)

    def matching(self, allowed: Bits | None, *, tallied: bool = False) -> Bits:
        """The matches; or if `tallied`, those in no tally, once the tallies have been filled."""
        tallied = bool(self.units) and tallied
        return match(self.root, self._interpreter.sections, allowed, tallied)


def terms_of(node: Node) -> list[str]:
    """Those that stand for a unit in the query's vector."""
    if node.kind == Kind.TERM:
        return [node.name]
    if node.kind == Kind.PHRASE:
        return [term.name for term in node.children]
    return [] if node.commonest is None else [node.commonest]
