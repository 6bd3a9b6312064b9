"""Reading queries."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from termspace.readers.columns import Choice
from termspace.readers.documents import as_names
from termspace.readers.formats import READERS, delimited, format_of, json_lines, lines, trec
from termspace.readers.records import Batch, make_batches, refuse_repeats
from termspace.readers.source import Place, Reading, Source, find_member, open_text
from termspace.readers.table import Table, chunks, tables_of

_TABLES = ("jsonl", "json", "csv", "tsv", "xlsx", "parquet")
_FORMATS = (*_TABLES, "trec", "lines")
_IDS = ("qid", "queryid", "id", "topicid", "questionid", "num", "number")
_TEXTS = ("query", "querytext", "text", "question", "title")
_OPENINGS = {"trec": r"<(top|\?xml)", "jsonl": r'\{\s*"', "tsv": r"(\S*\d\S*|\S*id)\t+\S"}
_NUMBER_AND_TEXT = re.compile(r"([0-9]+)(?:\s*[:,;|]|[.)]?\s|[.)]?$)\s*(.*)")


def read_queries(
    source: Source,
    *,
    format: str | None = None,
    id: str | None = None,
    text: str | Iterable[str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    quoting: bool | None = None,
    leading_ids: bool = False,
) -> Iterator[tuple[str, str]]:
    """Each query's id and text, as it is read; `dict(read_queries(path))` keeps them all.

    A TREC topic gives its title, unless `text` names others of "title", "desc" and "narr".
    With `leading_ids`, plain lines that all start with a number, as `2 pear` or `2:pear`, have
    that number as their id, unless `format` is "lines".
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
    tables = _tables(path, format, reading, leading_ids)
    batches = refuse_repeats(make_batches((("", table) for table in tables), choice))
    return chain.from_iterable(
        zip(batch.ids, map(str.strip, _texts(batch, bool(text))), strict=True) for batch in batches
    )


def _texts(batch: Batch, named: bool) -> Sequence[str]:
    """Named columns are joined; of the usual ones only the likeliest is the query."""
    return batch.texts if named else next(iter(batch.columns.values()))


def _tables(path: str, format: str | None, reading: Reading, leading_ids: bool) -> Iterator[Table]:
    if format is None and format_of(path) in _TABLES:
        format = format_of(path)
    if format in _TABLES:
        yield from READERS[format](path, reading)
        return
    # Topics and query logs go by any name, so their first line decides.
    with open_text(path, reading.encoding) as stream:
        head = []
        for line in stream:
            head.append(line)
            if line.strip():
                break
        first = "".join(head).strip()
        format = format or next((f for f, p in _OPENINGS.items() if re.match(p, first, re.I)), None)
        rest = chain(head, stream)
        if format == "trec":
            topics = list(trec.parse_topics(path, "".join(rest)))
            if not topics:
                raise Place(path).error("holds no TREC topic, which opens with <top>")
            yield from topics
        elif format == "jsonl":
            yield from json_lines.parse(path, map("".join, chunks(rest)), reading)
        elif format == "tsv":
            yield from delimited.parse(path, rest, reading, "\t")
        elif leading_ids and format is None:
            yield from _numbered_lines(path, list(rest))
        else:
            yield from lines.parse(path, rest)


def _numbered_lines(path: str, content: list[str]) -> Iterator[Table]:
    rows = []
    for number, line in enumerate(map(str.strip, content), 1):
        if found := _NUMBER_AND_TEXT.fullmatch(line):
            rows.append((number, found[1], found[2]))
        elif line:
            return lines.parse(path, content)
    return tables_of(path, ["id", "text"], rows)
