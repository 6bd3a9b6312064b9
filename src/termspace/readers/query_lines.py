"""Queries one to a line, with no header: plain, after a number, or after an id and a tab.

The first lines settle which. The rest are streamed, and one that does not fit is an error.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from termspace.readers.formats import lines as plain_lines
from termspace.readers.source import Place
from termspace.readers.table import Table, tables_of

_ID = re.compile(r"(?=\D*\d)[!-~]+")  # visible ASCII, with a digit
_NUMBERED = re.compile(r"([0-9]{1,18})(\s*[:,;|]|[.)]?\s|[.)]?$)\s*(.*)")
_YEARS = range(1500, 2101)
_TOO_MANY_TO_ASCEND_BY_CHANCE = 10
_TOO_MANY_IN_ANY_ORDER = 100
_AS_LINES = "--input-format lines takes each whole line as a query"


def parse(
    path: str, head: Sequence[str], lines: Iterable[str], leading_ids: bool | None
) -> Iterator[Table]:
    """`head` is the first of `lines` that are filled."""
    if is_tabbed(head):
        _check_columns(path, head)
        return tables_of(path, ["id", "text"], _tabbed_rows(path, lines))
    if _is_numbered(path, head) if leading_ids is None else leading_ids and _all_numbered(head):
        return tables_of(path, ["id", "text"], _numbered_rows(path, lines))
    return plain_lines.parse(path, (line.replace("\t", " ") for line in lines))


def is_id(cell: str) -> bool:
    return _ID.fullmatch(cell.strip()) is not None


def is_tabbed(head: Sequence[str]) -> bool:
    """Whether tabs part columns. In a few lines only, they are spaces inside queries."""
    starts_with_id = "\t" in head[0].lstrip() and is_id(_cells(head[0])[0])
    return starts_with_id or _most(sum("\t" in line.strip() for line in head), head)


def _most(count: int, head: Sequence[str]) -> bool:
    return 2 * count > len(head)


def _cells(line: str) -> list[str]:
    return [cell for cell in map(str.strip, line.split("\t")) if cell]


def _check_columns(path: str, head: Sequence[str]) -> None:
    """A column of answers or labels must not become part of a query, nor a question its id."""
    rows = list(map(_cells, head))
    has_ids = _most(sum(is_id(row[0]) for row in rows), head) or (
        is_id(rows[0][0]) and not any(" " in row[0] for row in rows if len(row) > 1)
    )
    if not has_ids or _most(sum(len(row) > 2 for row in rows), head):
        raise Place(path).error(
            "has columns between tabs that are not just an id and a query; add a header row that "
            f"calls one 'query', or else {_AS_LINES}"
        )


def _tabbed_rows(path: str, lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(lines, 1):
        if cells := _cells(line):
            if len(cells) == 1 and not ("\t" in line.lstrip() and is_id(cells[0])):
                raise Place(path, number).error("expected an id, a tab and a query, as elsewhere")
            yield number, cells[0], " ".join(cells[1:])


def _all_numbered(head: Sequence[str]) -> bool:
    return all(_NUMBERED.fullmatch(line.strip()) for line in head)


def _is_numbered(path: str, head: Sequence[str]) -> bool:
    """Whether the numbers that start the lines are ids, and not the queries' first words."""
    found = [match for line in head if (match := _NUMBERED.fullmatch(line.strip()))]
    # A mark between digits may be part of a number, as in "10:30" or "1,000".
    marked = [m for m in found if m[2].strip() and not m.string[m.end(2) :][:1].isdigit()]
    if _most(len(marked), head) and (len(head) > 1 or int(marked[0][1]) not in _YEARS):
        return True
    numbers = list(dict.fromkeys(int(match[1]) for match in found if match[3]))
    if len(numbers) < max(2, 0.9 * len(head)) or all(number in _YEARS for number in numbers):
        return False
    counts_lines = min(numbers) <= 1 and max(numbers) - min(numbers) < len(numbers)
    enough = _TOO_MANY_TO_ASCEND_BY_CHANCE if numbers == sorted(numbers) else _TOO_MANY_IN_ANY_ORDER
    if counts_lines or len(numbers) >= enough:
        return True
    raise Place(path).error(
        "every line starts with a number, which may be its id or its first word; put a colon or "
        f"a tab after each id, or else {_AS_LINES}"
    )


def _numbered_rows(path: str, lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if found := _NUMBERED.fullmatch(line):
            yield number, found[1], found[3].replace("\t", " ")
        elif line:
            raise Place(path, number).error(
                f"no id starts this line, though one starts the others; add it, or else {_AS_LINES}"
            )
