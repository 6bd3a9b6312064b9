"""The ids that a source's documents get in an index, where the source has none of its own.

A reader names a page by its path within the source, and numbers records from 1. In an index, the
path is from the folder that was indexed, and numbers go on from the highest.
"""

import os
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from termspace._base.locale import recovered
from termspace.cli.origin import Origin
from termspace.cli.sources import ReadOptions
from termspace.readers import Batch
from termspace.readers.formats import format_of, is_no_document
from termspace.readers.listing import root_of


class Arrival:
    """Sources on their way into an index. It brings `origin` up to date as the batches pass.

    `held` has the ids that the index holds, and `root` is the folder that the user named.
    """

    def __init__(
        self,
        origin: Origin,
        sources: Sequence[str],
        reading: ReadOptions,
        held: Container[str] = (),
        root: str | None = None,
    ) -> None:
        self.records = self.numbered = 0
        source = str(root_of(sources)) if sources[1:] else sources[0]
        self._origin, self._highest_before, self._held = origin, dict(origin.highest), held
        self._is_folder = os.path.isdir(source)
        self._file_name = "" if self._is_folder else recovered(os.path.basename(source))
        self._folder = Path(os.path.realpath(source if self._is_folder else Path(source).parent))
        known, is_certain = (None, False) if source == "-" else self._known_root(root)
        if root is not None and known is None:
            raise ValueError(f"{source} is not inside --root {root}")
        self._root, self._is_certain = known or self._folder, is_certain or not held
        self._has_root = self._is_folder or known is not None
        self._prefix = self._path_from(self._root)
        self._other_roots = [] if root is not None else self._roots_beside()
        self._is_root_noted = False
        self.reading = reading
        # Named alone, a text file is a document on each line; in an indexed folder, it is one.
        is_text = format_of(source) in ("text", None) and not is_no_document(source)
        if known and self._file_name and not origin.numbered and is_text:
            self.reading = ReadOptions({"format": "text", **reading.given})

    def _known_root(self, named: str | None) -> tuple[Path | None, bool]:
        """The root that the source is in, and whether that is certain."""
        origin, above = self._origin, [self._folder, *self._folder.parents]
        if named is not None:
            folder = Path(os.path.realpath(named))
            return folder if folder in above else None, True
        found = [(at, r.is_certain) for r in origin.roots for at in origin.places(r) if at in above]
        if self._file_name and not (found and found[0][1]):
            # With no note to go by, a file that the index holds shows the root by its id.
            for folder in reversed(above):
                if self._path_from(folder) + self._file_name in self._held:
                    return folder, False
        return found[0] if found else (None, False)

    def _path_from(self, root: Path) -> str:
        return "".join(f"{recovered(name)}/" for name in self._folder.relative_to(root).parts)

    def _roots_beside(self) -> list[Path]:
        """The other folders that the index's ids may be relative to."""
        noted = map(self._origin.places, self._origin.roots)
        others = [place for places in noted if self._root not in places for place in places]
        return others if self._is_certain else [*others, *self._root.parents]

    def named(self, batch: Batch) -> Batch:
        self.records += len(batch)
        self.numbered += len(batch) * batch.numbered
        self._origin.numbered &= batch.numbered
        for facts, own in zip(batch.metadata or (), batch.table.facts, strict=False):
            if own:
                facts |= {"root": str(self._root), "path": self._prefix + own["path"]}
        if batch.numbered:
            batch = replace(batch, ids=self._numbered_on(batch))
            self._origin.count(batch.ids[-1:])
        elif batch.table.files and self.reading.given.get("id", "id") == "id":
            self._note_root()
            batch = replace(batch, ids=[self._prefix + id for id in batch.ids])
            self._refuse_namesakes(batch)
        return batch

    def _numbered_on(self, batch: Batch) -> list[str]:
        """A batch is from one file, so its ids differ only in their numbers."""
        own = prefix = batch.ids[0].rstrip("0123456789")
        if self._has_root and (own or self._file_name):
            self._note_root()
            prefix = self._prefix + (own or f"{self._file_name}:")
        last = self._highest_before.get(prefix, 0)
        if prefix == own and not last:
            return list(batch.ids)
        return [f"{prefix}{last + int(id.removeprefix(own))}" for id in batch.ids]

    def _note_root(self) -> None:
        if not self._is_root_noted:
            self._origin.note_root(self._root, self._is_certain)
            self._is_root_noted = True

    def _refuse_namesakes(self, batch: Batch) -> None:
        """A page must not take the place of another folder's file of the same name."""
        for row, id in enumerate(batch.ids):
            namesakes = filter(os.path.isfile, (root / id for root in self._other_roots))
            if id in self._held and (other := next(namesakes, None)):
                raise batch.table.place(row).error(
                    f"its id would be {id!r}, which the index may hold for {other}; "
                    "name the folder that its id is relative to with --root"
                )
