"""One adapter for each engine. A module is imported only when its engine is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import Any, Self

PEERS = ("pisa", "tantivy", "bm25s", "bm25q", "sklearn")
K1, B = 1.2, 0.75


class Engine(ABC):
    """An index that lives in `folder`. A document's id is its position in the input.

    Queries are reduced text. A search reads every id and score, and returns them in whatever
    form costs the engine least; `ids` puts a batch's into one form, off the clock.
    """

    label: str
    distribution: str
    settings: tuple[str, ...] = ()  # where no one setting is always the fastest
    setting = ""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.folder, self.threads = folder, threads

    @abstractmethod
    def build(self, texts: Iterable[str]) -> None:
        """Index the texts, ready to search. The folder exists and is empty."""

    def save(self) -> None:  # noqa: B027
        """Write whatever `build` has not yet written."""

    @abstractmethod
    def open(self) -> Self:
        """Load the saved index, forgetting anything that earlier searches cached."""

    @abstractmethod
    def search_batch(self, queries: Sequence[str], k: int) -> Any: ...

    def ids(self, batch: Any) -> list[list[int]]:
        return [list(ids) for ids, _ in batch]

    def search(self, query: str, k: int) -> Any:
        return self.search_batch([query], k)

    def at_each_setting(self) -> dict[str, Self]:
        """Views of the one open index, by name."""
        views = {f"{self.label} ({setting})": copy(self) for setting in self.settings}
        for view, setting in zip(views.values(), self.settings, strict=True):
            view.setting = setting
        return views or {self.label: self}

    def files(self) -> Iterable[Path]:
        """The saved files that a search needs."""
        return (path for path in self.folder.rglob("*") if path.is_file())

    def megabytes(self) -> float:
        return sum(path.stat().st_size for path in self.files()) / 1e6


def adapter(name: str) -> type[Engine]:
    return import_module(f"{__name__}.{name}").Adapter
