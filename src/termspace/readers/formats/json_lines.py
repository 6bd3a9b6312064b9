"""JSON Lines: an object on each line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from termspace.readers.source import Place, Reading, open_text
from termspace.readers.table import Table

_CHUNK_CHARACTERS = 1 << 18
DECODER = json.JSONDecoder(strict=False)  # a raw tab inside a string is unambiguous


def read(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding) as stream:
        yield from parse(path, iter(lambda: stream.readlines(_CHUNK_CHARACTERS), []), reading)


def parse(path: str, chunks: Iterable[list[str]], reading: Reading) -> Iterator[Table]:
    start = 1
    for lines in chunks:
        numbers: Sequence[int] = range(start, start + len(lines))
        start += len(lines)
        values = _parse_together(lines)
        if values is None:
            filled = {n: line for n, line in zip(numbers, lines, strict=True) if line.strip()}
            numbers = list(filled)
            values = [_parse_line(line, Place(path, n)) for n, line in filled.items()]
        if values:
            yield object_table(Place(path), numbers, values, reading)


def _parse_together(lines: list[str]) -> list[Any] | None:
    """One call for all the lines, which shares the keys; None if they need a closer look."""
    try:
        values: list[Any] = DECODER.decode(f"[{','.join(lines)}]")
    except (ValueError, RecursionError):
        return None
    return values if len(values) == len(lines) else None


def _parse_line(line: str, place: Place) -> Any:
    try:
        return DECODER.decode(line.lstrip("\ufeff"))  # files joined end to end keep their marks
    except (ValueError, RecursionError) as error:
        hint = "; if the file is one JSON value, use --format json" if place.number == 1 else ""
        raise place.error(describe(error) + hint) from error


def describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"invalid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
    return "JSON that is nested too deeply or holds too long a number"


def object_table(
    where: Place, numbers: Sequence[int], values: list[Any], reading: Reading
) -> Table:
    """A table of JSON objects. A bare string stands for an object with only a text."""
    if set(map(type, values)) != {dict}:
        values = [{"text": value} if isinstance(value, str) else value for value in values]
        for number, value in zip(numbers, values, strict=True):
            if not isinstance(value, dict):
                hint = "; if it lists the records, use --format json" * (where.unit == "line")
                raise where._replace(number=number).error(f"not a JSON object{hint}")
    if reading.nested:
        values = [
            _flatten(value) if dict in map(type, value.values()) else value for value in values
        ]
    names = dict.fromkeys(chain.from_iterable(values))
    columns = {name: [value.get(name) for value in values] for name in names}
    return Table(where.file, numbers, columns, where.unit, typed=True, objects=values)


def _flatten(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat
