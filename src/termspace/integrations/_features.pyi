from collections.abc import Callable, Iterable, Iterator
from typing import Any

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Ints, Numbers

def positions_in(known: Strings, wanted: Strings) -> Array: ...

class FeatureReader:
    def __init__(
        self,
        analyzer: str,
        ngram_range: tuple[int, int],
        preprocess: Callable[[str], str] | None,
        tokenize: Callable[[str], list[str]] | None,
        shortest_word: int,
        stop_words: Iterable[str],
    ) -> None: ...
    def __len__(self) -> int: ...
    def terms(self) -> Strings: ...
    def read(self, documents: Iterator[Any], most: int) -> tuple[Numbers, Ints, Ints]: ...
