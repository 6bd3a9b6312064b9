"""File operations whose results survive a crash."""

import errno
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from termspace.storage.layout import partial_path


def write_file(path: Path, chunks: Iterable[bytes | memoryview]) -> None:
    """Give `path` this content whole, or leave it as it was. The caller syncs the folder."""
    partial = partial_path(path.parent)
    try:
        with open(partial, "xb") as file:
            for chunk in chunks:
                file.write(chunk)
            file.flush()
            os.fsync(file.fileno())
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
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def discard(paths: Iterable[Path]) -> None:
    """Remove what can be removed. Windows keeps mapped files; a later commit tries again."""
    for path in paths:
        with suppress(OSError):
            os.unlink(path)
