"""From a source to its tables: one file, a BEIR folder, or a tree of pages or of record files."""

import os
from collections.abc import Iterator

from termspace._index_folders import is_index
from termspace._locale import recovered
from termspace.readers.formats import FORMATS, READERS, format_of, pages
from termspace.readers.source import STDIN, Place, Reading, Skipped, find_member
from termspace.readers.table import Table, chunks

_PAGES_IN_TABLE = 64


def source_tables(path: str, format: str | None, reading: Reading) -> Iterator[tuple[str, Table]]:
    """Each table, with the prefix that keeps its file's default ids apart from other files'."""
    if format in (None, "beir") and (corpus := find_member(path, "corpus.jsonl")):
        _skip_all_but(corpus, path, reading.skipped)
        path, format = corpus, "jsonl"
    if format == "beir":
        raise Place(path).error("not a BEIR folder, as it holds no corpus.jsonl")
    if path != STDIN and os.path.isdir(path):
        yield from _folder_tables(path, format, reading)
    else:
        for table in READERS[format or _file_format(path)](path, reading):
            yield "", table


def _skip_all_but(corpus: str, folder: str, skipped: list[Skipped]) -> None:
    name = os.path.basename(corpus)
    if os.path.islink(corpus):
        raise Place(corpus).error("a link, which is read only if it is named itself")
    others = [path for path, relative in _walk(folder, skipped) if relative != name]
    skipped += (Skipped(path, f"only {name} is read from a BEIR folder") for path in others)


def _file_format(path: str) -> str:
    format = format_of(path)
    if format is None:
        if path != STDIN and not os.path.exists(path):
            raise Place(path).error("No such file or directory")
        raise Place(path).error(f"name its format with --input-format: {', '.join(FORMATS)}")
    return "lines" if format == "text" else format


def _folder_tables(
    folder: str, format: str | None, reading: Reading
) -> Iterator[tuple[str, Table]]:
    files = [(path, name, format_of(name)) for path, name in _walk(folder, reading.skipped)]
    wanted = {format} if format else _folder_formats(folder, {f for _, _, f in files if f})
    chosen = []
    for path, name, own in files:
        # TREC's files and plain text often have no telling suffix.
        if format in ("trec", "lines", "text") and own in (None, "text"):
            own = format
        if own is not None and own in wanted:
            chosen.append((path, name, own))
        else:
            reason = f"{own} files are read with --input-format {own}" if own else "unknown format"
            reading.skipped.append(Skipped(path, reason))
    if wanted <= pages.SPLITTERS.keys():
        for chunk in chunks(chosen, _PAGES_IN_TABLE):
            yield "", pages.page_table(chunk, folder, reading)
    else:
        for path, name, own in chosen:
            for table in READERS[own](path, reading):
                yield f"{name}:", table


def _folder_formats(folder: str, present: set[str]) -> set[str]:
    if page_formats := present & pages.SPLITTERS.keys():
        return page_formats
    if len(present) > 1:
        listing = ", ".join(sorted(present))
        raise Place(folder).error(f"holds files of {listing}; choose one with --input-format")
    return present


def _walk(folder: str, skipped: list[Skipped], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each file's path and its relative name, in the same order on every system."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise Place(folder).error(str(error.strerror)) from error
    for entry in entries:
        if entry.name.startswith((".", "~$", "__MACOSX")):
            skipped.append(Skipped(entry.path, "hidden"))
        elif entry.is_symlink():  # it may lead out of the folder, or to a hidden file
            skipped.append(Skipped(entry.path, "a link"))
        elif entry.is_dir() and is_index(entry.path):
            skipped.append(Skipped(entry.path, "an index"))
        elif entry.is_dir():
            yield from _walk(entry.path, skipped, f"{prefix}{entry.name}/")
        elif os.path.isfile(entry):
            yield entry.path, recovered(prefix + entry.name)
        else:
            skipped.append(Skipped(entry.path, "not a regular file"))
