"""File operations whose results survive a crash."""

import errno
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from termspace.storage.layout import partial_path

_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY)


@contextmanager
def naming(folder: Path) -> Iterator[None]:
    """A full disk's error names no path, and others name a file that the user never chose."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(folder)) from error


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # there, fsync stops at the drive's cache
            return
        except OSError as error:
            if error.errno not in _CANNOT_SYNC:  # as on a network share
                raise
    os.fsync(descriptor)


def write_file(path: Path, chunks: Iterable[bytes | memoryview]) -> None:
    """Give `path` this content whole, or leave it as it was. The caller syncs the folder."""
    partial = partial_path(path.parent)
    try:
        with naming(path.parent):
            with open(partial, "xb") as file:
                for chunk in chunks:
                    file.write(chunk)
                file.flush()
                _sync(file.fileno())
            _replace(partial, path)
    except BaseException:
        discard([partial])
        raise


def _replace(source: Path, target: Path) -> None:
    if sys.platform == "win32":
        # Windows refuses for as long as a reader has the target open, which is not long.
        for pause in (0.001, 0.01, 0.1, 1.0):
            with suppress(PermissionError):
                return os.replace(source, target)
            time.sleep(pause)
    return os.replace(source, target)


def sync_folder(folder: Path) -> None:
    """Make the folder's names durable, where the system has a way to."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # Windows, or a parent folder that we may not list
        return
    try:
        with naming(folder):
            _sync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
    finally:
        os.close(descriptor)


def discard(paths: Iterable[Path]) -> None:
    """Remove what can be removed. Windows keeps mapped files; a later commit tries again."""
    for path in paths:
        with suppress(OSError):
            os.unlink(path)
