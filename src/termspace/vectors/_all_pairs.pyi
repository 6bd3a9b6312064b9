from termspace._arrays import Ints, Numbers, Scores
from termspace.vectors._forest import Forest
from termspace.vectors._prefixes import Prefixes

class Prober:
    forest: Forest
    steps: int
    def __init__(self, index: Prefixes, least: float, grouping: bool = False) -> None: ...
    def pairs(self, places: Ints) -> tuple[Numbers, Numbers, Scores]: ...
    def unite(self, places: Ints) -> None: ...
