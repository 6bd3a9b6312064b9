"""One module for each format. A reader takes a path and a `Reading`, and yields tables."""

from collections.abc import Callable, Iterator

from termspace.readers.formats import (
    delimited,
    json_lines,
    json_value,
    lines,
    pages,
    parquet,
    trec,
    xlsx,
)
from termspace.readers.source import Reading, suffix
from termspace.readers.table import Table

READERS: dict[str, Callable[[str, Reading], Iterator[Table]]] = {
    "jsonl": json_lines.read,
    "json": json_value.read,
    "csv": delimited.read_csv,
    "tsv": delimited.read_tsv,
    "xlsx": xlsx.read,
    "parquet": parquet.read,
    "trec": trec.read,
    "lines": lines.read,
    "text": pages.read_text,
    "markdown": pages.read_markdown,
    "html": pages.read_html,
}
FORMATS = (*READERS, "beir")

_SUFFIXES = {
    "jsonl": ".jsonl .ndjson",
    "json": ".json",
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "xlsx": ".xlsx .xlsm .xlsb .xls .ods",
    "parquet": ".parquet .pq",
    "trec": ".trec .sgml .sgm",
    "text": ".txt .text .rst",
    "markdown": ".md .markdown",
    "html": ".html .htm .xhtml",
}
_BY_SUFFIX = {ending: name for name, endings in _SUFFIXES.items() for ending in endings.split()}


def format_of(path: str) -> str | None:
    return _BY_SUFFIX.get(suffix(path))
