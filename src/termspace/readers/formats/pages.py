"""Files that are one document each: plain text, Markdown and HTML."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from termspace._extras import needs_extra
from termspace._locale import recovered
from termspace.readers.source import Reading, open_text
from termspace.readers.table import Table

_UNSEEN = ["script", "style", "template", "noscript", "iframe"]
_BREAKS = (
    "address,article,aside,blockquote,br,button,caption,dd,details,div,dt,figcaption,footer,"
    "h1,h2,h3,h4,h5,h6,header,hr,img,label,legend,li,main,nav,ol,option,p,pre,rt,section,summary,"
    "td,textarea,th,ul"
)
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


def _html(content: str) -> tuple[str, str]:
    with needs_extra("html"):
        from selectolax.lexbor import LexborHTMLParser
    tree = LexborHTMLParser(content)
    title = tree.css_first("head > title")
    tree.strip_tags(_UNSEEN)
    # Blocks separate words; inline tags, as in <b>W</b>ord, do not.
    for node in tree.css(_BREAKS):
        node.insert_before(" ")
        node.insert_after(" ")
    head, body = (" ".join(node.text().split()) if node else "" for node in (title, tree.body))
    return head, body


SPLITTERS: dict[str, Callable[[str], tuple[str, str]]] = {
    "text": _plain,
    "markdown": _markdown,
    "html": _html,
}


def page_table(pages: list[tuple[str, str, str]], folder: str, reading: Reading) -> Table:
    """A table of pages, each given by its path, id and format."""
    parts = []
    for path, _, format in pages:
        with open_text(path, reading.encoding) as stream:
            parts.append(SPLITTERS[format](stream.read()))
    paths, ids, _ = zip(*pages, strict=True)
    titles, texts = zip(*parts, strict=True)
    columns = {"id": ids, "title": titles, "text": texts}
    return Table(folder, range(len(pages)), columns, typed=True, files=paths)


def _read(format: str, path: str, reading: Reading) -> Iterator[Table]:
    yield page_table([(path, recovered(Path(path).name), format)], path, reading)


read_text = partial(_read, "text")
read_markdown = partial(_read, "markdown")
read_html = partial(_read, "html")
