"""Reading relevance judgments."""

import csv
import os
import re
from collections.abc import Iterable, Iterator

from termspace.readers.columns import DOCUMENT_IDS, column_key
from termspace.readers.source import Place, Source, find_member, open_text

_HEADINGS = (
    {"queryid", "qid", "query", "topic", "topicid"},
    {*DOCUMENT_IDS, "doc", "document"},
    {"score", "relevance", "rel", "grade", "label", "judgment", "judgement"},
)
_LAYOUTS = {3: (0, 1, 2), 4: (0, 2, 3)}  # BEIR; TREC, whose second column is unused
_GRADE = re.compile(r"([-+]?[0-9]{1,9})(?:[.,]0*)?(?:[eE][-+]?0+)?")
_EXPECTED = "expected a query id, a document id and a grade, or TREC's four columns"
_TITLE_LINES = 10


def read_judgments(
    source: Source, *, split: str = "test", encoding: str = "utf-8"
) -> dict[str, dict[str, int]]:
    """Query id to document id to grade, from BEIR's or TREC's qrels, or a folder with them."""
    path = os.fspath(source)
    if os.path.isdir(path):
        names = [f"qrels/{split}.tsv", f"{split}.tsv"]
        names += ["qrels.tsv", "qrels", "qrels.txt"] if split == "test" else []
        member = find_member(path, *names)
        if member is None:
            raise Place(path).error(f"holds none of {', '.join(names)}; name the file of judgments")
        path = member
    judgments: dict[str, dict[str, int]] = {}
    with open_text(path, encoding) as stream:
        for number, query, document, grade in _parse(path, stream):
            earlier = judgments.setdefault(query, {}).setdefault(document, grade)
            if earlier != grade:
                raise Place(path, number).error(
                    f"document {document!r} already has grade {earlier} for query {query!r}"
                )
    if not judgments:
        raise Place(path).error("holds no judgments")
    return judgments


def _parse(path: str, stream: Iterable[str]) -> Iterator[tuple[int, str, str, int]]:
    lines = [(n, line) for n, line in enumerate(stream, 1) if line.strip(' \t\n,;|"')]
    lines = [(n, line) for n, line in lines if not line.startswith("# ")]
    if not lines:
        return
    start, separator, width, layout = _find_layout(path, lines)
    header = lines[start - 1][1] if start else None
    for number, line in lines[start:]:
        if line == header:
            continue
        cells = _split(line, separator)
        query, document, text = (cells[i] for i in layout) if len(cells) == width else ("",) * 3
        if not (query and document):
            raise Place(path, number).error(f"expected {width} filled columns, as the file begins")
        grade = _GRADE.fullmatch(text)
        if grade is None:
            raise Place(path, number).error(f"the grade {text[:40]!r} is not a whole number")
        yield number, query, document, int(grade[1])


def _find_layout(
    path: str, lines: list[tuple[int, str]]
) -> tuple[int, str | None, int, tuple[int, ...]]:
    """Where the data starts, its separator and width, and the columns of query, document, grade."""
    separators = ("\t", None, ",", ";", "|")
    for start, (_, line) in enumerate(lines[:_TITLE_LINES], 1):
        for separator in separators:
            keys = [column_key(cell) for cell in _split(line, separator)]
            found = [[i for i, key in enumerate(keys) if key in names] for names in _HEADINGS]
            if all(found):
                return start, separator, len(keys), tuple(columns[0] for columns in found)
    number, line = lines[0]
    for separator in separators:
        cells = _split(line, separator)
        if separator == "\t" and len(cells) == 3 and len(line.split()) == 4 and " 0" in line:
            continue  # TREC's columns, with tabs and spaces mixed
        if len(cells) in _LAYOUTS and _GRADE.fullmatch(cells[-1]):
            return 0, separator, len(cells), _LAYOUTS[len(cells)]
    raise Place(path, number).error(_EXPECTED)


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return line.split()
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
