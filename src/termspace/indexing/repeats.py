"""Finding an id that two segments share, in bounded memory and O(n log n) time.

Each segment's ids are hashed and sorted into a run. The runs are then compared a range of hashes
at a time, and equal hashes are confirmed on the ids themselves.
"""

from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from termspace._base._strings import Strings
from termspace._base.arrays import Array
from termspace.segments.ids import Id
from termspace.segments.snapshot import Part
from termspace.storage.durable import naming

DEFAULT_MEMORY = 1 << 29
_BYTES_AN_ID = 32  # its hash, a few times over
_SLICE = 1 << 16
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # odd, so no two integers get one hash


class Repeat(NamedTuple):
    id: Id
    first: int  # the part that has it first
    second: int
    place: int  # its number in the second part's segment


def find_repeat(
    parts: Sequence[Part], memory: int = DEFAULT_MEMORY, scratch: Path | None = None
) -> Repeat | None:
    """Some id that is live in two parts. No part may repeat an id of its own."""
    if len(parts) < 2:
        return None
    for suspect in _repeated_hashes(parts, memory, scratch):
        holders: dict[Id, int] = {}
        for number, part in enumerate(parts):
            for place in np.setdiff1d(np.flatnonzero(_hashes(part) == suspect), part.deleted):
                id = part.segment.ids[place]
                if holders.setdefault(id, number) != number:
                    return Repeat(id, holders[id], number, int(place))
    return None


def _hashes(part: Part) -> Array:
    values = part.segment.ids.values
    if isinstance(values, Strings):
        hashes = np.empty(len(values), np.uint64)
        for first in range(0, len(values), _SLICE):
            offsets = values.offsets[first : first + _SLICE + 1]
            data = values.data[offsets[0] : offsets[-1]].tobytes()
            bounds = (offsets - offsets[0]).tolist()
            texts = map(data.__getitem__, map(slice, bounds, bounds[1:]))
            hashes[first : first + _SLICE] = np.fromiter(map(xxh3_64_intdigest, texts), np.uint64)
    else:
        hashes = values.view(np.uint64) * _SCATTER
    part.segment.bundle.release_pages()
    return hashes


def _repeated_hashes(parts: Sequence[Part], memory: int, scratch: Path | None) -> Iterator[Array]:
    import tempfile  # slow to import, and most programs never get here

    ranges = 1 + sum(map(len, parts)) * _BYTES_AN_ID // memory
    edges = np.array([(number << 64) // ranges for number in range(ranges)], np.uint64)
    with (
        naming(scratch or Path(tempfile.gettempdir())),
        BytesIO() if ranges == 1 else tempfile.TemporaryFile(dir=scratch) as spill,
    ):
        cuts = []
        for part in parts:
            run = np.sort(np.delete(_hashes(part), part.deleted))
            cuts.append(spill.tell() + run.itemsize * np.append(run.searchsorted(edges), len(run)))
            spill.write(run.data)
        for number in range(ranges):
            data = bytearray()
            for cut in cuts:
                spill.seek(cut[number])
                data += spill.read(cut[number + 1] - cut[number])
            hashes = np.frombuffer(data, np.uint64)
            hashes.sort()
            yield from hashes[1:][hashes[1:] == hashes[:-1]]
