from collections.abc import Callable, Iterable, Iterator
from typing import Any

SEPARATOR: bytes

def total_length(documents: list[Any], measure: Callable[[Any], int]) -> int: ...
def take_chunk(
    source: list[Any] | Iterator[Any],
    first: int,
    most_documents: int,
    most_characters: int,
    measure: Callable[[Any], int],
) -> tuple[list[Any], bool]: ...
def blocks(
    documents: Iterable[Any], encode: Callable[[Any], bytes], most_bytes: int, most_documents: int
) -> Iterator[tuple[bytes, int]]: ...
def documents_in(block: bytes, other: int, decode: Callable[[bytes], Any]) -> list[Any]: ...
