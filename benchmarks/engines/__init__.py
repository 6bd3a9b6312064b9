"""One adapter for each engine. A module is imported only when its engine is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

PEERS = ("pisa", "tantivy", "bm25s", "bm25q", "sklearn")
K1, B = 1.2, 0.75


class Engine(ABC):
    """An index that lives in `folder`. A document's id is its position in the input.

    Queries are reduced text. Searches return the engine's own result objects, so that no
    conversion of ours is timed; `ids` converts a batch afterwards.
    """

    label: str
    distribution: str
    # Where no one setting is always the fastest, the harness tries each and sets `setting`.
    settings: tuple[str, ...] = ()
    setting = ""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def build(self, texts: Iterable[str], threads: int = 1) -> None:
        """Index the texts, ready to search. The folder exists and is empty."""

    @abstractmethod
    def save(self) -> None:
        """Write whatever `build` has not yet written."""

    @abstractmethod
    def open(self) -> None:
        """Load the saved index, forgetting anything that earlier searches cached."""

    @abstractmethod
    def search_batch(self, queries: Sequence[str], k: int) -> Any: ...

    @abstractmethod
    def ids(self, batch: Any) -> list[list[int]]: ...

    def search(self, query: str, k: int) -> Any:
        return self.search_batch([query], k)

    def files(self) -> Iterable[Path]:
        """The saved files that a search needs."""
        return (path for path in self.folder.rglob("*") if path.is_file())

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.files())


def adapter(name: str) -> type[Engine]:
    return import_module(f"{__name__}.{name}").Adapter
