"""TREC's topics: `<top>` in SGML, `<topic>` in XML, or `<DOC>`.

Most published files have no root, bare ampersands and unclosed fields, so XML parsers refuse them.
"""

import html
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from termspace.errors import ReadError
from termspace.readers import limits
from termspace.readers.source import Place
from termspace.readers.table import Table, tables_of

_OPENING = re.compile(r"<(top|topic|doc)(?:\s[^<>]*)?>", re.I)
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_TAG = re.compile(r"<(/?)([a-z][\w:.-]*+)((?:\s[^<>]*+|/)?)>", re.I)
_NUMBER_ATTRIBUTE = re.compile(r"""\s(?:number|num|id)\s*=\s*["']?([^"'\s]+)""", re.I)
_ENTITY = re.compile(r"&#?\w{1,8};")
_SYNONYMS = {"number": "num", "docno": "num", "description": "desc", "narrative": "narr"}
_STYLES = frozenset({"a", "b", "br", "code", "em", "i", "span", "strong", "sub", "sup", "tt", "u"})
_QUERY_FIELDS = ("title", "query", "question", "text")
# Fields open with a label for people. Some years leave out the colon and end the line.
_LABELS = {
    name: re.compile(rf"\s*{label}", re.I)
    for name, label in {
        "num": r"Number(?:\s*:|\s)",
        "title": r"Topic\s*:",
        "desc": r"Description[ \t]*[:\n]",
        "narr": r"Narrative[ \t]*[:\n]",
        "smry": r"Summary[ \t]*[:\n]",
        "dom": r"Domain[ \t]*[:\n]",
        "con": r"Concept\(?s\)?[ \t]*[:\n]",
        "def": r"Definition\(?s\)?[ \t]*[:\n]",
    }.items()
}
# Topics say "Number: 051" or "MB051" where their judgments say 51.
_PADDED_NUMBER = re.compile(r"\s*(?:Number\s*:\s*(?:MB)?|MB)([0-9]{1,18})\s*", re.I)


@dataclass
class _Topic:
    place: Place
    parts: list[tuple[str, str]] = field(default_factory=list)  # each tag, and the text after it

    def fields(self) -> dict[str, str]:
        """A field runs to its closing tag or, if it has none, to the next tag."""
        closed = {tag[1:] for tag, _ in self.parts if tag.startswith("/")}
        pieces: dict[str, list[str]] = {}
        name = "text"  # of what stands in no field
        for tag, text in self.parts:
            if tag == "num" and "num" in pieces:
                raise self.place.error("this topic has two numbers; is an opening tag missing?")
            if tag == f"/{name}":
                name = "text"
            elif name != "text" and (name in closed or tag in _STYLES):
                pass  # a tag inside the field
            elif not tag.startswith("/"):
                name = tag
            pieces.setdefault(name, []).append(text)
        texts = {name: _cleaned(name, " ".join(each)) for name, each in pieces.items()}
        return {name: text for name, text in texts.items() if text}


def has_topics(head: Sequence[str]) -> bool:
    """Whether these lines open a topic, as opposed to a query that mentions such a tag."""
    return any(line.lstrip().startswith("<") and _OPENING.search(line) for line in head)


def parse(
    path: str, lines: Iterable[str], id: str | None, wanted: Sequence[str]
) -> Iterator[Table]:
    """Tables of each topic's id and query. The first topic settles which field is the query."""
    topics = [(topic.place, topic.fields()) for topic in _topics(path, _whole(lines))]
    first_place, first = topics[0]
    wanted = wanted or [next((name for name in _QUERY_FIELDS if name in first), "title")]
    for name in wanted:
        if not any(_standard(name) in fields for _, fields in topics):
            raise _lacking(first_place, first, [name], "--text")
    rows = [
        (
            at.number,
            _joined(at, fields, [id or "num"], "--id"),
            _joined(at, fields, wanted, "--text"),
        )
        for at, fields in topics
    ]
    return tables_of(path, ["id", "text"], rows)


def _whole(lines: Iterable[str]) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        limits.check_record(text.tell(), "a file of topics")
    return text.getvalue()


def _joined(place: Place, fields: dict[str, str], names: Sequence[str], flag: str) -> str:
    texts = [fields[name] for name in map(_standard, names) if name in fields]
    if not texts:
        raise _lacking(place, fields, names, flag)
    return "\n".join(texts)


def _lacking(place: Place, fields: dict[str, str], names: Sequence[str], flag: str) -> ReadError:
    there = ", ".join(map(repr, list(fields)[:20])) or "no fields"
    lacking = " or ".join(map(repr, names))
    return place.error(f"this topic has no {lacking}; it has {there}, and {flag} names another")


def _standard(tag: str) -> str:
    return _SYNONYMS.get(tag.lower(), tag.lower())


def _topics(path: str, text: str) -> Iterator[_Topic]:
    """A topic ends at its closing tag or, if that is missing, where the next one opens."""
    text = _COMMENT_OR_CDATA.sub(_as_plain_text, text)
    first = _OPENING.search(text)
    if first is None:
        raise Place(path).error("holds no TREC topic, which opens with <top>, <topic> or <DOC>")
    element = first[1].lower()
    before, *pieces = _TAG.split(text)
    line, topic = 1 + before.count("\n"), None
    for slash, name, attributes, after in zip(*(pieces[at::4] for at in range(4)), strict=True):
        tag = _standard(name)
        if tag == element:
            if topic:
                yield topic
            topic = None if slash else _Topic(Place(path, line), [("text", after)])
            if topic and (number := _NUMBER_ATTRIBUTE.search(attributes)):
                topic.parts += [("num", number[1]), ("/num", "")]
        elif topic:
            topic.parts.append((slash + tag, after))
        elif tag in ("num", "query"):
            raise Place(path, line).error(f"<{name}> is in no topic; is <{first[1]}> missing?")
        line += attributes.count("\n") + after.count("\n")
    if topic:
        yield topic


def _as_plain_text(found: re.Match[str]) -> str:
    """A comment leaves only its line feeds, so that errors name the right line."""
    return "\n" * found[0].count("\n") if found[1] is None else html.escape(found[1])


def _cleaned(name: str, text: str) -> str:
    if name == "num" and (padded := _PADDED_NUMBER.fullmatch(text)):
        return str(int(padded[1]))
    if name in _LABELS and (label := _LABELS[name].match(text)):
        text = text[label.end() :]
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split())
