from termspace._base._strings import Strings
from termspace._base.arrays import Bits, Floats, Ints, Numbers, Scores
from termspace.scoring._queries import Queries
from termspace.scoring._segment import SegmentScorer

class Kernel:
    offset_range: list[float]
    def __init__(
        self,
        segments: list[SegmentScorer],
        offsets: Scores | None,
        shared_df: tuple[Strings, Floats] | None,
    ) -> None: ...
    def look_up(self, queries: Queries) -> None: ...
    def search(
        self,
        queries: Queries,
        k: int,
        allowed: Bits | None,
        min_score: float,
        prune: bool | None,
        sweep: bool | None,
    ) -> tuple[Ints, Numbers, Scores]: ...
    def search_one(self, query: Queries, k: int) -> tuple[Numbers, Scores]: ...
    def score(self, queries: Queries, segment: int, documents: Numbers) -> Scores: ...
