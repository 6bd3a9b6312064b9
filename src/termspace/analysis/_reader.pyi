from collections.abc import Sequence

from termspace._base.arrays import Bytes, Ints, Numbers
from termspace.analysis._pipeline import Pipeline
from termspace.analysis.tokens import Tokens

class TermReader:
    def __init__(self, pipeline: Pipeline) -> None: ...
    def __len__(self) -> int: ...
    def read(self, documents: Sequence[object], first: int = 0) -> tuple[Numbers, Ints, Ints]: ...
    def read_tokens(
        self,
        documents: Sequence[object],
        first: int = 0,
        *,
        positions: bool = False,
        words: bool = False,
    ) -> Tokens: ...
    def refined(self) -> tuple[Ints, Ints]: ...
    def vocabulary(self, numbers: Ints | None = None) -> tuple[Bytes, Ints]: ...
