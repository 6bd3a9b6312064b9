from termspace._base._strings import Strings
from termspace._base.arrays import Array, Ints, Numbers
from termspace.storage.bundle import Verifying

PADDING: bytes

class Inverted:
    terms: Strings
    df: Numbers
    span: int
    postings: int
    weighted: bool
    has_positions: bool

class PlainLists(Inverted):
    is_narrow: bool
    nbytes: int
    arrays: tuple[Array, ...]
    def __init__(
        self,
        terms: Strings,
        starts: Ints,
        documents: Array,
        values: Array,
        span: int,
        positions: tuple[Ints, Array] | None = None,
    ) -> None: ...
    def discard_before(self, term: int) -> None: ...

class Lists(Inverted):
    def __init__(
        self, arrays: Verifying, terms: int, postings: int, span: int, weighted: bool
    ) -> None: ...
    def starting_with(self, prefix: str) -> list[str]: ...
