"""Files that are one document each: plain text, code, Markdown, HTML, PDF and Word."""

import codecs
import io
import re
import tokenize
from collections.abc import Callable
from importlib import import_module

from termspace._base.extras import needs_extra
from termspace.errors import ReadError
from termspace.readers import limits, streams
from termspace.readers.formats import html_text
from termspace.readers.source import Place, decoding, open_bytes, suffix

_DECLARATION_BYTES = 4096
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_MARKUP = re.compile(
    r"""
      ^[ ]*(?P<fence>```|~~~).*+\n(?P<block>(?s:.*?))(?:^[ ]*(?P=fence).*|\Z)
    | `(?P<code>[^`\n]++)`
    | \*\*(?<![\w)\]]\*\*)(?![ ])(?P<bold>[^*`\[\n]++)\*\*  # not a power, as in 2**3**4
    | \[(?<=[\w\]]\[)(?P<call>[^\[\]\n]*+\]\(\w*+\))  # not a link, as in grid[row](column)
    | !?\[(?P<label>[^\[\]\n]*+)\]\([^()\s]*+(?:[ ]"[^"\n]*+")?\)
    | ^\#{1,6}[^\S\n] | ^[-|](?:[-|:]|[^\S\n]){2,}+$
    | ^\|(?P<row>.*)\|[^\S\n]*+$
    """,
    re.MULTILINE | re.VERBOSE,
)
_TITLE = re.compile(r"#\s")
_FRONT_MATTER = re.compile(r"---[ ]*+\n(?:.*+\n)+?---[ ]*+(?:\n|\Z)")
_NAMED_TITLE = re.compile(r"^(?P<line>title:(?P<title>[ ]++[^>|\s].*))", re.MULTILINE)
_HEADING = re.compile(r"\s*+(?P<line>#[^\S\n](?P<title>.*))")
_COLOURS = re.compile(r"\x1b\[[0-9;:]*+[mK]")  # in a log; `32m` would be joined to the next word
_WORD_OR_SPAN = re.compile(r"[^\W_]|!?\[|`")


class NotText(Exception):
    """A file that had to be opened to tell what it is, and is binary."""


def _plain(content: str, keep_lines: bool) -> tuple[str, str]:
    return "", content.rstrip() if keep_lines else content.strip()


def _markdown(content: str, keep_lines: bool) -> tuple[str, str]:
    """Links' addresses go, lest they be indexed, and so do marks that would clutter a snippet."""
    title, body = _titled(content.strip())
    title = _MARKUP.sub(_unmarked, title)
    if not keep_lines:
        return title, _MARKUP.sub(_unmarked, body).strip()
    above = content.rstrip().count("\n") - body.count("\n") - bool(title)
    return title, ("\n" * above + _MARKUP.sub(_unmarked_in_place, body)).rstrip()


def _titled(text: str) -> tuple[str, str]:
    """The title, and the rest. If there is a title, the rest starts at the second line."""
    first, _, rest = text.partition("\n")
    if _TITLE.match(first):
        return first.strip().strip("#").strip(), rest
    matter = _FRONT_MATTER.match(text)
    if found := matter and (
        _NAMED_TITLE.search(text, 0, matter.end()) or _HEADING.match(text, matter.end())
    ):
        without = text[: found.start("line")] + text[found.end("line") :]
        if title := found["title"].strip().strip("#\"'").strip():
            return title, without.partition("\n")[2]
    return "", text


def _unmarked_in_place(markup: re.Match[str]) -> str:
    return "\n" * bool(markup["fence"]) + _unmarked(markup)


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


_SPLITTERS: dict[str, Callable[[str, bool], tuple[str, str]]] = {
    "text": _plain,
    "code": _plain,
    "markdown": _markdown,
    "html": html_text.split,
}


def read_page(
    path: str, format: str, encoding: str, *, keep_lines: bool, is_alone: bool
) -> tuple[str, str]:
    """A page's title and text. For a page alone, `encoding` wins over one that it declares.

    With `keep_lines`, the title counts as line 1, and the text's lines are then the file's.
    """
    try:
        with open_bytes(path) as stream:
            pieces, size = list[bytes](), 0
            for piece in streams.pieces_of(stream):
                if format == "code" and not (size or is_alone) and _is_binary(piece, encoding):
                    raise NotText
                pieces.append(piece)
                limits.check_record(size := size + len(piece), "the page")
            if format not in _SPLITTERS:  # PDF or Word, whose module needs an extra
                return "", import_module(f"{__package__}.{format}").text_of(b"".join(pieces))
        declared = _markup_encoding if format == "html" else _DECLARED.get(suffix(path))
        if declared and (encoding == "utf-8" or not is_alone):
            encoding = (
                "utf-8" if _is_utf8(whole := b"".join(pieces)) else declared(whole) or encoding
            )
        with decoding(path, streams.joined(pieces), encoding) as text:
            content = _COLOURS.sub("", text.read())
        return _SPLITTERS[format](content, keep_lines)
    except ReadError:
        raise
    except ValueError as error:  # in HTML, a character reference of thousands of digits
        raise Place(path).error(f"not readable as {format} ({error})") from error


def _is_binary(start: bytes, encoding: str) -> bool:
    """As Git and grep tell it, by a NUL; but text in UTF-16 has those too."""
    is_wide = start.startswith(_WIDE_MARKS) or "16" in encoding or "32" in encoding
    return b"\0" in start and not is_wide


def _is_utf8(content: bytes) -> bool:
    """A page that was saved again as UTF-8 often still declares what it was before."""
    # ISO-2022 is ASCII too, but for its escapes.
    return (content.isascii() and b"\x1b" not in content) or streams.is_utf8([content])


def _markup_encoding(content: bytes) -> str | None:
    with needs_extra("html"):
        from w3lib.encoding import html_body_declared_encoding
    declared = html_body_declared_encoding(content[:_DECLARATION_BYTES])
    return None if declared is None or declared.startswith("utf") else declared


def _python_encoding(content: bytes) -> str | None:
    try:
        declared, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    except SyntaxError:
        return None
    return None if declared.startswith("utf") else declared


_DECLARED = {".xml": _markup_encoding} | dict.fromkeys((".py", ".pyi", ".pyx"), _python_encoding)
