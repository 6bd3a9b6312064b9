"""The one file that changes: it names a commit and lists its bundles."""

import errno
import json
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from termspace.errors import CorruptIndexError, TermspaceError
from termspace.storage.durable import write_file
from termspace.storage.layout import BUNDLE_NAME, MANIFEST

FORMAT_VERSION = 2


class Manifest(NamedTuple):
    id: str
    content: dict[str, Any]
    checksums: dict[str, str]  # by bundle name
    version: int = FORMAT_VERSION


def _first_line(rest: bytes) -> bytes:
    # The same in every format version, so that a damaged version is not taken for a newer one.
    return b'{"checksum": "%s",' % xxh3_64_hexdigest(rest).encode()


def write_manifest(folder: Path, manifest: Manifest) -> None:
    fields = manifest._asdict()
    rest = json.dumps(fields).removeprefix("{").encode() + b"\n"
    write_file(folder / MANIFEST, [_first_line(rest) + b"\n" + rest])


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        return _parse(path)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        if folder.is_dir():
            raise CorruptIndexError(f"{path} is missing: not an index, or a damaged one") from None
        if folder.exists():
            reason = "an index is a folder, but this is a file"
            raise NotADirectoryError(errno.ENOTDIR, reason, str(folder)) from None
        raise FileNotFoundError(errno.ENOENT, "no such index", str(folder)) from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise CorruptIndexError(f"{path} is damaged: {error}") from error


def _parse(path: Path) -> Manifest:
    data = path.read_bytes().replace(b"\r\n", b"\n")  # as git may have checked it out
    first_line, _, rest = data.partition(b"\n")
    if first_line != _first_line(rest):
        raise ValueError("its checksum does not match")
    fields = json.loads(data)
    if fields["version"] > FORMAT_VERSION:
        raise TermspaceError(
            f"{path.parent} has format version {fields['version']}, newer than the "
            f"{FORMAT_VERSION} that this termspace reads: upgrade termspace"
        )
    manifest = Manifest(*(fields[name] for name in Manifest._fields))
    if list(map(type, manifest)) != [str, dict, dict, int] or manifest.version < 1:
        raise ValueError("its fields are invalid")
    for name, checksum in manifest.checksums.items():
        if not BUNDLE_NAME.fullmatch(name) or type(checksum) is not str:
            raise ValueError(f"the entry for bundle {name!r} is invalid")
    return manifest
