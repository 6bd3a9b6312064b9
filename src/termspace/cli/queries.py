"""`--queries FILE`, for the commands that search and those that evaluate."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from termspace import readers
from termspace.cli.sources import ReadOptions
from termspace.errors import ReadError

SHARED_OPTIONS = ("encoding", "quoting", "sheet")  # of a source, that apply to queries too
_OWN_FLAGS = {"--id": "--query-id", "--text": "--query-text", "--input-format": "--queries-format"}
_FLAG = rf"(?<= )(?:{'|'.join(_OWN_FLAGS)})\b"


def read(path: str, reading: ReadOptions, **layout: Any) -> Iterator[tuple[str, str]]:
    """Ids and texts. It begins at once, so a wrong file is reported before a source is indexed."""
    shared = {key: reading.given[key] for key in SHARED_OPTIONS if key in reading.given}
    pairs = _pairs(path, shared | layout)
    first = next(pairs, None)
    if first is None:
        raise ValueError(f"{path}: no queries")
    return chain([first], pairs)


def _pairs(path: str, settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    try:
        yield from readers.read_queries(path, **settings)
    except ReadError as error:  # readers name the options for documents
        raise ReadError(re.sub(_FLAG, lambda flag: _OWN_FLAGS[flag[0]], str(error))) from error
