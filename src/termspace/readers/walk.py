"""A folder's files, less those that are hidden, ignored by Git, or left out by the user."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from termspace._base.locale import recovered
from termspace.readers import limits
from termspace.readers.globs import Globs
from termspace.readers.source import Place, Reading, Skipped, Unreadable
from termspace.storage.layout import is_index

_HIDDEN = (".", "~$", "__MACOSX")

# A .gitignore's globs, and the path from its own folder to the one that is being listed.
_Ignores = list[tuple[Globs, str]]


def walk(folder: str, reading: Reading) -> Iterator[tuple[str, str]]:
    """Each file's path and its relative name, in the same order on every system."""
    try:
        ignores = _ignores_above(folder) if reading.gitignore else []
        yield from _Walk(reading).files(folder, "", ignores, not reading.include)
    except OSError as error:
        raise Place(error.filename or folder).error(str(error.strerror)) from error


class _Walk:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._include = Globs(_typed(reading.include)) if reading.include else None
        self._exclude = Globs(_typed(reading.exclude)) if reading.exclude else None

    def files(
        self, folder: str, prefix: str, ignores: _Ignores, is_included: bool
    ) -> Iterator[tuple[str, str]]:
        if prefix.count("/") > limits.NESTING:
            raise Place(folder).error(f"folders nested deeper than the limit of {limits.NESTING}")
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        if self._reading.gitignore:
            ignores = _ignores_in(Path(folder), "") + ignores
        for entry in entries:
            name, is_folder = recovered(entry.name), entry.is_dir(follow_symlinks=False)
            verdict = self._include and self._include.verdict(prefix + name, is_folder)
            is_wanted = is_included if verdict is None else bool(verdict)
            try:
                if reason := self._objection(entry, name, prefix, ignores):
                    self._reading.skipped.append(Skipped(entry.path, reason))
                elif is_folder:
                    below = [(globs, f"{between}{name}/") for globs, between in ignores]
                    yield from self.files(entry.path, f"{prefix}{name}/", below, is_wanted)
                elif is_wanted:
                    yield entry.path, prefix + name
                else:
                    self._reading.skipped.append(Skipped(entry.path, "matches no --include"))
            except OSError as error:
                self._reading.skipped.append(Unreadable(entry.path, str(error.strerror)))

    def _objection(
        self, entry: os.DirEntry[str], name: str, prefix: str, ignores: _Ignores
    ) -> str | None:
        if name.startswith(_HIDDEN):
            return "hidden"
        if entry.is_symlink():  # it may lead out of the folder, or to a hidden file
            return "a link"
        is_folder = entry.is_dir()
        if self._exclude and self._exclude.verdict(prefix + name, is_folder):
            return "matches --exclude-files"
        for globs, between in ignores:  # the nearest first
            if (verdict := globs.verdict(between + name, is_folder)) is not None:
                if verdict:
                    return "in .gitignore, which --no-ignore overrides"
                break
        if is_folder:
            return "an index" if is_index(entry.path) else None
        return None if entry.is_file() else "not a regular file"


def _typed(globs: tuple[str, ...]) -> Iterator[str]:
    """People write ./build for what Git calls /build."""
    return (re.sub(r"^(!?)\./", r"\1/", glob) for glob in globs)


def _ignores_above(folder: str) -> _Ignores:
    """The .gitignore files from a folder's parent up to the top of its repository, if any."""
    start = Path(folder).resolve()
    ignores: _Ignores = []
    places = [start, *start.parents]
    top = next((at for at, place in enumerate(places) if os.path.exists(place / ".git")), 0)
    for place in places[1 : top + 1]:
        ignores += _ignores_in(place, recovered(f"{start.relative_to(place).as_posix()}/"))
    return ignores


def _ignores_in(folder: Path, between: str) -> _Ignores:
    file = folder / ".gitignore"
    if not file.is_file() or file.is_symlink():  # Git follows no link here either
        return []
    lines = file.read_text("utf-8-sig", "surrogateescape").split("\n")
    return [(Globs(line for line in lines if not line.startswith("#")), between)]
