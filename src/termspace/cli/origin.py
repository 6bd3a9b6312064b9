"""Where an index's documents came from, kept in its notes so that `add` goes on alike."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from termspace.cli.sources import ReadOptions
from termspace.index import Index

# These describe the columns. An encoding or a sheet describes just one file.
_FLAGS = {"id": "--id", "text": "--text", "decimal": "--decimal", "date_format": "--date-format"}


class Root(NamedTuple):
    """A folder that ids are relative to."""

    absolute: str  # finds it if the index has moved
    from_index: str  # and if the two have moved together
    is_certain: bool  # a folder that was only added may lie inside the true root


@dataclass
class Origin:
    home: Path  # the index's folder
    reading: dict[str, Any]
    numbered: bool = True  # no id is the user's own
    # The last number given, deleted or not, by the id's prefix: "" for 7, "a.csv:" for a.csv:7.
    highest: dict[str, int] = field(default_factory=dict)
    roots: list[Root] = field(default_factory=list)
    text_columns: Sequence[str] | None = None  # those that the build took

    @staticmethod
    def of(index: Index, path: str) -> "Origin":
        """Any note may be missing: the index may come from Python, or from an earlier release."""
        notes = index.notes
        return Origin(
            Path(path),
            choices(ReadOptions(notes.get("reading", {}))),
            # A reader's numbers are given ids to the index, so only a note tells them apart.
            index.searcher().next_id is not None or bool(notes.get("numbered")),
            notes.get("highest_ids", {}),
            [Root(*each) for each in notes.get("id_roots", ())],
            notes.get("text_columns", () if "reading" in notes else None),  # 0.1.0 took no others
        )

    def notes(self) -> dict[str, Any]:
        return {
            "reading": self.reading,
            "numbered": self.numbered,
            "highest_ids": self.highest,
            "id_roots": self.roots,
            "text_columns": self.text_columns,
        }

    def recalled(self, reading: ReadOptions) -> ReadOptions:
        """The index's choices, for the options that `reading` does not give."""
        return ReadOptions({key: v for key, v in self.reading.items() if key not in reading.given})

    def places(self, root: Root) -> list[Path]:
        """Where a root may be now."""
        home = self.home.resolve()
        return [Path(os.path.realpath(home / each)) for each in (root.absolute, root.from_index)]

    def places_of(self, absolute: str) -> list[Path]:
        return [at for root in self.roots if root.absolute == absolute for at in self.places(root)]

    def note_root(self, folder: Path, is_certain: bool) -> None:
        home = self.home.resolve()
        from_index = os.path.relpath(folder, home) if folder.drive == home.drive else str(folder)
        others = [root for root in self.roots if folder not in self.places(root)]
        root = Root(str(folder), from_index, is_certain)
        self.roots = sorted([*others, root], key=lambda each: not each.is_certain)

    def move_root(self, absolute: str, folder: Path) -> None:
        self.roots = [root for root in self.roots if root.absolute != absolute]
        self.note_root(folder, True)

    def count(self, ids: Iterable[str]) -> None:
        """Take note of the ids like those that readers make: `7` or `part.csv:7`."""
        for id in ids:
            file, colon, number = id.rpartition(":")
            if number.isdecimal() and len(number) < 100:
                self.highest[file + colon] = max(int(number), self.highest.get(file + colon, 0))

    def absorb(self, other: "Origin") -> None:
        """Take in the origin of an index that is combined into this one."""
        self.numbered &= other.numbered
        self.count(f"{prefix}{number}" for prefix, number in other.highest.items())
        for root in other.roots:
            places = other.places(root)
            self.note_root(next(filter(Path.is_dir, places), places[0]), root.is_certain)


def choices(reading: ReadOptions) -> dict[str, Any]:
    return {key: reading.given[key] for key in _FLAGS if key in reading.given}


def flags(reading: ReadOptions) -> str:
    return " and ".join(_FLAGS[key] for key in choices(reading))
