"""The stretch of a document that best shows why it matched."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from termspace.analysis import Analyzer

DEFAULT_WIDTH = 200

_LONGEST_WORD = 24  # the most context given up to keep a word whole; some scripts have no spaces
_WEIGHT_UNITS = 1 << 30  # whole numbers, so that a sliding sum does not drift
_SPACE = re.compile(r"\s")

Span = tuple[int, int]
Occurrence = tuple[str, int, int]  # a term, its start and its end


@dataclass(frozen=True)
class Snippet:
    """`text` is `source[start:end]`, where the source is the document, or its `field`.

    A token list's source is its tokens joined by spaces. Offsets count characters: `matches`
    slice `text`, and `document_matches` slice the source. They ascend and do not overlap.
    """

    text: str
    start: int
    end: int
    matches: tuple[Span, ...]
    field: str | None = None

    @property
    def document_matches(self) -> tuple[Span, ...]:
        return tuple((self.start + first, self.start + last) for first, last in self.matches)

    def html(self) -> str:
        """The text, escaped, with each match in a `<mark>` element."""
        from html import escape

        pieces, done = [], 0
        for first, last in self.matches:
            before, match = escape(self.text[done:first]), escape(self.text[first:last])
            pieces.append(f"{before}<mark>{match}</mark>")
            done = last
        return "".join(pieces) + escape(self.text[done:])

    def __str__(self) -> str:
        return self.text


class _Window(NamedTuple):
    worth: tuple[int, int] = 0, 0  # the weight of its distinct terms; then its matches
    start: int = 0
    end: int = 0


def best_snippet(
    fields: Mapping[Any, Any], weights: Mapping[str, float], analyzer: Analyzer, width: int
) -> Snippet:
    """At most `width` characters of one field, with the heaviest set of distinct query terms.

    Of equal fields the longest wins, as it has the most to add. A term of negative weight counts
    against a document, so it is no match.
    """
    unit = max(weights.values(), default=0) / _WEIGHT_UNITS or 1
    worths = {term: 1 + round(weight / unit) for term, weight in weights.items() if weight >= 0}
    candidates = []
    for name, value in fields.items():
        source, found = _occurrences(value or "", worths, analyzer)
        candidates.append((_best_window(found, worths, width), name, source, found))
    window, name, source, found = max(candidates, key=lambda c: (c[0].worth[0], len(c[2])))
    start, end = _with_context(source, window, width)
    inside = (
        (max(first, start) - start, min(last, end) - start)
        for _, first, last in found
        if first < end and last > start
    )
    return Snippet(source[start:end], start, end, _united(inside), name)


def _occurrences(
    value: str | list[str], wanted: Mapping[str, int], analyzer: Analyzer
) -> tuple[str, list[Occurrence]]:
    """A field's text, and the wanted terms in it."""
    if isinstance(value, str):
        source, every = value, analyzer.spans(value)
    else:
        source, ends = " ".join(value), accumulate(len(token) + 1 for token in value)
        every = [
            (token, at - 1 - len(token), at - 1) for token, at in zip(value, ends, strict=True)
        ]
    found = [each for each in every if each[0] in wanted and each[1] < each[2]]
    if analyzer.char_ngrams and isinstance(value, str):
        found = _in_similar_words(found, every)
    return source, found


def _in_similar_words(found: list[Occurrence], every: list[Occurrence]) -> list[Occurrence]:
    """Character n-grams mark whole words, and a chance "the" must not stand for "synthesis".

    A word stays if half its pieces match, or half as many as in the word with the most.
    """
    matched, pieces = Counter(map(itemgetter(1), found)), Counter(map(itemgetter(1), every))
    most = max(matched.values(), default=0)
    return [each for each in found if 2 * matched[each[1]] >= min(pieces[each[1]], most)]


def _best_window(found: list[Occurrence], worths: Mapping[str, int], width: int) -> _Window:
    """The first of the best runs of occurrences that fit. One that is too long is cut."""
    best, weight = _Window(), 0
    held: list[tuple[int, str]] = []  # a heap by start, since n-grams nest
    counts = dict.fromkeys(worths, 0)
    for end, start, term in sorted((min(last, at + width), at, term) for term, at, last in found):
        heappush(held, (start, term))
        weight += 0 if counts[term] else worths[term]
        counts[term] += 1
        while held[0][0] < end - width:
            gone = heappop(held)[1]
            counts[gone] -= 1
            weight -= 0 if counts[gone] else worths[gone]
        if (weight, len(held)) > best.worth:
            best = _Window((weight, len(held)), held[0][0], end)
    return best


def _with_context(source: str, window: _Window, width: int) -> Span:
    """Centre the window in `width` characters, then give up the words that the edges cut."""
    spare = width - (window.end - window.start)
    start = max(0, min(window.start - spare // 2, len(source) - width))
    end = min(start + width, len(source))
    if start:
        start = _clean_cut(source, range(start, window.start + 1))
    if end < len(source):
        end = _clean_cut(source, range(end, max(window.end, start + 1) - 1, -1))
    kept = source[start:end]
    if window.worth[1]:
        start = min(window.start, end - len(kept.lstrip()))
    return start, max(window.end, start, end - (len(kept) - len(kept.rstrip())))


def _clean_cut(source: str, places: range) -> int:
    """The first place beside a space; failing that, one that parts no mark from its base."""
    near = places[:_LONGEST_WORD]
    spaced = (at for at in near if _SPACE.search(source, at - 1, at + 1))
    unmarked = (at for at in near if not unicodedata.category(source[at]).startswith("M"))
    return next(spaced, None) or next(unmarked, places[0])


def _united(spans: Iterable[Span]) -> tuple[Span, ...]:
    united: list[Span] = []
    for first, last in sorted(spans):
        if united and first <= united[-1][1]:
            united[-1] = united[-1][0], max(last, united[-1][1])
        else:
            united.append((first, last))
    return tuple(united)
