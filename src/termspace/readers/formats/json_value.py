"""One JSON value: a list of records, an object around such a list, or records keyed by id."""

import io
import json
from collections.abc import Iterator
from typing import Any

from termspace.readers.formats import json_lines
from termspace.readers.grid import count_headings
from termspace.readers.source import Place, Reading, open_text
from termspace.readers.table import Table, chunks

_WRAPPERS = {"data", "documents", "docs", "records", "items", "results", "rows", "queries"}


def read(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding) as stream:
        text = stream.read()
    if not text.strip():
        return
    try:
        value = json_lines.DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data":
            # Many tools give JSON Lines the suffix .json.
            yield from json_lines.parse(path, map("".join, chunks(io.StringIO(text))), reading)
            return
        place = Place(path, getattr(error, "lineno", None))
        raise place.error(json_lines.describe(error)) from error
    start = 1
    for records in chunks(_records(value, path, reading)):
        numbers = range(start, start + len(records))
        start += len(records)
        yield json_lines.object_table(Place(path, None, "record"), numbers, records, reading)


def _records(value: Any, path: str, reading: Reading) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    lists = [k for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    known = count_headings(list(value), reading.headings)
    if known > 1:  # this may be one record, and the list its authors
        lists = [key for key in lists if key.lower() in _WRAPPERS]
    if len(lists) > 1:
        raise Place(path).error(f"several lists of records, {lists[:5]}; keep one to a file")
    if lists:
        return list(value[lists[0]])
    if known:
        if any(isinstance(item, str) for item in value.values()):
            return [value]
        raise Place(path).error("the values are kept by column; save a list of records instead")
    if not all(isinstance(item, str | dict) for item in value.values()):
        raise Place(path).error("expected a list of records, or an object of records by id")
    return [
        {"id": key, **(item if isinstance(item, dict) else {"text": item})}
        for key, item in value.items()
    ]
