"""Reading queries, and telling which layout a file of them has."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from termspace._base.lazy import LazyModule
from termspace.readers import query_lines
from termspace.readers.columns import Choice, as_names, column_key
from termspace.readers.formats import format_of, lines, read_records
from termspace.readers.records import Batch, make_batches, refuse_repeats
from termspace.readers.source import Place, Reading, Source, find_member, open_text
from termspace.readers.table import BATCH_ROWS, Table, chunks

if TYPE_CHECKING:
    from termspace.readers import topics
    from termspace.readers.formats import delimited, json_lines
else:
    topics = LazyModule("termspace.readers.topics")
    delimited = LazyModule("termspace.readers.formats.delimited")
    json_lines = LazyModule("termspace.readers.formats.json_lines")

_TABLES = ("jsonl", "json", "csv", "xlsx", "parquet")
_FORMATS = (*_TABLES, "tsv", "trec", "lines")
_IDS = ("qid", "queryid", "id", "topicid", "questionid", "num", "number")
_TEXTS = ("query", "querytext", "text", "question", "title")
_TITLE_LINES = 10  # that may stand above a header
# Their syntax must not be searched for as if it were queries.
_UNREAD = {
    "markup with no <top>, <topic> or <DOC>": r"<[!?]|<[^<>]+>$|<(\w++)[^<>]*+>.*</\1>",
    "SMART's .I and .W records": r"\.I\s+\d+$",
    "JSON, which is read with --input-format json": r"""[\[{]$|\[\s*[{"]""",
}


def read_queries(
    source: Source,
    *,
    format: str | None = None,
    id: str | None = None,
    text: str | Iterable[str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    quoting: bool | None = None,
    leading_ids: bool | None = None,
) -> Iterator[tuple[str, str]]:
    """Each query's id and text, as it is read; `dict(read_queries(path))` keeps them all.

    A TREC topic gives its title or query, unless `text` names other fields, such as "desc".
    Numbered lines, as `2:pear`, have that number as their id. Where it could as well be a first
    word, `leading_ids` says which it is.
    """
    if format is not None and format not in _FORMATS:
        raise ValueError(f"format must be one of {', '.join(_FORMATS)}, not {format!r}")
    path = os.fspath(source)
    if os.path.isdir(path):
        member = find_member(path, "queries.jsonl", "queries.tsv", "query-text.trec", "topics")
        if member is None:
            raise Place(path).error("holds no queries.jsonl; name the file of queries")
        path = member
    choice = Choice(id, as_names(text), False, _IDS, _TEXTS)
    reading = Reading(encoding, choice.headings(), sheet=sheet, quoting=quoting)
    return _pairs(refuse_repeats(_read(path, format, choice, reading, leading_ids)), bool(text))


def _pairs(batches: Iterable[Batch], named: bool) -> Iterator[tuple[str, str]]:
    for number, batch in enumerate(batches):
        texts = list(map(str.strip, _texts(batch, named)))
        if not (number or any(texts)):
            raise Place(batch.table.file).error("the queries are empty; --text names their column")
        yield from zip(batch.ids, texts, strict=True)


def _texts(batch: Batch, named: bool) -> Sequence[str]:
    """Named columns are joined; of the usual ones only the likeliest is the query."""
    if named:
        return batch.texts
    (name, texts), *others = batch.columns.items()
    for other, values in others:
        for row, (text, value) in enumerate(zip(texts, values, strict=True)):
            if value and not text:
                raise batch.table.place(row).error(
                    f"no query in {name!r}, though {other!r} is filled; --text names the columns"
                )
    return texts


def _batches(tables: Iterable[Table], choice: Choice) -> Iterator[Batch]:
    return make_batches((("", table) for table in tables), choice)


def _read(
    path: str, format: str | None, choice: Choice, reading: Reading, leading_ids: bool | None
) -> Iterator[Batch]:
    by_suffix = format_of(path)
    if (table_format := format or by_suffix) in _TABLES:
        yield from _batches(read_records(path, table_format, reading), choice)
        return
    # Topics and query logs go by any name, so their first lines decide.
    with open_text(path, reading.encoding) as stream:
        start = _start(stream)
        head, rest = [line for line in start if line.strip()], chain(start, stream)
        if not head:
            return
        if format == "trec" or (
            format is None and "<" in "".join(head) and topics.has_topics(head)
        ):
            tables = topics.parse(path, rest, choice.id, choice.text)
            choice = Choice()  # the fields are chosen already
        elif format == "lines":
            tables = lines.parse(path, rest)
        elif format is None and re.match(r'\s*\{\s*"', head[0]):
            tables = json_lines.parse(path, map("".join, chunks(rest)), reading)
        elif separator := _separator(head, reading, "tsv" in (format, by_suffix)):
            tables = delimited.parse(path, _without_stray_tabs(head, rest), reading, separator)
        else:
            _refuse_syntax(path, head[0].strip())
            tables = query_lines.parse(path, head, rest, leading_ids)
        yield from _batches(tables, choice)


def _start(stream: Iterable[str]) -> list[str]:
    """The lines up to a batch's worth after the first filled one."""
    start = []
    for line in stream:
        start.append(line)
        if line.strip():
            break
    return [*start, *islice(stream, BATCH_ROWS - 1)]


def _separator(head: Sequence[str], reading: Reading, is_tsv: bool) -> str | None:
    """What parts the cells, if this is a table with a header or with quoted cells."""
    is_tabbed = query_lines.is_tabbed(head)
    for line in head[:_TITLE_LINES]:
        if "\t" in line and query_lines.is_id(line.partition("\t")[0].strip('"')):
            # Records have begun, so a query such as "title" is not a header.
            return "\t" if line.startswith('"') or reading.quoting else None
        for separator in "\t,;|":
            keys = {column_key(cell.strip().strip('"')) for cell in line.split(separator)}
            is_table = is_tsv or (separator == "\t" and is_tabbed)
            if len(keys & reading.headings) >= (1 if is_table else 2):
                return separator
    return None


def _without_stray_tabs(head: Sequence[str], rest: Iterator[str]) -> Iterator[str]:
    """Where the last column is the query, a few rows with more cells have a tab inside it."""
    *before, last = head[0].split("\t")
    wider = sum(line.count("\t") > len(before) for line in head)
    if not before or column_key(last) not in _TEXTS or 2 * wider >= len(head):
        return rest
    rows = (line.split("\t", len(before)) for line in rest)
    return ("\t".join([*cells[:-1], cells[-1].replace("\t", " ")]) for cells in rows)


def _refuse_syntax(path: str, first_line: str) -> None:
    for name, pattern in _UNREAD.items():
        if re.match(pattern, first_line):
            raise Place(path).error(
                f"seems to hold {name}; give lines of id, tab and query, "
                "or use --input-format lines if each line is a query"
            )
