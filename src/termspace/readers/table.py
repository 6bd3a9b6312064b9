"""What every format yields: a run of records, reached a column at a time.

Whole columns are checked and converted by built-ins, so a record costs almost no Python.
"""

import datetime
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from termspace.readers.source import Place

T = TypeVar("T")
BATCH_ROWS = 512


@dataclass
class Table:
    file: str
    numbers: Sequence[int]  # where each record starts
    columns: Mapping[str, Sequence[Any]]
    unit: str = "line"
    typed: bool = False  # the format tells the number 7 from the string "7"
    semicolons: bool = False  # as saved where 1.234 means over a thousand
    objects: Sequence[Mapping[str, Any]] | None = None  # the records, if each has its own keys
    files: Sequence[str] | None = None  # set if each record is a whole file
    facts: Sequence[dict[str, Any]] = ()  # the metadata of those files
    default_ids: Sequence[int] | None = None  # if not the count of records
    wordless: Container[str] = ()  # columns whose type rules words out, so need no look

    def place(self, row: int) -> Place:
        if self.files:
            return Place(self.files[row])
        return Place(self.file, self.numbers[row], self.unit)


def chunks(items: Iterable[T], size: int = BATCH_ROWS) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def tables_of(file: str, names: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> Iterator[Table]:
    """Tables from rows that each hold a line number and then a value for every name."""
    for chunk in chunks(rows):
        numbers, *columns = zip(*chunk, strict=True)
        yield Table(file, numbers, dict(zip(names, columns, strict=True)))


def as_text(value: Any) -> str:
    """A value as a person would have typed it: a spreadsheet's 7.0 is "7"."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if value != value:
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime.date():
            return value.isoformat()
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() | tuple():
            return "\n".join(map(as_text, value))
        case dict():
            return as_text(list(value.values()))
    return str(value)


def as_texts(values: Sequence[Any]) -> Sequence[str]:
    types = set(map(type, values))
    if types == {str}:
        return values
    return list(map(str if types == {int} else as_text, values))
