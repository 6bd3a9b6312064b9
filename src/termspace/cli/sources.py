"""From a command's arguments to documents, an index and ids."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, tee
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termspace._base.progress import progress_bar
from termspace.analysis import Analyzer
from termspace.cli.output import counted, say
from termspace.errors import UnknownIdError
from termspace.index import Index
from termspace.segments.ids import Id, spells_integer
from termspace.storage.layout import MANIFEST, STAGING
from termspace.storage.layout import is_index as is_index
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from termspace.readers import Batch, Columns, Documents

_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Reading:
    """The reader options that were given, as `read_documents` names them."""

    given: Mapping[str, Any] = field(default_factory=dict)

    def documents(self, source: str, **overrides: Any) -> "Documents":
        from termspace.readers import read_documents  # searching a saved index needs no reader

        return read_documents(source, **{**self.given, **overrides})

    def including(self, **more: Any) -> "Reading":
        return Reading({**self.given, **more})

    def with_fields(self, fields: Mapping[str, int] | None) -> "Reading":
        return self.including(text=tuple(fields)) if fields else self


@contextmanager
def reading_batches(
    source: str, reading: Reading
) -> Iterator[tuple["Documents", Iterator["Batch"]]]:
    """A source and its batches, to be indexed inside the block; then a report on them.

    An empty source is an error, or a failed export would replace a good index with nothing.
    """
    if is_index(source):
        raise ValueError(f"{source} is an index, not a source of documents")
    # The engine finds a repeated id at no cost. Only naming its line needs the reader's check.
    can_reread = source != "-" and (os.path.isfile(source) or os.path.isdir(source))
    documents = reading.documents(source, check_ids=not can_reread)
    batches = documents.batches()
    first = next(batches, None)
    if first is None:
        report(documents)
        raise ValueError(f"{source}: no documents")
    if first.metadata:  # the index must hear of a field that is never filled, too
        first.metadata[0] = dict.fromkeys(documents.kinds) | first.metadata[0]
    try:
        yield documents, chain([first], batches)
    except ValueError as error:
        if can_reread and "is repeated" in str(error):
            deque(reading.documents(source).batches(), maxlen=0)
        raise
    report(documents)
    if not reading.given.get("text"):
        _report_columns(source, documents.columns)


def with_progress(batches: Iterable["Batch"]) -> Iterator["Batch"]:
    with progress_bar(None, "Indexing", "documents") as advance:
        for batch in batches:
            yield batch
            advance(len(batch))


def report(documents: "Documents") -> None:
    """Say what reading chose, left out or doubted."""
    choices = ((path, f"{subject}: {choice}") for path, subject, choice in documents.chosen)
    for choice, paths in _grouped(choices).items():
        say(f"{_some(paths)}: {choice}")
    for reason, paths in _grouped(documents.skipped).items():
        # A file that could not be decoded was meant to be read, so each one is named.
        for which in paths if "--encoding" in reason else [_some(paths)]:
            say(f"skipped {which}: {reason}")
    for note in documents.notes:
        say(f"note: {note}")


def _grouped(remarks: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path, remark in remarks:
        paths.setdefault(remark, []).append("standard input" if path == "-" else path)
    return paths


def _some(paths: list[str]) -> str:
    return paths[0] + (f" and {counted(len(paths) - 1, 'other')}" if paths[1:] else "")


def _report_columns(source: str, columns: "Columns") -> None:
    """Silent if there was only one column to take as text."""
    if len({*columns.text, *columns.metadata, *columns.left_out}) > 1:
        uses = (
            f"{use.replace('_', ' ')}: {_listed(names)}"
            for use, names in columns._asdict().items()
            if names
        )
        name = "standard input" if source == "-" else source
        say(f"{name}: {'; '.join(uses)} (--text and --metadata choose otherwise)")


def _listed(names: tuple[str, ...]) -> str:
    more = len(names) - _NAMES_SHOWN
    shown = ", ".join(repr(name[:40]) for name in names[:_NAMES_SHOWN])
    return shown + (f" and {more:,} more" if more > 0 else "")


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


def open_saved(
    path: str, threads: int | None = None, stand_in: Weighting | str | None = "bm25"
) -> Index:
    """An index holds no code, so `stand_in` serves where its default is a model of one's own."""
    if not is_index(path):
        cause = "not an index; `termspace index` makes one" if os.path.exists(path) else None
        raise ValueError(f"{path}: {cause or 'No such file or directory'}")
    if not Path(path, MANIFEST).exists() and Path(path, STAGING).exists():
        raise ValueError(f"{path}: its build has not finished, or it has lost {MANIFEST}")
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
    reading: Reading | None = None,
    analyzer: Analyzer | None = None,
    threads: int | None = None,
    *,
    store: bool = False,
    metadata: Iterable[str] = (),
    used: Iterable[str] = (),
    stand_in: Weighting | str | None = "bm25",
) -> Index:
    """INDEX_OR_SOURCE: a saved index, or else a source of documents, indexed in memory.

    `metadata` names more columns to take from a source, and `used` the reader options that the
    command applies to other files too.
    """
    reading = reading or Reading()
    if is_index(path):
        # Ignored in silence, `--text title` would seem to search only titles.
        if reading.given.keys() - used:
            raise click.UsageError(
                f"{path} is an index, so options for reading a source do not apply."
            )
        index = open_saved(path, threads, stand_in)
        if analyzer not in (None, index.analyzer):
            raise ValueError(f"{path} was built with {index.analyzer!r}; index again to change it")
        return index
    with reading_batches(path, reading.including(also_metadata=metadata)) as (_, batches):
        return Index(
            **side_by_side(with_progress(batches)), analyzer=analyzer, threads=threads, store=store
        )


def typed_ids(index: Index, texts: Iterable[str]) -> list[Id]:
    """Ids as they were typed, in the kind that the index has."""
    if index.searcher().snapshot.id_kind is not int:
        return list(texts)
    texts = list(texts)
    for text in texts:
        if not spells_integer(text):
            raise UnknownIdError(f"this index's ids are whole numbers, and {text!r} is not one")
    return list(map(int, texts))
