"""Telling an index's folder from a folder of documents."""

from pathlib import Path

from termspace.storage.layout import MANIFEST, STAGING


def is_index(path: str) -> bool:
    """Whether a folder holds an index, even one that is unfinished or has lost its manifest."""
    folder = Path(path)
    signs = (MANIFEST, "*.tsbundle", f"{STAGING}/*.lock")
    return folder.is_dir() and any(next(folder.glob(sign), None) for sign in signs)
