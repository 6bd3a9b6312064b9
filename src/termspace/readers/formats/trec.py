"""TREC's SGML. It has no root, bare ampersands and unclosed tags, so XML parsers refuse it."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import partial

from termspace.readers import limits
from termspace.readers.source import Place, Reading, Skipped, open_text
from termspace.readers.table import Table, tables_of

_CHUNK_CHARACTERS = 1 << 20
_OPENING = re.compile(r"<DOC(?:\s[^<>]*)?>", re.I)
_CLOSING = re.compile(r"</DOC(?:\s[^<>]*)?>", re.I)
_DOCNO = re.compile(r"<DOCNO>([^<]*)</DOCNO>", re.I)
_NOT_TEXT = re.compile(r"<(DOCNO|DOCID|DOCOLDNO|DOCHDR)>[^<]*</\1>|<(?:/?[a-z]|!)[^<>]*>", re.I)
_ENTITY = re.compile(r"&#?\w{1,8};")


def read(path: str, reading: Reading) -> Iterator[Table]:
    with open_text(path, reading.encoding, long_lines=True) as stream:
        elements = _elements(path, iter(partial(stream.read, _CHUNK_CHARACTERS), ""))
        table = None
        for table in tables_of(path, ["docno", "text"], (_document(path, *e) for e in elements)):
            yield table
        if table is None:
            reading.skipped.append(Skipped(path, "holds no <DOC>"))


def _elements(path: str, pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The first line and the content of each `<DOC>`."""
    unclosed = "<DOC> is not closed"
    line, held, size = 1, [""], 0
    for piece in pieces:
        limits.check_record(size, f"the <DOC> after line {line}")
        held.append(piece)
        size += len(piece)
        if not _CLOSING.search(held[-2][-16:] + piece):
            continue
        *blocks, rest = _CLOSING.split("".join(held))
        held, size = [rest], len(rest)
        for block in blocks:
            before, *contents = _OPENING.split(block)
            start = line + before.count("\n")
            if len(contents) != 1:
                raise Place(path, start).error(unclosed if contents else "</DOC> closes nothing")
            yield start, contents[0]
            line += block.count("\n")
    before, *contents = _OPENING.split("".join(held))
    if contents:
        raise Place(path, line + before.count("\n")).error(unclosed)


def _document(path: str, line: int, content: str) -> tuple[int, str, str]:
    docno = _DOCNO.search(content)
    if docno is None:
        raise Place(path, line).error("<DOC> has no <DOCNO>")
    text = content[: docno.start()] + content[docno.end() :]
    return line, docno[1], _unescape(_NOT_TEXT.sub(" ", text) if "<" in text else text).strip()


def _unescape(text: str) -> str:
    if "&" not in text:
        return text
    text = text.replace("&hyph;", "-").replace("&blank;", " ")  # the Federal Register's own
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
