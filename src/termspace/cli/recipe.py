"""The sources and options that built an index, kept in its notes for `sync`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from termspace.cli import sources
from termspace.cli.arrival import Arrival
from termspace.cli.origin import Origin, choices
from termspace.index import Index
from termspace.readers.listing import resolved, root_of


@dataclass
class Recipe:
    root: str
    paths: list[str]  # from the root
    options: dict[str, Any]
    pages: list[bool]  # whether each source held pages, or records
    # Records cannot be traced to their files, so they are all read again if any file changes.
    digest: str | None = None  # of the files' stamps
    documents: int | None = None  # None once some were added from elsewhere

    @staticmethod
    def of(index: Index) -> "Recipe | None":
        noted = index.notes.get("sources")
        return Recipe(**noted) if noted else None

    def sources(self) -> list[str]:
        return [os.path.normpath(os.path.join(self.root, each)) for each in self.paths]

    def of_other(self, paths: Sequence[str]) -> "Recipe":
        """With other sources. An index of pages must stay one; any other is built again."""
        for path in paths:
            if sources.is_index(path) or not sources.can_reread([path]):
                raise ValueError(f"--source {path}: not a file or a folder of documents")
        pages = [True] * len(paths)
        if self.digest is not None:
            listings = sources.ReadOptions(self.options).documents(paths).listings()
            pages = [listing.holds_pages for listing in listings]
        root, relative = _from_root(paths)
        return replace(self, root=root, paths=relative, pages=pages)

    def notes(self) -> dict[str, Any]:
        return {"sources": asdict(self)}


def build(
    path: str,
    paths: Sequence[str],
    reading: sources.ReadOptions,
    fields: dict[str, int] | None,
    kept_notes: Mapping[str, Any],
    **settings: Any,
) -> Index:
    """Index the sources into a folder, with the notes that `add` and `sync` go by."""
    origin, notes = Origin(Path(path), choices(reading)), dict(kept_notes)
    arrival = Arrival(origin, paths, reading)
    with sources.reading_batches(paths, reading.with_fields(fields)) as read:
        recipe = _recipe(paths, reading, read) if sources.can_reread(paths) else None

        def noted() -> Iterable[Any]:
            yield from map(arrival.named, read.batches)
            origin.text_columns = read.documents.columns.text or None
            notes.update(origin.notes())
            if recipe:
                recipe.documents = arrival.records
                notes.update(recipe.notes())

        columns = sources.side_by_side(noted(), fields)
        return Index.build(path, **columns, notes=notes, fields=fields, **settings)


def _recipe(paths: Sequence[str], reading: sources.ReadOptions, read: sources.Pass) -> Recipe:
    options = {name: value for name, value in reading.given.items() if name != "list_skipped"}
    pages = [listing.holds_pages for listing in read.listings]
    return Recipe(*_from_root(paths), options, pages, read.digest)


def _from_root(paths: Sequence[str]) -> tuple[str, list[str]]:
    root = root_of(paths)
    return str(root), [resolved(path).relative_to(root).as_posix() for path in paths]


def note_addition(index: Index) -> None:
    if recipe := Recipe.of(index):
        recipe.documents = None
        index.notes |= recipe.notes()
