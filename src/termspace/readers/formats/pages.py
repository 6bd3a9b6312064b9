"""Files that are one document each: plain text, Markdown and HTML."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from termspace._base.extras import needs_extra
from termspace._base.locale import recovered
from termspace.readers import limits, streams
from termspace.readers.formats import html_text
from termspace.readers.source import Place, Reading, decoding, open_bytes
from termspace.readers.table import Table

_DECLARATION_BYTES = 4096
_MARKUP = re.compile(
    r"""
      ^[ ]*(?P<fence>```|~~~).*+\n(?P<block>(?s:.*?))(?:^[ ]*(?P=fence).*|\Z)
    | `(?P<code>[^`\n]++)`
    | \*\*(?<![\w)\]]\*\*)(?![ ])(?P<bold>[^*`\[\n]++)\*\*  # not a power, as in 2**3**4
    | \[(?<=[\w\]]\[)(?P<call>[^\[\]\n]*+\]\(\w*+\))  # not a link, as in grid[row](column)
    | !?\[(?P<label>[^\[\]\n]*+)\]\([^()\s]*+(?:[ ]"[^"\n]*+")?\)
    | ^\#{1,6}[ ] | ^[-|][-|:\ ]{2,}+$
    | ^\|(?P<row>.*)\|$
    """,
    re.MULTILINE | re.VERBOSE,
)
_WORD_OR_SPAN = re.compile(r"[^\W_]|!?\[|`")


def _plain(content: str) -> tuple[str, str]:
    return "", content.strip()


def _markdown(content: str) -> tuple[str, str]:
    """Links' addresses go, lest they be indexed, and so do marks that would clutter a snippet."""
    text = content.strip()
    heading, _, rest = text.partition("\n")
    title, text = (heading.strip("# "), rest) if heading.startswith("# ") else ("", text)
    return _MARKUP.sub(_unmarked, title), _MARKUP.sub(_unmarked, text).strip()


def _unmarked(markup: re.Match[str]) -> str:
    if markup["row"] is not None:  # as a sentence, since a snippet runs its lines together
        first, *rest = (_MARKUP.sub(_unmarked, cell.strip()) for cell in markup["row"].split("|"))
        sentence = ": ".join(filter(None, [first, "; ".join(filter(None, rest))]))
        return sentence.removesuffix(".") + "."
    if markup["call"] is not None:
        return markup[0]
    inner = markup[markup.lastgroup] if markup.lastgroup else ""
    if markup.lastgroup not in ("code", "label"):
        return inner
    # The marks were all that parted it from a neighbouring word.
    before = markup.string[markup.start() - 1 : markup.start()].isalnum()
    after = _WORD_OR_SPAN.match(markup.string, markup.end()) is not None
    return " " * before + inner + " " * after


SPLITTERS: dict[str, Callable[[str], tuple[str, str]]] = {
    "text": _plain,
    "markdown": _markdown,
    "html": html_text.split,
}


def read_page(path: str, format: str, encoding: str, *, overrule: bool = False) -> tuple[str, str]:
    """A page's title and text. With `overrule`, `encoding` wins over one that HTML declares."""
    with open_bytes(path) as stream:
        pieces, size = [], 0
        for piece in streams.pieces_of(stream):
            pieces.append(piece)
            limits.check_record(size := size + len(piece), "the page")
    if format == "html" and not overrule:
        encoding = _declared_encoding(b"".join(pieces)) or encoding
    with decoding(path, streams.joined(pieces), encoding) as text:
        content = text.read()
    try:
        return SPLITTERS[format](content)
    except ValueError as error:  # such as a character reference of thousands of digits
        raise Place(path).error(f"not readable as {format} ({error})") from error


def _declared_encoding(content: bytes) -> str | None:
    """A page that was saved again as UTF-8 often still declares what it was before."""
    if streams.is_utf8([content]):
        return "utf-8"
    with needs_extra("html"):
        from w3lib.encoding import html_body_declared_encoding
    declared = html_body_declared_encoding(content[:_DECLARATION_BYTES])
    return None if declared is None or declared.startswith("utf") else declared


def page_table(folder: str, pages: list[tuple[str, str, str, str]]) -> Table:
    """A table of pages, each given by its path, id, title and text."""
    paths, ids, titles, texts = zip(*pages, strict=True)
    columns = {"id": ids, "title": titles, "text": texts}
    return Table(folder, range(len(pages)), columns, typed=True, files=paths)


def _read(format: str, path: str, reading: Reading) -> Iterator[Table]:
    parts = read_page(path, format, reading.encoding, overrule=reading.encoding != "utf-8")
    yield page_table(path, [(path, recovered(Path(path).name), *parts)])


read_text = partial(_read, "text")
read_markdown = partial(_read, "markdown")
read_html = partial(_read, "html")
