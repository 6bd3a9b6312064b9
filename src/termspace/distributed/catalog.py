"""The list of a folder's shards. It changes by atomic commits; the shards never change.

Each build or addition writes into a folder of its own, which counts only once it is listed.
"""

import errno
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from termspace import storage
from termspace.errors import CorruptIndexError
from termspace.indexing.combining import joint_id_kind, joint_kinds
from termspace.storage import Commit, layout
from termspace.storage.bundle import random_name

CATALOG = "catalog"
_MEMBER = re.compile(layout.BUNDLE_NAME.pattern + r"/\w[\w.-]*")


class Shard(NamedTuple):
    path: str  # within the folder, as every path here is
    source: str  # what it was built from, for messages
    commit: str
    documents: int
    bytes: int
    totals: dict[str, int]  # the sum of each of the documents' statistics
    id_kind: str | None
    metadata_kinds: dict[str, str]
    stemmers: Sequence[str] = ()  # the versions that gave its words their terms

    @property
    def label(self) -> str:
        return f"the shard {self.path} (of {self.source})"


@dataclass(frozen=True, eq=False)
class Catalog:
    folder: Path
    settings: str  # the path of an empty index that has them
    shards: tuple[Shard, ...] = ()
    vocabulary: tuple[str, str] | None = None  # the path and checksum of the summed df and cf
    commit: Commit | None = None  # the one that holds this catalog, or that it is to replace
    retired: frozenset[str] = frozenset()  # paths of earlier commits that may still be on disk

    @classmethod
    def replacing(cls, folder: Path, overwrite: bool) -> Self:
        """An empty catalog, to take the place of whatever the folder holds now."""
        _claim(folder)
        try:
            base = storage.occupant(folder / CATALOG, overwrite)
        except FileExistsError as error:
            raise FileExistsError(error.errno, error.strerror, str(folder)) from None
        new = cls(folder, f"{random_name()}/settings", commit=base)
        with suppress(FileNotFoundError, CorruptIndexError):
            old = cls.load(folder)
            new = replace(new, retired=old.retired | old.paths)
        return new

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / CATALOG).is_dir():
            raise FileNotFoundError(errno.ENOENT, "no sharded index", str(folder))
        commit = storage.load(folder / CATALOG)
        try:
            content = commit.content
            shards = tuple(Shard(**shard) for shard in content["shards"])
            vocabulary = content["vocabulary"] and tuple(content["vocabulary"])
            retired = frozenset(content.get("retired", ()))
            catalog = cls(folder, content["settings"], shards, vocabulary, commit, retired)
            if not all(map(_MEMBER.fullmatch, catalog.paths | retired)):
                raise ValueError("it lists a path that is not its own")
        except (KeyError, TypeError, ValueError) as error:
            raise CorruptIndexError(f"{folder / CATALOG} is damaged: {error!r}") from error
        return catalog

    def committed(self) -> Self:
        """Make this the folder's catalog, unless another has replaced the one it was made from."""
        retired = {path for path in self.retired - self.paths if (self.folder / path).exists()}
        content: dict[str, Any] = {
            "settings": self.settings,
            "shards": [shard._asdict() for shard in self.shards],
            "vocabulary": self.vocabulary,
            "retired": sorted(retired),
        }
        commit = storage.commit(self.folder / CATALOG, content, [], base=self.commit)
        return replace(self, commit=commit, retired=frozenset(retired))

    @property
    def id(self) -> str:
        assert self.commit
        return self.commit.id

    @property
    def is_new(self) -> bool:
        """Whether this has come from `replacing`, and has yet to be committed."""
        return not (self.commit and self.commit.content)

    def next_name(self) -> str:
        """The folder for the next shards. The first go beside the settings."""
        return self.settings.partition("/")[0] if self.is_new else random_name()

    def is_current(self) -> bool:
        return storage.current_id(self.folder / CATALOG) == self.id

    @property
    def paths(self) -> set[str]:
        return {self.settings, *(shard.path for shard in self.shards), *(self.vocabulary or ())[:1]}

    @property
    def documents(self) -> int:
        return sum(shard.documents for shard in self.shards)

    def id_kind(self) -> str | None:
        return joint_id_kind({shard.label: shard.id_kind for shard in self.shards})

    def metadata_kinds(self) -> dict[str, str]:
        return joint_kinds({shard.label: shard.metadata_kinds for shard in self.shards})


def _claim(folder: Path) -> None:
    """Create the folder, or make sure that it holds only a sharded index or the remains of one."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / CATALOG / layout.MANIFEST).exists():
        for name in sorted(os.listdir(folder)):
            if not (name in (CATALOG, "lost+found") or layout.BUNDLE_NAME.fullmatch(name)):
                reason = f"will not build in a folder that holds {name!r} and no sharded index"
                raise FileExistsError(errno.EEXIST, reason, str(folder))
