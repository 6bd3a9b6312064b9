from termspace.query._nodes import Node
from termspace.query._tree import Tree
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Scorer

class Unit:
    node: Node
    terms: list[str]
    boost: float
    is_bonus: bool
    is_plain: bool

class Units:
    scorer: Scorer
    tree: Tree
    units: list[Unit]
    plain: Queries
    is_union: bool
    is_plain_union: bool
    has_only_pairs: bool
    def __init__(self, scorer: Scorer, tree: Tree) -> None: ...
    def weights(self, unit: Unit) -> list[tuple[str, float]]: ...
    def vector(self, plain: bool | None = None) -> dict[str, float]: ...
