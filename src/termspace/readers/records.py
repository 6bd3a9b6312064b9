"""From tables to checked ids and texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, NamedTuple

from termspace.readers.columns import Choice
from termspace.readers.source import Place
from termspace.readers.table import Table, as_texts


class Record(NamedTuple):
    id: str
    text: str
    fields: dict[str, str]
    metadata: dict[str, Any]
    place: Place


@dataclass
class Batch:
    """Consecutive records, by column. Iterating gives each as a `Record`."""

    ids: Sequence[str]
    columns: dict[str, Sequence[str]]  # the text columns
    table: Table = field(repr=False)  # the places, and the metadata as it was written
    metadata: list[dict[str, Any]] | None = None
    numbered: bool = False  # the source has no ids, so these end in the records' numbers

    @property
    def texts(self) -> Sequence[str]:
        """Each record's text columns, joined by line feeds."""
        return _join(list(self.columns.values()))

    @property
    def fields(self) -> list[dict[str, str]]:
        """Each record's text columns by name, as an index with fields takes them."""
        rows = zip(*self.columns.values(), strict=True)
        return list(map(dict, map(zip, repeat(self.columns), rows)))

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Record]:
        metadata = self.metadata or [{} for _ in self.ids]
        places = map(self.table.place, range(len(self)))
        return map(Record, self.ids, self.texts, self.fields, metadata, places)


def make_batches(tables: Iterable[tuple[str, Table]], choice: Choice) -> Iterator[Batch]:
    file, count = None, 0
    numbered: Place | None = None  # the file's first record, if it was given a default id
    for prefix, table in tables:
        if table.file != file:
            file, count, numbered = table.file, 0, None
        id_column, text_columns, metadata_columns = choice.pick(table)
        size = len(table.numbers)
        if id_column is None:
            numbered = numbered or table.place(0)
            numbers = table.default_ids or range(count + 1, count + size + 1)
            ids = [f"{prefix}{number}" for number in numbers]
        elif numbered:
            raise numbered.error(f"no id in {id_column!r}, though later records have one")
        else:
            ids = _ids(table, id_column)
        count += size
        columns = {
            name: _join([as_texts(_column(table, column)) for column in group] or [[""] * size])
            for name, group in text_columns.items()
        }
        if not any(map(all, columns.values())):
            _check_keys(table, [column for group in text_columns.values() for column in group])
        rest = {name: _column(table, column) for name, column in metadata_columns.items()}
        places = replace(table, columns=rest, objects=None)
        yield Batch(ids, columns, places, list(table.facts) or None, numbered=id_column is None)
    if file is not None:
        choice.check_names(file)


def refuse_repeats(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Pass the batches on, stopping before one that repeats an id."""
    seen: set[str] = set()
    history: list[tuple[Sequence[str], Table]] = []
    for batch in batches:
        expected = len(seen) + len(batch)
        seen.update(batch.ids)
        history.append((tuple(batch.ids), replace(batch.table, columns={})))
        if len(seen) != expected:
            _report_repeat(history)
        yield batch


def _report_repeat(history: list[tuple[Sequence[str], Table]]) -> None:
    suspects = set(history[-1][0])
    first: dict[str, Place] = {}
    for ids, table in history:
        for row, id in enumerate(ids):
            if id in first:
                raise table.place(row).error(
                    f"the id {id!r} was already used at {first[id]}; --id names another column"
                )
            if id in suspects:
                first[id] = table.place(row)


def _column(table: Table, name: str) -> Sequence[Any]:
    return table.columns.get(name) or [None] * len(table.numbers)


def _ids(table: Table, name: str) -> list[str]:
    values = _column(table, name)
    kinds = set(map(type, values))
    if kinds == {int}:
        return list(map(repr, values))
    if not kinds <= {str, int}:
        for row, value in enumerate(values):
            if isinstance(value, list) or (isinstance(value, dict) and len(value) != 1):
                raise table.place(row).error(f"the id in {name!r} is not a single value")
    texts = as_texts(values)
    ids = list(texts if table.files else map(str.strip, texts))
    if not all(ids):
        raise table.place(ids.index("")).error(
            f"no id in {name!r}; remove the row if it is a remark, or name another column with --id"
        )
    return ids


def _check_keys(table: Table, names: list[str]) -> None:
    """An empty text is a document; an object without any of the text keys is a mistake."""
    for row, record in enumerate(table.objects or ()):
        if record.keys().isdisjoint(names):
            listing = " or ".join(map(repr, names))
            raise table.place(row).error(f"no {listing} in this record; --text names other keys")


def _join(columns: list[Sequence[str]]) -> Sequence[str]:
    joined, *others = [column for column in columns if any(column)] or columns[:1]
    for other in others:
        joined = [f"{a}\n{b}" if a and b else a or b for a, b in zip(joined, other, strict=True)]
    return joined
