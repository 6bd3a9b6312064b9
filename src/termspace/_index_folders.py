"""Telling an index's folder from a folder of documents."""

from pathlib import Path

from termspace.storage.layout import MANIFEST, STAGING

_SIGNS = (MANIFEST, "[0-9a-f]" * 32 + ".tsbundle", f"{STAGING}/build.lock")


def is_index(path: str) -> bool:
    """Whether a folder holds an index, even one that is unfinished or has lost its manifest."""
    folder = Path(path)
    return folder.is_dir() and any(next(folder.glob(sign), None) for sign in _SIGNS)
