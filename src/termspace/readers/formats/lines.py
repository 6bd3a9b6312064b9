"""One record to a line, with no header and no quoting."""

from collections.abc import Iterable, Iterator

from termspace.readers.source import Place, Reading, open_text
from termspace.readers.table import Table, tables_of


def read(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding) as stream:
        yield from parse(path, stream)


def parse(path: str, lines: Iterable[str]) -> Iterator[Table]:
    rows = ((n, text) for n, line in enumerate(lines, 1) if (text := line.strip()))
    for table in tables_of(path, ["text"], rows):
        table.default_ids = table.numbers
        yield table


def parse_pairs(path: str, lines: Iterable[str]) -> Iterator[Table]:
    """An id, a tab and the text, as MS MARCO keeps its passages and queries."""
    rows = (_pair(path, n, line) for n, line in enumerate(lines, 1) if not line.isspace())
    return tables_of(path, ["id", "text"], rows)


def _pair(path: str, number: int, line: str) -> tuple[int, str, str]:
    id, tab, text = line.partition("\t")
    if not tab:
        raise Place(path, number).error("no tab between the id and the text")
    return number, id, text.strip()
