from typing import Any

from termspace._base.arrays import Array
from termspace.postings._live import LiveLists
from termspace.scoring._overlays import Overlays
from termspace.weighting.shapes import Shape

class SegmentMeasures:
    def __init__(self, live: LiveLists, x: Array | None = ..., by: Array | None = ...) -> None: ...

class Formula:
    @staticmethod
    def of_shape(
        segments: list[SegmentMeasures | None], shape: Shape, documents: int
    ) -> Formula: ...
    @staticmethod
    def of_likelihood(segments: list[SegmentMeasures | None], likelihood: Any) -> Formula: ...
    def overlays(self, frequencies: dict[str, float]) -> dict[str, Overlays]: ...
