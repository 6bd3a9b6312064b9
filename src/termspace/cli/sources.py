"""From a command's arguments to documents, an index and ids."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, tee
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from termspace import readers
from termspace._base.lazy import LazyModule
from termspace._base.progress import progress_bar
from termspace.analysis import Analyzer
from termspace.errors import ReadError, UnknownIdError
from termspace.index import Index
from termspace.segments.ids import Id, spells_integer
from termspace.storage.layout import MANIFEST, STAGING
from termspace.storage.layout import is_index as is_index
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from termspace.cli import reports
    from termspace.readers import Batch, Documents, facts
    from termspace.readers.listing import Listing
else:
    facts = LazyModule("termspace.readers.facts")
    reports = LazyModule("termspace.cli.reports")


class ReadOptions:
    """The reader options that were given, as `read_documents` names them; and `list_skipped`."""

    def __init__(self, given: Mapping[str, Any] | None = None) -> None:
        self.given = given or {}

    def documents(self, source: str | Sequence[str], **overrides: Any) -> "Documents":
        options = {"keep_lines": True, **self.given, **overrides}
        options.pop("list_skipped", None)
        return readers.read_documents(source, **options)

    def including(self, **more: Any) -> "ReadOptions":
        return ReadOptions({**self.given, **more})

    def with_fields(self, fields: Mapping[str, int] | None) -> "ReadOptions":
        return self.including(text=tuple(fields)) if fields else self


class Pass(NamedTuple):
    """One reading of the sources."""

    documents: "Documents"
    listings: list["Listing"]
    batches: Iterator["Batch"]
    digest: str | None  # of the files as they were before it, unless they are pages known by path


@contextmanager
def reading_batches(paths: Sequence[str], reading: ReadOptions) -> Iterator[Pass]:
    """The sources' batches, to be indexed inside the block; then a report on them.

    An empty source is an error, or a failed export would replace a good index with nothing.
    """
    for path in filter(is_index, paths):
        raise ValueError(f"{path} is an index, not a source of documents")
    # The engine finds a repeated id at no cost. Only naming its line needs the reader's check.
    rereads = can_reread(paths)
    documents = reading.documents(paths, check_ids=not rereads)
    listings = documents.listings()
    is_by_file = all(listing.holds_pages for listing in listings) and "id" not in reading.given
    before = None if is_by_file else facts.digest(listings)
    batches = documents.batches(listings)
    if any(listing.holds_pages for listing in listings):
        batches = map(_with_some_metadata, batches)
    first, in_full = next(batches, None), "list_skipped" in reading.given
    if first is None:
        reports.report(documents, in_full)
        globs = " match --include" if reading.given.get("include") else ""
        raise ValueError(f"{', '.join(paths)}: no documents{globs}")
    if first.metadata:  # the index must hear of a field that is never filled, too
        first.metadata[0] = dict.fromkeys(documents.kinds) | first.metadata[0]
    try:
        yield Pass(documents, listings, chain([first], batches), before)
    except ValueError as error:
        if rereads and "is repeated" in str(error):
            deque(reading.documents(paths).batches(), maxlen=0)
        raise
    reports.report(documents, in_full)
    if not reading.given.get("text"):
        reports.report_columns(", ".join(paths), documents.columns)
    elif any(listing.holds_pages for listing in listings):
        reports.report_page_text(reading.given["text"])


def can_reread(paths: Sequence[str]) -> bool:
    return all(path != "-" and (os.path.isfile(path) or os.path.isdir(path)) for path in paths)


def _with_some_metadata(batch: "Batch") -> "Batch":
    """Pages have metadata, so records beside them need some too."""
    batch.metadata = batch.metadata or [{} for _ in batch.ids]
    return batch


def with_progress(batches: Iterable["Batch"]) -> Iterator["Batch"]:
    with progress_bar(None, "Indexing", "documents") as advance:
        for batch in batches:
            yield batch
            advance(len(batch))


def side_by_side(
    batches: Iterable["Batch"], fields: Mapping[str, int] | None = None
) -> dict[str, Any]:
    """The `documents`, `ids` and `metadata` arguments of `Index`, from one pass over batches."""
    rest = iter(batches)
    first = next(rest, None)
    names = {"documents": "fields" if fields else "texts", "ids": "ids"}
    if first is not None and first.metadata is not None:
        names["metadata"] = "metadata"
    copies = tee(chain([] if first is None else [first], rest), len(names))
    columns: list[Iterator[Any]] = [
        chain.from_iterable(map(attrgetter(name), copy))
        for name, copy in zip(names.values(), copies, strict=True)
    ]
    return dict(zip(names, columns, strict=True))


def check_saved(path: str) -> None:
    if not is_index(path):
        cause = "not an index; `termspace index` makes one" if os.path.exists(path) else None
        raise ValueError(f"{path}: {cause or 'No such file or directory'}")
    if not Path(path, MANIFEST).exists() and Path(path, STAGING).exists():
        raise ValueError(f"{path}: its build has not finished, or it has lost {MANIFEST}")


def open_saved(
    path: str, threads: int | None = None, stand_in: Weighting | str | None = "bm25"
) -> Index:
    """An index holds no code, so `stand_in` serves where its default is a model of one's own."""
    check_saved(path)
    try:
        return Index.open(path, threads=threads)
    except ValueError as error:
        cause, advice, _ = str(error).partition("pass weighting=")
        if not advice:
            raise
        if stand_in is None:
            raise ValueError(f"{cause}name a weighting with -w, or use Python") from error
    return Index.open(path, threads=threads, weighting=stand_in)


def open_index(
    path: str,
    reading: ReadOptions | None = None,
    analyzer: Analyzer | None = None,
    threads: int | None = None,
    *,
    store: bool = False,
    positions: bool = False,
    metadata: Sequence[str] = (),
    used: Iterable[str] = (),
    stand_in: Weighting | str | None = "bm25",
) -> Index:
    """INDEX_OR_SOURCE: a saved index, or else a source of documents, indexed in memory.

    `metadata` names more columns to take from a source, and `used` the reader options that the
    command applies to other files too.
    """
    reading = reading or ReadOptions()
    if is_index(path):
        # Ignored in silence, `--text title` would seem to search only titles.
        if reading.given.keys() - used:
            raise click.UsageError(
                f"{path} is an index, so options for reading a source do not apply."
            )
        index = open_saved(path, threads, stand_in)
        if analyzer not in (None, index.analyzer.upgraded()):
            raise ValueError(f"{path} was built with {index.analyzer!r}; index again to change it")
        return index
    if "location" in metadata and all(e.holds_pages for e in reading.documents(path).listings()):
        metadata = [name for name in metadata if name != "location"]  # a page's is worked out
    try:
        with reading_batches([path], reading.including(also_metadata=metadata)) as read:
            return Index(
                **side_by_side(with_progress(read.batches)),
                analyzer=analyzer,
                threads=threads,
                store=store,
                positions=positions,
            )
    except ReadError as error:
        if "metadata" in reading.given or " for --metadata;" not in str(error):
            raise
        raise ReadError(str(error).replace(" for --metadata;", ";")) from error  # it was not typed


def typed_ids(index: Index, texts: Iterable[str]) -> list[Id]:
    """Ids as they were typed, in the kind that the index has."""
    if index.searcher().id_type is not int:
        return list(texts)
    texts = list(texts)
    for text in texts:
        if not spells_integer(text):
            raise UnknownIdError(f"this index's ids are whole numbers, and {text!r} is not one")
    return list(map(int, texts))
