"""Writing a file for the user, such as a run or a plot."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from termspace._base.checks import local_path
from termspace.storage.durable import naming

_OPEN_STREAMS = ("/dev/std", "/dev/fd/", "/proc/")  # another name for what a process has open


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file whose content reaches `path` only if the block succeeds.

    Links, pipes and permissions are treated as by `open(path, "wb")`.
    """
    given = local_path(path)
    with _naming_nameless(given):
        is_stream = os.path.abspath(given).startswith(_OPEN_STREAMS)
        if is_stream or (given.exists() and not (given.is_file() and given.stat().st_nlink == 1)):
            with tempfile.TemporaryFile() as draft:
                yield draft
                draft.seek(0)
                with given.open("ab" if is_stream else "wb") as file:
                    shutil.copyfileobj(draft, file)
        else:
            with _renamed_to(given) as file:
                yield file


@contextmanager
def _naming_nameless(path: Path) -> Iterator[None]:
    """A full disk's error names no path. One that has a path may be about the caller's input."""
    try:
        yield
    except OSError as error:
        if error.filename is not None:
            raise
        with naming(path):
            raise


@contextmanager
def _renamed_to(given: Path) -> Iterator[IO[bytes]]:
    target = Path(os.path.realpath(given))
    with suppress(FileNotFoundError), naming(given):
        os.close(os.open(target, os.O_WRONLY))  # renaming would not respect a read-only file
    draft = target.with_name(f".termspace-{secrets.token_hex(8)}.part")
    with naming(given):
        file = draft.open("xb")
    try:
        with file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
        with naming(given):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
