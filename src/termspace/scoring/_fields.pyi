from typing import Any

from termspace._base.arrays import Array
from termspace.postings._lists import Inverted
from termspace.scoring._overlays import Overlays
from termspace.scoring._segment import SegmentScorer
from termspace.weighting._shapes import LocalWeights

MAX_FIELDS: int

class FieldWeigher:
    stretch: float
    def __init__(
        self,
        scorer: SegmentScorer,
        local: LocalWeights,
        damping: dict[str, Any],
        lengths: list[tuple[Array, float, float]],
        addends: list[tuple[Inverted | None, float, float]],
    ) -> None: ...
    def most_shrinking(self, a: float, b: float) -> float: ...

def make_patches(weighers: list[FieldWeigher], names: list[str]) -> dict[str, Overlays]: ...
