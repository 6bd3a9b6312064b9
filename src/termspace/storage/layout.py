"""Which names in an index folder are ours."""

import errno
import os
import re
from collections.abc import Collection
from pathlib import Path

from termspace.storage.bundle import random_name

MANIFEST = "termspace-manifest.json"
LOCK = "termspace.lock"
STAGING = "staging"

BUNDLE_NAME = re.compile(r"[0-9a-f]{32}")
_DISPOSABLE = re.compile(BUNDLE_NAME.pattern + r"\.(tsbundle|tspartial)")
# What file managers, file systems and version control leave in a folder that looks empty.
_LITTER = re.compile(
    r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|\.directory|\.nfs\w+|lost\+found|\.git(keep|ignore)"
)


def bundle_path(folder: Path, name: str) -> Path:
    if not BUNDLE_NAME.fullmatch(name):
        raise ValueError(f"a bundle's name is 32 hex digits, not {name!r}")
    return folder / f"{name}.tsbundle"


def partial_path(folder: Path) -> Path:
    """A new name for a file that is still being written."""
    return folder / f"{random_name()}.tspartial"


def claim(folder: Path) -> None:
    """Create the folder, or make sure that it holds an index, the remains of one, or nothing."""
    if (folder / MANIFEST).is_file():
        return
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(errno.EEXIST, "an index is a folder, but this is a file", str(folder))
    folder.mkdir(parents=True, exist_ok=True)
    for name in sorted(os.listdir(folder)):
        ours = name in (MANIFEST, LOCK, STAGING) or _DISPOSABLE.fullmatch(name)
        if not ours and not _LITTER.fullmatch(name):
            reason = f"will not save into a folder that is not an index and holds {name!r}"
            raise FileExistsError(errno.EEXIST, reason, str(folder))


def unreferenced(folder: Path, bundle_names: Collection[str]) -> list[Path]:
    """Our files that a commit of these bundles does not need."""
    needed = {f"{name}.tsbundle" for name in bundle_names}
    names = set(os.listdir(folder)) - needed
    return [folder / name for name in names if _DISPOSABLE.fullmatch(name)]


def is_index(path: str) -> bool:
    """Whether a folder holds an index, even one that is unfinished or has lost its manifest."""
    folder, signs = Path(path), (MANIFEST, "[0-9a-f]" * 32 + ".tsbundle", f"{STAGING}/build.lock")
    return folder.is_dir() and any(next(folder.glob(sign), None) for sign in signs)
