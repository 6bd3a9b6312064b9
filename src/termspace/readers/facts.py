"""What the file system knows of a page, as metadata."""

import os
import stat
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from termspace.columns.values import UNSET
from termspace.readers.listing import Listing
from termspace.readers.source import STDIN, suffix

FACTS = {
    "root": "string",
    "path": "string",
    "suffix": "string",
    "size": "number",
    "modified": "date",
    "stamp": "number",
}

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST_MICROSECOND = 253_402_214_400 * 10**6  # in the year 9999, where Python's dates end
# File systems' clocks move in steps: a few milliseconds on most, and up to two seconds on FAT.
_FINE_STEP, _COARSE_STEP = 0.02, 2.0


def stamp(status: os.stat_result) -> int:
    """A number that changes when a file is written, or when another takes its name.

    Size and time alone miss a swap of two files from one archive. It has 53 bits, as JSON holds.
    """
    facts = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return xxh3_64_intdigest(b"%d %d %d %d" % facts) >> 11


def stamp_of(path: str) -> int | None:
    try:
        return stamp(os.stat(path))
    except OSError:  # reading it will say why
        return None


def digest(listings: Iterable[Listing]) -> str:
    """Of all the files' names and stamps, taken before they are read."""
    files = [file for listing in listings for file in listing.files]
    stamps = [(file.name, stamp_of(file.path)) for file in files]
    for file in filter(lambda file: os.path.isfile(file.path), files):
        _wait_for_the_clock(os.stat(file.path))
    return xxh3_64_hexdigest(ascii(stamps).encode())


def fitting(rows: Iterable[dict[str, Any]], kinds: Mapping[str, str]) -> list[dict[str, Any]]:
    """Without the facts whose names an index already has for another kind of value."""
    taken = {name for name, kind in FACTS.items() if kinds.get(name, UNSET) not in (kind, UNSET)}
    return [{name: value for name, value in row.items() if name not in taken} for row in rows]


def facts_before_reading(path: str, name: str, root: str) -> dict[str, Any]:
    """Taken first, so that a change during the reading shows as a change later."""
    if path == STDIN or not stat.S_ISREG((status := os.stat(path)).st_mode):
        return {}
    _wait_for_the_clock(status)
    since = timedelta(microseconds=min(max(status.st_mtime_ns // 1000, 0), _LATEST_MICROSECOND))
    values = root, name, suffix(name), status.st_size, _EPOCH + since, stamp(status)
    return dict(zip(FACTS, values, strict=True))


def _wait_for_the_clock(status: os.stat_result) -> None:
    """A second write within one step of the clock would leave the stamp as it is."""
    # On Windows, ctime is the time of creation, and only mtime tells of a write.
    for moment in status.st_ctime_ns, status.st_mtime_ns:
        step = _FINE_STEP if moment % 10**9 else _COARSE_STEP
        if 0 <= (age := time.time() - moment / 10**9) < step:
            time.sleep(step - age)
