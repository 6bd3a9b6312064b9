from termspace._base.arrays import Ints, Numbers, Scores
from termspace.similarity._forest import Forest
from termspace.similarity._prefixes import Prefixes

class Prober:
    forest: Forest
    steps: int
    def __init__(self, index: Prefixes, least: float, grouping: bool = False) -> None: ...
    def pairs(self, places: Ints) -> tuple[Numbers, Numbers, Scores]: ...
    def unite(self, places: Ints) -> None: ...
