"""One record to a line, with no header and no quoting."""

from collections.abc import Iterable, Iterator

from termspace.readers.source import Reading, open_text
from termspace.readers.table import Table, tables_of


def read(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding) as stream:
        yield from parse(path, stream)


def parse(path: str, lines: Iterable[str]) -> Iterator[Table]:
    rows = ((n, text) for n, line in enumerate(lines, 1) if (text := line.strip()))
    for table in tables_of(path, ["text"], rows):
        table.default_ids = table.numbers
        yield table
