from typing import NamedTuple

from termspace._base.arrays import Bits, Floats, Numbers
from termspace.query._nodes import Node
from termspace.query._sections import Sections

class Tally:
    def take(self) -> tuple[Numbers, Floats]: ...

class Unit(NamedTuple):
    node: Node
    boost: float
    is_bonus: bool
    tallies: list[Tally] | None

def units_of(root: Node) -> list[Unit]: ...
def match(root: Node, sections: Sections, allowed: Bits | None, tallied: bool) -> Bits: ...
def merged(
    left: tuple[Numbers, Floats], right: tuple[Numbers, Floats], highest: bool
) -> tuple[Numbers, Floats]: ...
