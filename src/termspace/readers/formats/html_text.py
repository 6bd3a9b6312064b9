"""The title and the visible text of an HTML or XHTML page.

No tree is built: mending a tree's unclosed tags takes time quadratic in their number.
"""

from collections import Counter
from html.parser import HTMLParser

_UNSEEN = frozenset({"script", "style", "template", "noscript", "iframe"})
# These may stand inside a word, as in <b>W</b>ord. Every other tag separates words.
_INLINE = frozenset(
    {"a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em"}
    | {"font", "i", "ins", "kbd", "mark", "nobr", "rb", "ruby", "s", "samp", "small", "span"}
    | {"strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"}
)
_READINGS = ("rt", "rp")  # how to pronounce a word, set in the middle of it


class _Page(HTMLParser):
    def __init__(self, last_cdata_end: int) -> None:
        super().__init__()
        self._last_cdata_end = last_cdata_end
        self.title: list[str] = []
        self.body: list[str] = []
        self.lines: list[tuple[int, int]] = []  # each text's place in `body`, and its first line
        self._into = self.body
        self._open: Counter[str] = Counter()
        self._hidden = self._in_reading = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._pass_tag(tag, 1)
        if tag == "title" and not (self.title or self._open["svg"]):  # a drawing has its own
            self._into = self.title

    def handle_endtag(self, tag: str) -> None:
        self._pass_tag(tag, -1)

    def _pass_tag(self, tag: str, step: int) -> None:
        if tag not in _INLINE or tag in ("ruby", "rb"):
            self._in_reading = tag in _READINGS and step > 0
        if tag in _INLINE or tag in _READINGS:
            return
        self._into = self.body
        self.body.append(" ")
        if tag in _UNSEEN or tag == "svg":
            self._open[tag] = max(0, self._open[tag] + step)
            self._hidden = any(self._open[name] for name in _UNSEEN)

    def handle_data(self, data: str) -> None:
        if self._hidden or self._in_reading:
            return
        if self._into is self.body:
            self.lines.append((len(self.body), self.getpos()[0]))
        self._into.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def parse_html_declaration(self, i: int) -> int:
        """Browsers take any `<![` but a closed CDATA as a comment. Pythons differ."""
        is_cdata = self.rawdata.startswith("<![CDATA[", i) and i < self._last_cdata_end
        if is_cdata or not self.rawdata.startswith("<![", i):
            return super().parse_html_declaration(i)
        end = self.rawdata.find(">", i)
        return end if end < 0 else end + 1


def split(content: str, keep_lines: bool) -> tuple[str, str]:
    page = _Page(content.rfind("]]>"))
    # The line feed releases the last text. `close` would only add a tag that was cut off, which
    # browsers drop too, and on older Pythons it takes quadratic time to do so.
    page.feed(content + "\n")
    title, body = (" ".join("".join(parts).split()) for parts in (page.title, page.body))
    return title, _in_place(page, 1 + bool(title)) if keep_lines else body


def _in_place(page: _Page, line: int) -> str:
    """The body, which starts on `line`, with line feeds for those that stood in tags."""
    pieces = page.body.copy()
    for at, own_line in page.lines:
        words = pieces[at].lstrip()
        own_line += pieces[at].count("\n", 0, len(pieces[at]) - len(words))
        # A word that a tag cuts in two must stay whole.
        is_apart = words != pieces[at] or not at or pieces[at - 1][-1:].isspace()
        missing = max(own_line - line, 0) if words and is_apart else 0
        pieces[at] = "\n" * missing + " " * is_apart + words
        line += missing + words.count("\n")
    return "\n".join(" ".join(each.split()) for each in "".join(pieces).split("\n")).rstrip()
