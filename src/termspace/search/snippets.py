"""The stretch of a document that best shows why it matched."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import accumulate, chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from termspace.analysis import Analyzer
from termspace.analysis.tokens import Word

DEFAULT_WIDTH = 200

_LONGEST_WORD = 24  # the most context given up to keep a word whole; some scripts have no spaces
_WEIGHT_UNITS = 1 << 30  # whole numbers, so that a sliding sum does not drift
_SECTION = 1 << 16  # characters analysed at a time, which bounds the memory that terms take
_MARGIN = 1024  # characters read beyond those needed, so that a word cut there is out of sight
_SPACE = re.compile(r"\s")

Span = tuple[int, int]
Occurrence = tuple[str, int, int]  # a term, its start and its end


class Sequence(NamedTuple):
    """A phrase's terms, each with its position."""

    terms: list[tuple[str, int]]
    slop: int

    def spans(self, words: list[Word]) -> Iterator[tuple[int, int]]:
        """Where it stands among some words, each term being taken as early as it can be."""
        placed = {(term, word.position): word for word in words for term in word.terms}
        (first, origin), *rest = self.terms
        for start in (word for word in words if first in word.terms):
            shift, end = start.position - origin, start.end
            latest = shift + self.slop
            for term, position in rest:
                while shift <= latest and (term, position + shift) not in placed:
                    shift += 1
                if shift > latest:
                    break
                end = placed[term, position + shift].end
            else:
                yield start.start, end


class Marks(NamedTuple):
    weights: dict[str, float]  # of terms, and of phrases by their labels
    phrases: dict[str, Sequence]
    fields: dict[str, set[str | None]]  # where each counts; None, or no entry, is anywhere

    def counts_in(self, name: str, field: str | None) -> bool:
        return not {None, field}.isdisjoint(self.fields.get(name, [None]))


@dataclass(frozen=True)
class Snippet:
    """`text` is `source[start:end]`, where the source is the document, or its `field`.

    A list's source is its items joined by spaces. Offsets count characters: `matches`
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


class _Source:
    """A document or field as one text, any part of which can be analysed."""

    def __init__(
        self,
        value: str | list[str],
        analyzer: Analyzer | None,
        typed: list[set[str]],
        phrases: Mapping[str, Sequence],
    ) -> None:
        """Without an analyzer, the items are terms already."""
        items = [value] if isinstance(value, str) else value
        self.text, self.analyzer = " ".join(items), analyzer
        self._typed, self._phrases = typed, phrases
        self._starts = array("q", accumulate((len(item) + 1 for item in items), initial=0))

    def _items(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """What each item has of text[start:end], and where that starts."""
        starts = self._starts
        last = min(bisect_left(starts, end), len(starts) - 1)
        for at in range(max(bisect_right(starts, start) - 1, 0), last):
            first = max(starts[at], start)
            yield first, self.text[first : min(starts[at + 1] - 1, end)]

    def terms(self, start: int, end: int) -> Iterable[str]:
        texts = (text for _, text in self._items(start, end))
        terms = chain.from_iterable(map(self.analyzer, texts)) if self.analyzer else texts
        return chain(terms, self._phrases)  # any phrase might be there

    def occurrences(self, start: int, end: int, wanted: Mapping[str, int]) -> list[Occurrence]:
        items, analyzer = self._items(start, end), self.analyzer
        if analyzer is None:
            tokens = enumerate(items)
            words = [Word(t, (t,), n, at, at + len(t), False) for n, (at, t) in tokens if t]
            held = [(w.folded, w.start, w.end) for w in words if w.folded in wanted]
            return held + self._phrases_among(words, 0, wanted)
        found: list[Occurrence] = []
        pieces: Counter[int] = Counter()
        for at, text in items:
            every = analyzer.spans(text)
            found += [(t, at + a, at + b) for t, a, b in every if t in wanted and a < b]
            if self._phrases:
                found += self._phrases_among(analyzer.words(text), at, wanted)
            if analyzer.char_ngrams:
                pieces.update(at + first for _, first, _ in every)
        if analyzer.char_ngrams:
            return _in_similar_words(found, pieces)
        return _without_fragments(found, _unspaced_pairs(wanted, analyzer), self._typed)

    def _phrases_among(
        self, words: list[Word], at: int, wanted: Mapping[str, int]
    ) -> list[Occurrence]:
        return [
            (label, at + first, at + last)
            for label, phrase in self._phrases.items()
            if label in wanted
            for first, last in phrase.spans(words)
        ]


def best_snippet(
    fields: Mapping[Any, Any],
    marks: Marks,
    analyzer: Analyzer,
    width: int,
    query: str,
) -> Snippet:
    """At most `width` characters of one field, with the heaviest set of distinct query terms.

    Of equal fields the longest wins, as it has the most to add. A term of negative weight counts
    against a document, so it is no match. The key None is for a document without fields, in which
    a list holds terms; in a field it holds texts.
    """
    weights, phrases, _ = marks
    unit = max(weights.values(), default=0) / _WEIGHT_UNITS or 1
    worths = {term: 1 + round(weight / unit) for term, weight in weights.items() if weight >= 0}
    candidates, typed = [], _stretches(query, analyzer)
    for name, value in fields.items():
        is_tokens = name is None and isinstance(value, list)
        field = _Source(value or "", None if is_tokens else analyzer, typed, phrases)
        own = {term: worth for term, worth in worths.items() if marks.counts_in(term, name)}
        candidates.append((*_best_section(field, own, width), name, field.text))
    window, found, name, source = max(candidates, key=lambda c: (c[0].worth[0], len(c[3])))
    start, end = _with_context(source, window, width)
    inside = (
        (max(first, start) - start, min(last, end) - start)
        for _, first, last in found
        if first < end and last > start
    )
    return Snippet(source[start:end], start, end, _united(inside), name)


def _best_section(
    source: _Source, worths: Mapping[str, int], width: int
) -> tuple[_Window, list[Occurrence]]:
    """The best window of the first section that has one so heavy, and the matches around it."""
    best, around, heaviest = _Window(), [], sum(worths.values())
    reach = 2 * (width + max(map(len, worths), default=0)) + _MARGIN
    step = max(_SECTION, 2 * reach)
    for start in range(0, len(source.text), step):
        read = start - reach, start + step + reach
        # Terms are found much faster than their places, and most sections cannot do better.
        if start and sum(worths[t] for t in worths.keys() & source.terms(*read)) <= best.worth[0]:
            continue
        found = source.occurrences(*read, worths)
        own = [each for each in found if each[2] > start and each[1] < start + step + width]
        window = _best_window(own, worths, width)
        if window.worth[0] > best.worth[0]:
            best, around = window, found
        if best.worth[0] == heaviest:
            break
    return best, around


def _in_similar_words(found: list[Occurrence], pieces: Counter[int]) -> list[Occurrence]:
    """Character n-grams mark whole words, and a chance "the" must not stand for "synthesis".

    A word stays if half its pieces match, or half as many as in the word with the most. `pieces`
    counts each word's, by its start.
    """
    matched = Counter(map(itemgetter(1), found))
    most = max(matched.values(), default=0)
    return [each for each in found if 2 * matched[each[1]] >= min(pieces[each[1]], most)]


def _unspaced_pairs(terms: Iterable[str], analyzer: Analyzer) -> dict[str, tuple[str, str]]:
    """The terms that are two characters of an unspaced script, each with its two."""
    pairs = {}
    for term in () if analyzer.user_tokenizer else terms:
        if not term.isascii() and len(words := analyzer.words(term)) == 3:
            first, both, second = words
            if both.is_compound and first.end == second.start:
                pairs[term] = first.folded, second.folded
    return pairs


def _stretches(query: str, analyzer: Analyzer) -> list[set[str]]:
    """The terms of each stretch that pairs hold together, and of each word outside them."""
    stretches: list[set[str]] = []
    reached = 0
    for word in () if query.isascii() else analyzer.words(query):
        if word.start >= reached:
            stretches.append(set())
        stretches[-1].update(word.terms)
        reached = max(reached, word.end)
    return [terms for terms in stretches if terms]


def _without_fragments(
    found: list[Occurrence], pairs: Mapping[str, tuple[str, str]], typed: list[set[str]]
) -> list[Occurrence]:
    """In an unspaced script, the characters and pairs of a word also turn up by chance.

    Overlapping matches make a run. It stays if it has a pair that no richer run has, or all of
    a stretch that was `typed`. So single characters stay only where no pair matched, or where the
    query has them alone.
    """
    if not any(term in pairs for term, _, _ in found):
        return found
    members = {*pairs, *chain.from_iterable(pairs.values())}
    runs: list[list[Occurrence]] = []
    reached = 0
    for each in sorted((each for each in found if each[0] in members), key=itemgetter(1)):
        if each[1] >= reached:
            runs.append([])
        runs[-1].append(each)
        reached = max(reached, each[2])
    held = [({term for term, _, _ in run if term in pairs}, run) for run in runs]
    held.sort(key=lambda each: -len(each[0]))
    kept = [each for each in found if each[0] not in members]
    shown: set[str] = set()
    for run in runs:
        if any(map({term for term, _, _ in run}.issuperset, typed)):
            kept += run
    for _, equals in groupby(held, lambda each: len(each[0])):
        for own, run in [each for each in equals if not each[0] <= shown]:
            shown |= own
            kept += run
    return list(dict.fromkeys(kept))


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
