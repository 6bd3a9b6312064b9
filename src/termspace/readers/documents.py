"""Reading documents."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from pathlib import Path

from termspace.columns.values import UNSET
from termspace.readers.columns import Choice, Columns, as_names
from termspace.readers.folder import tables_in
from termspace.readers.formats import FORMATS
from termspace.readers.listing import Listing, listings, root_of
from termspace.readers.metadata import KINDS, Metadata
from termspace.readers.records import Batch, Record, make_batches, refuse_repeats
from termspace.readers.source import Chosen, Place, Reading, Skipped, Source, codec_named
from termspace.readers.table import Table
from termspace.storage.durable import naming

__all__ = ["Batch", "Documents", "Record", "read_documents"]


@dataclass
class Documents:
    """A source's records. Each iteration reads it afresh and renews the reports."""

    _paths: tuple[str, ...]
    _format: str | None
    _choice: Choice
    _reading: Reading
    _declared: Mapping[str, str]
    _decimal: str | None
    _date_format: str | None
    _check_ids: bool
    _expected: Mapping[str, str]
    skipped: list[Skipped] = field(default_factory=list)
    chosen: list[Chosen] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)
    kinds: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self.batches())

    @property
    def has_ids(self) -> bool:
        """Whether the source has ids of its own. It reads the first records to find out."""
        reading = replace(self._reading, skipped=[], chosen=[])
        for listing in listings(self._paths, self._format, reading):
            for _, table in tables_in(listing, "", reading):
                return replace(self._choice, seen={}).pick(table)[0] is not None
        return False

    def listings(self) -> list[Listing]:
        """Each source's files, none of them opened yet. This begins a pass."""
        self.skipped, self.chosen, self.notes, self.columns = [], [], [], Columns()
        return listings(self._paths, self._format, replace(self._reading, skipped=self.skipped))

    def batches(self, listed: Iterable[Listing] | None = None) -> Iterator[Batch]:
        """The records by column, some hundreds at a time: the fast way to read them.

        `listed` goes on with the pass that `listings` began, and may have fewer files.
        """
        batches = self._chosen_batches(listed)
        if self._check_ids:
            batches = refuse_repeats(batches)
        batches = self._noting_empty(batches)
        return self._with_metadata(batches) if self._choice.metadata or self._expected else batches

    def _chosen_batches(self, listed: Iterable[Listing] | None) -> Iterator[Batch]:
        listed = self.listings() if listed is None else listed
        reading = replace(self._reading, skipped=self.skipped, chosen=self.chosen)
        root, of_records = (
            str(root_of(self._paths)),
            replace(self._choice, seen={}, notes=self.notes),
        )
        codec_named(self._paths[0], reading.encoding)  # or each page would be skipped for it
        for holds_pages, group in groupby(listed, lambda listing: listing.holds_pages):
            choice = replace(self._choice, seen={}) if holds_pages else of_records
            tables = chain.from_iterable(self._tables(each, root, reading) for each in group)
            for batch in make_batches(tables, choice):
                if not holds_pages:  # pages have no columns to choose among
                    self.columns = choice.columns()
                yield batch

    def _tables(self, listing: Listing, root: str, reading: Reading) -> Iterator[tuple[str, Table]]:
        """Among several sources, a failed export would go unnoticed."""
        is_empty = True
        for table in tables_in(listing, root, reading):
            is_empty = False
            yield table
        if is_empty and self._paths[1:] and not listing.holds_pages:
            raise Place(listing.source).error("no documents")

    def _noting_empty(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """A record with no text is kept, but may be a row of totals or a wrong --text."""
        count, first = 0, None
        for batch in batches:
            if not any(map(all, batch.columns.values())) and "" in (texts := batch.texts):
                count += texts.count("")
                first = first or batch.table.place(texts.index(""))
            yield batch
        if count:
            self.notes.append(f"{first}: no text" + f" (and {count - 1} more)" * (count > 1))

    def _with_metadata(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The last record can change a field's kind, so all wait in a private temporary file."""
        kinds = {**_settled(self._expected), **self._declared}
        metadata = Metadata(kinds, self._decimal, self._date_format)
        with naming(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as spool:
            count = 0
            for batch in batches:
                metadata.observe(batch.table)
                pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
                count += 1
            self.kinds = metadata.kinds()
            self.notes += metadata.notes()
            if count and (unused := metadata.absent(self._declared)):
                raise Place(self._paths[0]).error(
                    f"no metadata field {unused[0]!r} for --kind; there are {list(self.kinds)}"
                )
            spool.seek(0)
            for _ in range(count):
                batch = pickle.load(spool)
                batch.metadata = metadata.convert(batch.table)
                for record, facts in zip(batch.metadata, batch.table.facts, strict=False):
                    record |= facts
                yield batch


def read_documents(
    source: Source | Iterable[Source],
    *,
    format: str | None = None,
    id: str | None = None,
    text: str | Iterable[str] | None = None,
    metadata: bool | str | Iterable[str] = False,
    encoding: str = "utf-8",
    kinds: Mapping[str, str] | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
    quoting: bool | None = None,
    check_ids: bool = True,
    expected: Mapping[str, str] | None = None,
    expected_text: Iterable[str] | None = None,
    also_metadata: Iterable[str] = (),
    include: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    gitignore: bool = True,
    keep_lines: bool = False,
) -> Documents:
    """The documents of a file, a folder or standard input ("-"), read as they are iterated.

    Several files and folders may be given in a list. `include` and `exclude` are globs for a
    folder's files, and `gitignore=False` reads those that Git ignores. With `keep_lines`, each
    word of a page is on the same line of its text as of its file.

    `id` and `text` name columns in place of the usual ones. `metadata` is True for all the other
    columns, or their names; `kinds`, `decimal` and `date_format` settle how they are typed.
    `sheet` names a workbook's sheet, or the list of records in a JSON object.
    `quoting=False` makes quotes ordinary text in CSV and TSV, and `quoting=True` lets a quoted
    cell of a TSV hold both tabs and line feeds. `check_ids=False` lets repeated
    ids through, and so keeps no id in memory. `expected` gives the names and kinds of metadata
    to take if the source has it, such as an index's, and `expected_text` the columns to take as
    text beside the usual ones. `also_metadata` names more metadata without a change to the text.
    A fault in the source raises `ReadError`.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    kinds, expected = dict(kinds or {}), dict(expected or {})
    if unknown := [kind for kind in (_settled(expected) | kinds).values() if kind not in KINDS]:
        raise ValueError(f"a kind must be one of {', '.join(KINDS)}, not {unknown[0]!r}")
    wanted = metadata if isinstance(metadata, bool) else as_names(metadata)
    labels = () if wanted is True else wanted or tuple(kinds)
    choice = Choice(
        id,
        as_names(text),
        wanted is True or (*labels, *as_names(also_metadata)),
        expected=tuple(expected),
        finds_words=True,
        expected_text=None if expected_text is None else as_names(expected_text),
        labels=labels,
    )
    dotted = any("." in name for names in (*choice.named().values(), expected) for name in names)
    reading = Reading(encoding, choice.headings(), dotted or wanted is True, sheet, quoting)
    reading.include, reading.exclude = as_names(include), as_names(exclude)
    reading.gitignore, reading.keep_lines = gitignore, keep_lines
    sources = [source] if isinstance(source, str | os.PathLike) else source
    paths = tuple(os.fspath(each) for each in sources)
    if not paths:
        raise ValueError("no source was given")
    return Documents(
        paths, format, choice, reading, kinds, decimal, date_format, check_ids, expected
    )


def _settled(kinds: Mapping[str, str]) -> dict[str, str]:
    return {name: kind for name, kind in kinds.items() if kind != UNSET}
