"""JSON Lines: an object on each line."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from json import JSONDecodeError
from operator import itemgetter
from typing import Any

from termspace.readers import limits
from termspace.readers.columns import column_key
from termspace.readers.json_text import decode_json, describe
from termspace.readers.source import Place, Reading, open_text
from termspace.readers.table import Table

_CHUNK_CHARACTERS = 1 << 16


def read(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding) as stream:
        pieces = iter(lambda: stream.read(_CHUNK_CHARACTERS) + stream.readline(), "")
        yield from parse(path, pieces, reading)


def parse(path: str, pieces: Iterable[str], reading: Reading) -> Iterator[Table]:
    """Each piece is one or more whole lines."""
    start = 1
    for piece in pieces:
        piece = piece.removesuffix("\n")
        joined = piece.replace("\n", ",\n")
        count = len(joined) - len(piece) + 1
        numbers: Sequence[int] = range(start, start + count)
        start += count
        values = _parse_together(joined)
        if len(values) != count:
            lines = zip(numbers, piece.split("\n"), strict=True)
            filled = {n: line for n, line in lines if line.strip()}
            numbers = list(filled)
            values = [_parse_line(line, Place(path, n)) for n, line in filled.items()]
        if values:
            yield object_table(Place(path), numbers, values, reading)


def _parse_together(joined: str) -> list[Any]:
    """One call for all the lines, which shares the keys; nothing if they need a closer look."""
    try:
        values: list[Any] = decode_json(f"[{joined}]")
    except ValueError:
        return []
    return values


def _parse_line(line: str, place: Place) -> Any:
    try:
        return decode_json(line.lstrip("\ufeff"))  # files joined end to end keep their marks
    except ValueError as error:
        cut_short = place.number == 1 and isinstance(error, JSONDecodeError)
        hint = "; if the file is one JSON value, use --input-format json" * cut_short
        raise place.error(describe(error) + hint) from error


def object_table(
    where: Place, numbers: Sequence[int], values: list[Any], reading: Reading
) -> Table:
    """A table of JSON objects. A bare string stands for an object with only a text."""
    if set(map(type, values)) != {dict}:
        values = [{"text": value} if isinstance(value, str) else value for value in values]
        for number, value in zip(numbers, values, strict=True):
            if not isinstance(value, dict):
                hint = "; if it lists the records, use --input-format json" * (where.unit == "line")
                raise where._replace(number=number).error(f"not a JSON object{hint}")
    if reading.nested:
        values = [
            _flatten(value, reading.headings) if dict in map(type, value.values()) else value
            for value in values
        ]
    return Table(where.file, numbers, _columns(values), where.unit, typed=True, objects=values)


def _columns(records: list[dict[str, Any]]) -> dict[str, list[Any]]:
    if len(set(map(len, records))) == 1:
        with suppress(KeyError):  # nearly always, every record has the keys of the first
            return {name: list(map(itemgetter(name), records)) for name in records[0]}
    names = dict.fromkeys(chain.from_iterable(records))
    limits.check_columns(len(names))
    return {name: [record.get(name) for record in records] for name in names}


def _flatten(record: dict[str, Any], headings: frozenset[str], prefix: str = "") -> dict[str, Any]:
    """Nested keys as `outer.inner`. An id or text that is an object also stays whole."""
    if len(prefix) > limits.NESTED_NAME:
        raise limits.PastLimit(
            f"a nested key is longer than the limit of {limits.NESTED_NAME:,} characters"
        )
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, headings, f"{prefix}{key}."))
        if not isinstance(value, dict) or column_key(prefix + key) in headings:
            flat[prefix + key] = value
    return flat
