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
    with naming(given):
        is_stream = os.path.abspath(given).startswith(_OPEN_STREAMS)
        if is_stream or (given.exists() and not (given.is_file() and given.stat().st_nlink == 1)):
            with tempfile.TemporaryFile() as draft:
                yield draft
                draft.seek(0)
                with given.open("ab" if is_stream else "wb") as file:
                    shutil.copyfileobj(draft, file)
        else:
            with _renamed_to(Path(os.path.realpath(given))) as file:
                yield file


@contextmanager
def _renamed_to(target: Path) -> Iterator[IO[bytes]]:
    with suppress(FileNotFoundError):
        os.close(os.open(target, os.O_WRONLY))  # renaming would not respect a read-only file
    draft = target.with_name(f".termspace-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
