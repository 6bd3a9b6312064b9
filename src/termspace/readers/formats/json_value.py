"""One JSON value: a list of records, an object around such a list, or records keyed by id."""

import io
import json
from collections.abc import Iterator
from typing import Any

from termspace.readers.columns import BODY_TEXTS, column_key
from termspace.readers.formats import json_lines
from termspace.readers.grid import count_headings
from termspace.readers.json_text import decode_json, describe
from termspace.readers.source import Chosen, Place, Reading, open_text
from termspace.readers.table import Table, chunks

_WRAPPERS = {"data", "documents", "docs", "records", "items", "results", "rows", "queries"}


def read(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding, long_lines=True) as stream:
        text = stream.read()
        if text.strip():
            yield from _parse(path, text, reading)


def _parse(path: str, text: str, reading: Reading) -> Iterator[Table]:
    try:
        value = decode_json(text)
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data":
            # Many tools give JSON Lines the suffix .json.
            yield from json_lines.parse(path, map("".join, chunks(io.StringIO(text))), reading)
            return
        raise Place(path, getattr(error, "lineno", None)).error(describe(error)) from error
    start = 1
    for records in chunks(_records(value, path, reading)):
        numbers = range(start, start + len(records))
        start += len(records)
        yield json_lines.object_table(Place(path, None, "record"), numbers, records, reading)


def _records(value: Any, path: str, reading: Reading) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if (key := _key_of_records(value, path, reading)) is not None:
        others = [name for name in value if name != key]
        left_out = f"; left out: {', '.join(map(repr, others[:10]))}" * bool(others)
        reading.chosen.append(Chosen(path, "records", f"the list {key!r}{left_out}"))
        return list(value[key])
    are_records = all(
        isinstance(item, dict) and count_headings(list(item), reading.headings)
        for item in value.values()
    )
    if count_headings(list(value), reading.headings) and not are_records:
        if not any(isinstance(item, str) for item in value.values()):
            raise Place(path).error("the values are kept by column; save a list of records instead")
        reading.chosen.append(Chosen(path, "records", "the whole object, as one"))
        return [value]
    if not all(isinstance(item, str | dict) for item in value.values()):
        raise Place(path).error("expected a list of records, or an object of records by id")
    reading.chosen.append(Chosen(path, "records", "the object's values, with its keys as ids"))
    return [
        {"id": key, **(item if isinstance(item, dict) else {"text": item})}
        for key, item in value.items()
    ]


def _key_of_records(value: dict[str, Any], path: str, reading: Reading) -> str | None:
    """The list that holds the records, if the object only wraps them and is not one itself."""
    lists = [k for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if reading.sheet is not None:
        if not isinstance(value.get(reading.sheet), list):
            raise Place(path).error(f"no list {reading.sheet!r} for --sheet; there are {lists[:5]}")
        return reading.sheet
    single = (key for key, item in value.items() if isinstance(item, str | int))
    known = reading.headings & set(map(column_key, single))
    wrappers = [key for key in lists if key.lower() in _WRAPPERS]
    if known.intersection(BODY_TEXTS) or (len(known) > 1 and not wrappers):
        return None  # one record, whose lists may be its authors or comments
    if known and lists and not wrappers:
        raise Place(path).error(
            f"this may be one record, or the records in {lists[0]!r}; put [ and ] around it "
            f"for the first, or use --sheet {lists[0]} for the second"
        )
    if len(candidates := wrappers if known else lists) > 1:
        raise Place(path).error(f"several lists of records, {lists[:5]}; choose one with --sheet")
    return candidates[0] if candidates else None
