"""Bundles of arrays to and from a folder: manifest, checksums, atomic commit.

docs/format.md describes the files.
"""

from termspace.storage.bundle_file import read_bundle, write_bundle
from termspace.storage.commits import Commit, commit, current_id, load, occupant
from termspace.storage.layout import STAGING

__all__ = [
    "STAGING",
    "Commit",
    "commit",
    "current_id",
    "load",
    "occupant",
    "read_bundle",
    "write_bundle",
]
