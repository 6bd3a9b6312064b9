"""Which files each source stands for, and in which formats."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from termspace._base.locale import recovered
from termspace.readers.formats import FORMATS, PAGE_FORMATS, format_of, is_no_document
from termspace.readers.source import STDIN, UNKNOWN_FORMAT, Place, Reading, Skipped, find_member
from termspace.readers.walk import walk

_PROSE = ("text", "markdown", "html")


class File(NamedTuple):
    path: str
    name: str  # its path from the root of all the sources
    format: str


class Listing(NamedTuple):
    """One source's files."""

    source: str
    files: list[File]
    is_alone: bool = False  # the one file that was asked for, so a fault in it is an error

    @property
    def holds_pages(self) -> bool:
        return all(file.format in PAGE_FORMATS for file in self.files)


def root_of(sources: Sequence[str]) -> Path:
    """The innermost folder that holds all the sources. Files are named by their paths from it."""
    folders = (path if path.is_dir() else path.parent for path in map(resolved, sources))
    return Path(os.path.commonpath(list(folders)))


def resolved(source: str) -> Path:
    """A link to a file keeps its own name, whose suffix tells the format."""
    path = Path(source)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def listings(sources: Sequence[str], format: str | None, reading: Reading) -> list[Listing]:
    if len(sources) == 1:
        return [_listing(sources[0], "", format, reading)]
    if STDIN in sources:
        raise Place(STDIN).error("cannot be one of several sources")
    root, found, seen = root_of(sources), [], set[str]()
    for source in sources:
        if not os.path.exists(source):
            raise Place(source).error("No such file or directory")
        name = recovered(resolved(source).relative_to(root).as_posix())
        listing = _listing(source, name, format, reading)
        if not listing.files and os.path.isdir(source):
            raise Place(source).error("no documents")
        found.append(listing._replace(files=[f for f in listing.files if f.name not in seen]))
        seen.update(file.name for file in listing.files)  # one source may lie inside another
    return found


def _listing(source: str, name: str, format: str | None, reading: Reading) -> Listing:
    """`name` is the source's path from the root, or empty if it is the only source."""
    prefix = "" if name in ("", ".") else f"{name}/"
    if format in (None, "beir") and (corpus := find_member(source, "corpus.jsonl")):
        _skip_all_but(corpus, source, reading)
        return Listing(source, [File(corpus, prefix + Path(corpus).name, "jsonl")], not name)
    if format == "beir":
        raise Place(source).error("not a BEIR folder, as it holds no corpus.jsonl")
    if source != STDIN and os.path.isdir(source):
        files = [(path, prefix + below) for path, below in walk(source, reading)]
        return Listing(source, _chosen(source, files, format, reading.skipped))
    if not name:
        file = File(source, recovered(Path(source).name), format or _format_alone(source))
        return Listing(source, [file], is_alone=True)
    if format:
        return Listing(source, [File(source, name, format)])
    return Listing(source, _chosen(source, [(source, name)], None, reading.skipped))


def _skip_all_but(corpus: str, folder: str, reading: Reading) -> None:
    name = os.path.basename(corpus)
    if os.path.islink(corpus):
        raise Place(corpus).error("a link, which is read only if it is named itself")
    others = [path for path, _ in walk(folder, Reading(gitignore=False, skipped=reading.skipped))]
    reason = f"only {name} is read from a BEIR folder"
    reading.skipped.extend(Skipped(path, reason) for path in others if Path(path) != Path(corpus))


def _format_alone(path: str) -> str:
    format = format_of(path)
    if format is None:
        if path != STDIN and not os.path.exists(path):
            raise Place(path).error("No such file or directory")
        raise Place(path).error(
            f"name its format with --input-format: {', '.join(FORMATS)}; "
            "or first unpack or convert it, if it is none of these"
        )
    return "lines" if format == "text" else format


def _chosen(
    folder: str, files: list[tuple[str, str]], format: str | None, skipped: list[Skipped]
) -> list[File]:
    formats = [format_of(name) for _, name in files]
    wanted = {format} if format else _wanted(folder, Counter(filter(None, formats)))
    chosen = []
    for (path, name), own in zip(files, formats, strict=True):
        # TREC's files and plain text often have no telling suffix.
        if format in ("trec", "lines", "text") and own in (None, "text", "code"):
            own = format
        elif own is None and "code" in wanted and not is_no_document(name):
            own = "code"  # if it turns out to be text
        if own is not None and own in wanted:
            chosen.append(File(path, name, own))
        else:
            reason = f"{own} files are read with --input-format {own}, in place of the others"
            skipped.append(Skipped(path, reason if own else UNKNOWN_FORMAT))
    return chosen


def _wanted(folder: str, counts: Counter[str]) -> set[str]:
    """Pages, unless the folder is one of records with at most a few scripts or papers beside."""
    records = [format for format in counts if format not in PAGE_FORMATS]
    is_mostly_records = 2 * sum(counts[format] for format in records) >= counts.total()
    if not records or not is_mostly_records or any(counts[format] for format in _PROSE):
        return set(PAGE_FORMATS)
    if len(records) > 1:
        listing = ", ".join(sorted(counts))
        raise Place(folder).error(f"holds files of {listing}; choose one with --input-format")
    return set(records)
