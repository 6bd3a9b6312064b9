"""The segments of an unfinished build, and a journal of the input that each came from."""

import json
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_128, xxh3_128_hexdigest

from termspace import storage
from termspace._base.version import __version__
from termspace.errors import ConflictError, CorruptIndexError
from termspace.indexing.chunks import Chunk
from termspace.indexing.settings import Settings
from termspace.segments._texts import blocks
from termspace.segments.segment import Segment
from termspace.segments.snapshot import Part
from termspace.storage import layout
from termspace.storage.bundle import random_name
from termspace.storage.durable import discard, naming, write_file
from termspace.storage.locks import locked
from termspace.storage.manifest import FORMAT_VERSION

_LOCK = "build.lock"  # never removed: a builder that had opened it would lock a nameless file
_RECORDS = "*.json"

_DIGEST_BYTES = 1 << 16  # at a time, which stay in the cache


def chunk_digest(chunk: Chunk) -> str:
    """Equal only for equal documents, ids and metadata."""
    digest = xxh3_128()

    def take(name: str, data: Any) -> None:
        digest.update(f"{name} {memoryview(data).nbytes}\n".encode())
        digest.update(data)

    try:
        if set(map(type, chunk.documents)) == {str}:
            for block, _ in blocks(chunk.documents, bytes, _DIGEST_BYTES, len(chunk.documents)):
                take("texts", block)
        else:
            text = json.dumps(chunk.documents, ensure_ascii=False, default=_as_dict)
            take("json", text.encode("utf-8", "surrogatepass"))
    except (TypeError, ValueError):
        return random_name()  # indexing it will say what is wrong, if anything is
    for group, arrays in (("ids", chunk.ids.arrays()), ("metadata", chunk.metadata.arrays())):
        for name, array in arrays.items():
            take(f"{group}.{name} {array.dtype}", np.ascontiguousarray(array))
    return digest.hexdigest()


def _as_dict(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(type(value))
    return dict(value)


def _settings_digest(settings: Settings) -> str:
    """Covers all that decides a segment's content. The weighting does not."""
    if settings.analyzer.user_tokenizer is not None:
        return random_name()  # nothing can show that a function is what it was
    versions = __version__, FORMAT_VERSION, unicodedata.unidata_version
    choices = settings.analyzer.describe(), settings.fields, settings.store, settings.positions
    stems = settings.analyzer.stemmer and settings.analyzer.stemmer_version
    return xxh3_128_hexdigest(json.dumps([versions, choices, stems]).encode())


class StagedSegment(NamedTuple):
    """One staged segment."""

    settings: str
    name: str
    checksum: str
    chunks: list[str]  # the digests of its input


class Staging:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = folder
        self.parts: list[Part] = []
        self._settings = _settings_digest(settings)
        self._kept: set[Path] = set()

    def _record_path(self) -> Path:
        return self.folder / f"{len(self.parts)}.json"

    def earlier(self) -> tuple[StagedSegment, Part] | None:
        """What an interrupted build with these settings staged next, if that is intact."""
        try:
            digest, _, body = self._record_path().read_bytes().partition(b"\n")
            if digest != xxh3_128_hexdigest(body).encode():
                return None
            record = StagedSegment(*json.loads(body))
            if record.settings != self._settings:
                return None
            part = self._read(record)
            part.segment.bundle.verify()
            part.segment.bundle.release_pages()
            return record, part
        except (FileNotFoundError, CorruptIndexError):
            return None

    def _read(self, record: StagedSegment) -> Part:
        path = layout.bundle_path(self.folder, record.name)
        return Part(Segment(storage.read_bundle(path, record.checksum)))

    def keep(self, record: StagedSegment, part: Part) -> None:
        self._kept |= {self._record_path(), layout.bundle_path(self.folder, record.name)}
        self.parts.append(part)

    def write(self, part: Part, chunks: list[str]) -> None:
        bundle = part.segment.bundle
        checksum = storage.write_bundle(layout.bundle_path(self.folder, bundle.name), bundle)
        record = StagedSegment(self._settings, bundle.name, checksum, chunks)
        body = json.dumps(record).encode()
        write_file(self._record_path(), [xxh3_128_hexdigest(body).encode(), b"\n", body])
        self.keep(record, self._read(record))

    def sweep(self) -> None:
        """Remove the files that this build has not kept."""
        discard(_staged_files(self.folder) - self._kept)


def _staged_files(area: Path) -> set[Path]:
    records = [path for path in area.glob(_RECORDS) if path.stem.isdigit()]
    return {*records, *layout.unreferenced(area, ())}


@contextmanager
def staging_in(folder: Path, settings: Settings) -> Iterator[Staging]:
    """An index folder's staging area, which one builder holds at a time, and empties on success."""
    layout.claim(folder)
    area = folder / storage.STAGING
    with naming(folder), suppress(FileExistsError):
        area.mkdir()
        with suppress(PermissionError):  # not every file system has modes
            area.chmod(folder.stat().st_mode)  # so that the folder's other users can build, too
    with locked(area / _LOCK, "another build", wait=False):
        yield Staging(area, settings)
        discard(_staged_files(area))


def discard_staged(folder: Path) -> None:
    """Remove what an interrupted build left. A build that is still running keeps its files."""
    area = folder / storage.STAGING
    if area.is_dir():
        with suppress(ConflictError), locked(area / _LOCK, "another build", wait=False):
            discard(_staged_files(area))
