"""Moving a folder from one whole commit to the next, and reading the present one."""

import errno
import json
import mmap
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from termspace._base.checks import local_path
from termspace._base.light_dataclass import light_dataclass
from termspace.errors import ConflictError, CorruptIndexError, TermspaceError
from termspace.storage import layout
from termspace.storage.bundle import Bundle, random_name
from termspace.storage.bundle_file import ends_with_checksum, read_bundle, write_bundle
from termspace.storage.durable import discard, sync_folder
from termspace.storage.locks import locked
from termspace.storage.manifest import FORMAT_VERSION, Manifest, read_manifest, write_manifest

# These stand for a commit's id where a folder has none to give.
VACANT, UNREADABLE = "vacant", "unreadable"
_LARGE_PAGES_UP_TO = 1 << 29  # bytes in an index


@light_dataclass
class Commit:
    """One state of an index folder."""

    folder: Path
    id: str
    content: dict[str, Any]
    bundles: dict[str, Bundle]
    version: int = FORMAT_VERSION
    # Commits on top of this one that raised, but may have reached the disk: no conflict on a retry.
    _in_doubt: set[str] = field(default_factory=set)


def current_id(folder: str | os.PathLike[str]) -> str:
    """The id of the folder's present commit. Reads the manifest only."""
    return read_manifest(Path(folder)).id


def load(folder: str | os.PathLike[str], *, reuse: Iterable[Bundle] = ()) -> Commit:
    """Map the present commit. Bundles in `reuse` are handed back, not read again."""
    folder = local_path(folder).resolve()
    at_hand = {bundle.name: bundle for bundle in reuse}
    while True:
        manifest = read_manifest(folder)
        try:
            for name, checksum in manifest.checksums.items():
                if name not in at_hand:
                    at_hand[name] = _read_listed(folder, name, checksum)
        except (CorruptIndexError, OSError):
            if current_id(folder) == manifest.id:
                raise
            continue  # a writer has moved on, and removed the file
        bundles = {name: at_hand[name] for name in manifest.checksums}
        _ask_for_large_pages(bundles.values())
        return Commit(folder, manifest.id, manifest.content, bundles, manifest.version)


def _ask_for_large_pages(bundles: Iterable[Bundle]) -> None:
    """Linux then reads and maps 2 MB at a time, which spares the first searches most page faults.

    An index that may not fit in memory is better read in small pages.
    """
    mappings = [bundle.mapping for bundle in bundles if bundle.mapping is not None]
    if hasattr(mmap, "MADV_HUGEPAGE") and sum(map(len, mappings)) <= _LARGE_PAGES_UP_TO:
        for mapping in mappings:
            with suppress(OSError):  # a kernel that has none
                mapping.madvise(mmap.MADV_HUGEPAGE)


def _read_listed(folder: Path, name: str, checksum: str) -> Bundle:
    bundle = read_bundle(layout.bundle_path(folder, name), checksum)
    if bundle.name != name:
        raise CorruptIndexError(f"{bundle.path} is damaged: it holds another bundle")
    return bundle


def occupant(folder: str | os.PathLike[str], overwrite: bool) -> Commit:
    """The base for a new index's first commit. Replacing another index needs `overwrite`."""
    folder = local_path(folder).resolve()
    id, _ = _present(folder)
    if id != VACANT and not overwrite:
        reason = "an index is already there; pass overwrite=True to replace it"
        raise FileExistsError(errno.EEXIST, reason, str(folder))
    return Commit(folder, id, {}, {})


def _present(folder: Path) -> tuple[str, Manifest | None]:
    if not (folder / layout.MANIFEST).exists():
        return VACANT, None
    try:
        manifest = read_manifest(folder)
    except TermspaceError:
        return UNREADABLE, None
    return manifest.id, manifest


def commit(
    folder: str | os.PathLike[str],
    content: dict[str, Any],
    bundles: Sequence[Bundle],
    *,
    base: Commit | None,
    overwrite: bool = False,
) -> Commit:
    """Make `content` and `bundles` the folder's state, atomically and durably.

    `base` is the commit that this writer last saw in the folder; if another has taken its place,
    ConflictError is raised. None stands for the folder's `occupant`. If the index has been
    deleted or moved away, nobody's update can be lost, so it is written anew in full.
    A folder that holds something other than an index gives FileExistsError.
    """
    folder = local_path(folder).resolve()
    base = base or occupant(folder, overwrite)
    content = json.loads(json.dumps(dict(content), allow_nan=False))
    new = Commit(folder, random_name(), content, {bundle.name: bundle for bundle in bundles})
    layout.claim(folder)
    with locked(folder / layout.LOCK, "another writer", wait=True):
        present = _manifest_to_replace(folder, base)
        if present is None:
            sync_folder(folder.parent)
        # The files of an index that is being replaced were never verified, so none is reused.
        reusable = present.checksums if present and base.content else {}
        checksums = _store(folder, new.bundles.values(), reusable)
        if present == Manifest(base.id, content, checksums):
            new = replace(new, id=base.id)  # a new id would put other writers in conflict
        else:
            base._in_doubt.add(new.id)
            write_manifest(folder, Manifest(new.id, content, checksums))
            sync_folder(folder)
        with suppress(OSError):
            discard(layout.unreferenced(folder, checksums))
    base._in_doubt.clear()
    return new


def _manifest_to_replace(folder: Path, base: Commit) -> Manifest | None:
    id, manifest = _present(folder)
    if id not in (VACANT, base.id, *base._in_doubt):
        read_manifest(folder)  # if it is damaged, say that
        raise ConflictError(
            f"another writer has saved to {folder} since this index last looked at it; "
            "nothing was written. Open it again and repeat the changes, or save to another folder"
        )
    return manifest


def _store(folder: Path, bundles: Iterable[Bundle], present: dict[str, str]) -> dict[str, str]:
    """Durably put in the folder the bundles that it lacks. Returns the checksums of all."""
    checksums, created, changed = {}, [], False
    try:
        for bundle in bundles:
            path = layout.bundle_path(folder, bundle.name)
            checksum = present.get(bundle.name)
            if checksum is None or not ends_with_checksum(path, checksum):
                if not path.exists():
                    created.append(path)
                checksum, changed = _link_staged(path, bundle) or write_bundle(path, bundle), True
            checksums[bundle.name] = checksum
        if changed:
            sync_folder(folder)  # or a power cut could keep the manifest and lose its files
    except BaseException:
        discard(created)  # the disk may be full
        raise
    return checksums


def _link_staged(path: Path, bundle: Bundle) -> str | None:
    """Adopt a staged file without copying it. Returns its checksum, or None if it must be written.

    A link, unlike a rename, leaves the staged build able to resume if this commit fails.
    """
    staged, checksum = bundle.path, bundle.checksum
    if staged is None or checksum is None or not ends_with_checksum(staged, checksum):
        return None
    if not staged.resolve().is_relative_to(path.parent / layout.STAGING):
        return None
    try:
        if not (path.exists() and path.samefile(staged)):
            os.link(staged, path)
    except OSError:  # not every file system has hard links
        return None
    return checksum
