"""The locks by which writers take turns. The system frees a lock if its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termspace.errors import ConflictError
from termspace.storage.durable import naming

QUIET_SECONDS = 2.0
PATIENCE_SECONDS = 30.0
_WRITABLE_BY_OTHERS = 0o022


@contextmanager
def locked(path: Path, holder: str, *, wait: bool) -> Iterator[None]:
    """Hold the lock file, or raise ConflictError. `holder` says who else would have it."""
    import logging

    from filelock import FileLock, Timeout  # slow to import, and readers never need it

    # Whoever may write in the folder must be able to take a lock that another user made.
    is_shared = path.parent.stat().st_mode & _WRITABLE_BY_OTHERS
    lock = FileLock(path, mode=0o666 if is_shared else 0o644)

    def acquired(seconds: float) -> bool:
        try:
            with naming(path.parent):
                lock.acquire(timeout=seconds)
        except Timeout:
            return False
        return True

    if not acquired(QUIET_SECONDS if wait else 0):
        if not wait:
            raise ConflictError(f"{holder} holds {path}")
        logging.getLogger("termspace").warning("waiting for %s, which holds %s", holder, path)
        if not acquired(PATIENCE_SECONDS - QUIET_SECONDS):
            raise ConflictError(
                f"{holder} has held {path} for {PATIENCE_SECONDS:g} s, and may be suspended; "
                "nothing was written. Try again when it has ended"
            )
    try:
        yield
    finally:
        lock.release()
