"""The folders that an index has read or written, and what it last saw in each."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from termspace import storage
from termspace._base.checks import local_path
from termspace._base.lazy import LazyModule
from termspace.errors import ConflictError
from termspace.indexing import saving
from termspace.indexing.state import State
from termspace.storage import Commit

if TYPE_CHECKING:
    from termspace.indexing import staging, writer
else:
    staging = LazyModule("termspace.indexing.staging")
    writer = LazyModule("termspace.indexing.writer")


@dataclass(eq=False, repr=False)
class Folders:
    """The home folder is where the index was opened, or first saved. Others hold copies."""

    home_name: Path | None = None  # as the user gave it: a symbolic link may later lead elsewhere
    home: Path | None = None
    commits: dict[Path, Commit] = field(default_factory=dict)
    unsaved: bool = True  # the index has changes that its home lacks
    compacted: bool = False  # since the last save, so the next also clears an unfinished build
    # A first save that failed may yet have reached the disk, and must not block its own retry.
    _attempts: dict[Path, Commit] = field(default_factory=dict)

    @staticmethod
    def at(path: str | os.PathLike[str], commit: Commit) -> "Folders":
        folders = Folders(Path(path).absolute())
        folders._settle(commit)
        return folders

    def _settle(self, commit: Commit) -> None:
        self.home, self.unsaved = commit.folder, False
        self.commits[commit.folder] = replace(commit, bundles={})

    def _present_home(self, verb: str) -> Path:
        if self.home_name is None:
            raise ValueError(f"cannot {verb}: this index has no folder yet; call save(path) first")
        return self.home_name.resolve()

    def save(self, state: State, path: str | os.PathLike[str] | None, overwrite: bool) -> State:
        """Returns the state as its home folder now holds it."""
        folder = self._present_home("save") if path is None else local_path(path).resolve()
        if folder != self.home and (path is None or Path(path).absolute() == self.home_name):
            raise ConflictError(
                f"{self.home_name} led to {self.home} when this index read it, and now leads to "
                f"{folder}; nothing was written. Call refresh(discard=True) and repeat the "
                "changes, or save to another folder"
            )
        base = self.commits.get(folder) or self._attempts.get(folder)
        if overwrite and folder != self.home:  # a copy, whatever has become of it since
            base = None
        if base is None:
            # An empty index is refused below, where `overwrite=True` would be no help.
            base = storage.occupant(folder, overwrite or not state.snapshot.documents)
            saving.refuse_emptying(state, base)
            self._attempts = {folder: base}
        saved = state if folder == self.home else writer.Writer(state).purged()
        try:
            commit = saving.save(saved, folder, base)
        except ConflictError:
            self._attempts = {}
            raise
        if self.compacted:
            staging.discard_staged(folder)
        if self.home not in (None, folder):
            self.commits[folder] = replace(commit, bundles={})
            return state
        self.home_name, self.compacted = self.home_name or Path(path or "").absolute(), False
        self._settle(commit)
        return saved

    def refresh(self, state: State, discard: bool) -> State:
        """The home folder's latest state; the same object if that is `state`."""
        folder = self._present_home("refresh")
        if self.unsaved and not discard:
            raise ConflictError("this index has unsaved changes; save it, or pass discard=True")
        is_as_saved = not self.unsaved and folder == self.home
        if is_as_saved and storage.current_id(folder) == self.commits[folder].id:
            return state
        state, commit = saving.reload(folder, state)
        self._settle(commit)
        return state
