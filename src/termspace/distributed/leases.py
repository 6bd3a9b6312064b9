"""Keeping a shard or a vocabulary on disk for as long as any host has it mapped.

A local file outlives its deletion while it is mapped. Over NFS it does not, and the next read of
the map on another host is a SIGBUS. So readers hold a shared lock, and deleting needs the exclusive
one. Windows needs no lock: it will not delete a file that is open.
"""

import os
import shutil
import sys
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from termspace.storage.bundle import Bundle
from termspace.storage.layout import MANIFEST

if sys.platform != "win32":
    import fcntl


def _lock_file(path: Path) -> Path:
    """Locks on a folder do not reach other hosts, so a shard's manifest stands for it."""
    return path / MANIFEST if path.is_dir() else path


class Lease:
    """Holds off `remove_unless_leased` until this is garbage. Take it before reading `path`."""

    def __init__(self, path: Path) -> None:
        # The read that follows reports a missing file; and where locks fail, nothing is deleted.
        with suppress(OSError):
            descriptor = os.open(_lock_file(path), os.O_RDONLY)
            weakref.finalize(self, os.close, descriptor)
            if sys.platform != "win32":
                fcntl.flock(descriptor, fcntl.LOCK_SH)

    def keep_while_mapped(self, bundles: Iterable[Bundle]) -> None:
        for bundle in bundles:
            if bundle.mapping is not None:  # else the file was small, and has been read into memory
                weakref.finalize(bundle.mapping, lambda lease: None, self)


def remove_unless_leased(path: Path) -> None:
    """Delete a shard or a file, and its addition's folder if that leaves it empty."""
    lock_file = _lock_file(path)
    with suppress(OSError):
        with suppress(FileNotFoundError):
            if sys.platform == "win32":
                lock_file.unlink()
            else:
                with open(lock_file, "r+b") as file:  # NFS gives this lock only to a writer
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    lock_file.unlink()  # from here on, no reader can open the shard
        shutil.rmtree(path, ignore_errors=True)
        path.parent.rmdir()
