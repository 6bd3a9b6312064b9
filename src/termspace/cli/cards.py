"""One query's hits for a person to read: a heading for each, over its highlighted snippet."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from termspace._base.plain_text import for_terminal, width
from termspace.cli import terminal
from termspace.search.hits import Hit
from termspace.search.snippets import Snippet

_WIDEST = 110
_SNIPPET_LINES = 2
_WORDS = re.compile(r"\S+")

Cell = tuple[str, bool]  # a character, and whether it is in a match


def cards(
    hits: Sequence[Hit], details: Iterable[tuple[str, Mapping[str, Any]]], offset: int = 0
) -> Iterator[str]:
    """The lines for each hit's heading and details.

    A detail named "snippet" or "explanation" is laid out as one.
    """
    margin = " " * (len(str(offset + len(hits))) + 2)
    room = max(min(terminal.columns(), _WIDEST) - len(margin), 10)
    for rank, (hit, (heading, detail)) in enumerate(zip(hits, details, strict=True), offset + 1):
        if rank > offset + 1:
            yield ""
        id = terminal.styled(for_terminal(heading), fg="cyan", bold=True)
        score = terminal.styled(terminal.fact(hit.score), dim=True)
        yield f"{rank:>{len(margin) - 2}}  {id}  {score}"
        for name, value in detail.items():
            if name == "snippet":
                lines = _snippet_lines(_with_ellipses(value, hit.text), room)
            elif name == "text" and isinstance(value, str):
                lines = _snippet_lines(Snippet(value, 0, len(value), ()), room)
            elif name == "explanation":
                lines = terminal.aligned(value)
            else:
                label = terminal.styled(for_terminal(f"{name}:"), dim=True)
                lines = [f"{label} {for_terminal(terminal.fact(value, ''))}"]
            yield from (margin + line for line in lines)


def snippet_width() -> int:
    """Few enough characters that wrapping seldom needs one more line."""
    return max(_SNIPPET_LINES * (min(terminal.columns(), _WIDEST) - 14), 60)


def _with_ellipses(snippet: Snippet, document: Any) -> Snippet:
    source = document if snippet.field is None else document.get(snippet.field) or ""
    source = source if isinstance(source, str) else " ".join(source)
    dots = "…" if sys.stdout.encoding.lower().startswith("utf") else "..."
    before, after = (
        dots * bool(cut.strip()) for cut in (source[: snippet.start], source[snippet.end :])
    )
    matches = tuple((first + len(before), last + len(before)) for first, last in snippet.matches)
    return replace(snippet, text=before + snippet.text + after, matches=matches)


def _snippet_lines(snippet: Snippet, room: int) -> list[str]:
    marked = [False] * len(snippet.text)
    for first, last in snippet.matches:
        marked[first:last] = [True] * (last - first)
    lines: list[list[Cell]] = []
    left = 0
    for word in _WORDS.finditer(snippet.text):
        marks = marked[word.start() : word.end()]
        if word[0].isascii() and word[0].isprintable():  # as most are: one column a character
            cells, widths = list(zip(word[0], marks, strict=True)), [1] * len(marks)
        else:
            cells = [
                (c, m) for own, m in zip(word[0], marks, strict=True) for c in for_terminal(own)
            ]
            widths = [width(character) for character, _ in cells]
        # A word that no line could hold, as in Chinese, is cut where the line ends.
        if left > (sum(widths) if sum(widths) <= room else 2):
            lines[-1].append((" ", False))
            left -= 1
        else:
            left = 0
        for cell, taken in zip(cells, widths, strict=True):
            if taken > left or not lines:
                lines.append([])
                left = room
            lines[-1].append(cell)
            left -= taken
    return list(map(_highlighted, lines))


def _highlighted(line: list[Cell]) -> str:
    runs = ((match, "".join(c for c, _ in run)) for match, run in groupby(line, itemgetter(1)))
    return "".join(terminal.styled(t, fg="yellow", bold=True) if match else t for match, t in runs)
