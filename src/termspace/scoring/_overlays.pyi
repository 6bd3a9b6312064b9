from termspace._base.arrays import Floats
from termspace.postings._lists import Inverted
from termspace.scoring._queries import Queries
from termspace.segments.snapshot import Postings

class Overlays: ...

def make_overlays(
    segments: list[tuple[Inverted, int] | None],
    names: list[str],
    postings: Postings,
    weights: Floats,
    cf: Floats,
) -> list[Overlays]: ...

class Cache:
    nbytes: int
    def __init__(self, limit: int) -> None: ...
    def attach(
        self, queries: Queries, prefix: bytes, made: dict[str, Overlays] | None = None
    ) -> dict[str, float]: ...
    def keep(self, prefix: bytes, made: dict[str, Overlays]) -> None: ...
