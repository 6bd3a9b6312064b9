from typing import Any

from termspace._base.arrays import Array
from termspace.postings._live import LiveLists
from termspace.storage._pieces import Pieces
from termspace.weighting._shapes import LocalWeights

class SegmentScorer:
    def boost(self, boosts: Array, block_boosts: Array, most: float) -> None: ...
    def __init__(self, live: LiveLists, base: int) -> None: ...
    def weigh_in_place(
        self,
        local: LocalWeights,
        damping: dict[str, Any],
        stretch: float,
        x: Array | None,
        least_x: float,
        pieces: Pieces | None,
        coded: tuple[Array, Array] | None = None,
        longest: tuple[Array, Array] | None = None,
    ) -> None: ...
