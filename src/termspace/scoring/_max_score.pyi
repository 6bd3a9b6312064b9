from termspace._base.arrays import Bits, Numbers, Scores
from termspace.scoring._units import Unit, Units

def rank(
    units: Units,
    k: int,
    allowed: Bits | None,
    min_score: float,
    prune: bool | None,
    among: Numbers | None = None,
    counts: list[tuple[Unit, int, float]] | None = None,
) -> tuple[Numbers, Scores]: ...
