"""Documents to the terms, lists and statistics of a segment."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Array, Arrays, Floats, Ints, Numbers
from termspace._base.shrinking import shrinking, shrinking_copy
from termspace.analysis import Analyzer, TermReader
from termspace.analysis.tokens import Tokens, Written
from termspace.indexing._tokens import (
    count_places,
    key_words,
    measure_documents,
    occurrences,
    sort_places,
)
from termspace.postings._invert import transpose
from termspace.postings._lists import PlainLists
from termspace.segments.fields import ITEM_GAP, field_section, split_fields
from termspace.segments.segment import STATISTICS, narrow
from termspace.segments.words import WORDS, entries_of

# A small vocabulary stays in the cache. So a reader keeps its own for the next chunk only if a good
# share of it took Python's time to fold or stem, and only up to a limit.
KEPT_FROM = 1 / 16
MAX_READER_TERMS = 1 << 20
_ONCE = np.ones(1, np.int64)

Spelling = Callable[[Ints], Strings]  # terms' numbers to their names


class Inversion(NamedTuple):
    lists: PlainLists
    statistics: Arrays
    sections: Mapping[str, "Inversion"] = {}
    stemmers: frozenset[str] = frozenset()


class Workspace:
    """Arrays that serve chunk after chunk, since new memory is slow to touch."""

    def __init__(self) -> None:
        self._held: dict[str, Array] = {}

    def empty(self, name: str, size: int, dtype: DTypeLike) -> Array:
        length = size * np.dtype(dtype).itemsize
        if name not in self._held or len(self._held[name]) < length:
            self._held[name] = np.empty(length + length // 8, np.uint8)
        return self._held[name][:length].view(dtype)


def _lay_out(names: Strings, used: Ints, sizes: Array) -> tuple[Strings, Ints]:
    """The used terms' names in order, and where each one's entries start.

    `sizes`, by term number, is overwritten with the same starts.
    """
    order = sort_strings(names)[0].astype(np.int64)
    used = used[order]
    bounds = np.zeros(len(used) + 1, np.int64)
    np.add.accumulate(sizes[used], dtype=np.int64, out=bounds[1:])
    sizes[used] = bounds[:-1]
    return names.take(order), bounds


def _statistics(*values: Array) -> Arrays:
    return dict(zip(STATISTICS, map(narrow, values), strict=True))


def invert_weights(terms: Strings, starts: Ints, numbers: Numbers, weights: Floats) -> Inversion:
    """Document d has the distinct terms numbers[starts[d]:starts[d + 1]]."""
    cursors = np.bincount(numbers, minlength=len(terms)).astype(np.int64, copy=False)
    used = np.flatnonzero(cursors)
    terms, bounds = _lay_out(terms.take(used), used, cursors)
    documents, moved = transpose(starts, numbers, weights, cursors)
    documents, moved = documents.astype(np.uint16), moved.astype(np.float32)
    lists = PlainLists(terms, bounds, documents, moved, len(starts) - 1)
    distinct = np.diff(starts)
    return Inversion(lists, _statistics(distinct, distinct, distinct > 0, np.zeros_like(distinct)))


class TextInverter:
    """Inverts chunks of texts. Each thread keeps its reader, to stem a word only once."""

    def __init__(
        self,
        analyzer: Analyzer,
        fields: Mapping[str, int] | None,
        positions: bool,
        sections: bool,
        stemmers: frozenset[str],
    ) -> None:
        """Words as written are kept if there are versions of `stemmers` to record with them."""
        self.analyzer, self.fields = analyzer, fields
        self.positions, self.sections, self.stemmers = positions, sections, stemmers
        self.local = threading.local()

    def __call__(self, documents: list[Any], first: int) -> Inversion:
        reader = getattr(self.local, "reader", None)
        if reader is None:
            reader = self.local.reader = self.analyzer.reader()
            self.local.workspace = Workspace()
        elif len(reader) > MAX_READER_TERMS or reader.refined_words < KEPT_FROM * len(reader):
            reader.forget()
        if not self.fields:
            return self._leaf(reader, self._read(reader, documents, first))._replace(
                stemmers=self.stemmers
            )
        columns = split_fields(documents, first, self.fields)
        read = [self._read_field(reader, column, first) for column in columns]
        repeats = np.array(list(self.fields.values()), np.int64)
        whole = _invert(self.local.workspace, _spelling(reader), len(reader), read, repeats)
        leaves = enumerate(read if self.sections else ())
        return whole._replace(
            sections={field_section(number): self._leaf(reader, each) for number, each in leaves},
            stemmers=self.stemmers,
        )

    def _leaf(self, reader: TermReader, tokens: Tokens) -> Inversion:
        workspace = self.local.workspace
        leaf = _invert(workspace, _spelling(reader), len(reader), [tokens], _ONCE, self.positions)
        if tokens.written is None:
            return leaf
        return leaf._replace(sections={WORDS: _invert_words(workspace, reader, tokens.written)})

    def _read(self, reader: TermReader, texts: list[Any], first: int) -> Tokens:
        return reader.read_tokens(texts, first, positions=self.positions, words=bool(self.stemmers))

    def _read_field(self, reader: TermReader, values: list[str | list[str]], first: int) -> Tokens:
        """Here a list holds texts. Each is read alone, so that no n-gram joins two."""
        if list not in set(map(type, values)):
            return self._read(reader, values, first)
        lists = [[value] if isinstance(value, str) else value for value in values]
        items = self._read(reader, [text for texts in lists for text in texts], first)
        counts = np.fromiter(map(len, lists), np.int64, len(lists))
        stops = np.cumsum(counts)
        spaces = counts - 1  # a list is as large as its texts with a space between each two
        return items._replace(
            ends=items.ends[stops - 1],
            sizes=np.add.reduceat(items.sizes, stops - counts) + spaces,
            positions=_spaced_positions(items, counts) if self.positions else None,
            written=items.written and items.written._replace(ends=items.written.ends[stops - 1]),
        )


def _spaced_positions(items: Tokens, counts: Ints) -> Numbers:
    """Positions in documents that have `counts` items each, with a gap after every item."""
    lengths = np.diff(items.ends, prepend=0)
    within: Array | None = items.positions
    if within is None:
        within = np.arange(len(items.terms)) - np.repeat(items.ends - lengths, lengths)
    widths = np.zeros(len(lengths), np.int64)
    widths[lengths > 0] = within[items.ends[lengths > 0] - 1].astype(np.int64) + 1 + ITEM_GAP
    starts = np.cumsum(widths) - widths
    starts -= np.repeat(starts[np.cumsum(counts) - counts], counts)
    positions: Array = within + np.repeat(starts, lengths)
    if positions.max(initial=0) >> 32:
        raise ValueError("a field's list holds at most a million texts, unless positions=False")
    return positions.astype(np.uint32)


def _spelling(reader: TermReader) -> Spelling:
    return lambda numbers: Strings(*reader.vocabulary(numbers))


def _invert_words(workspace: Workspace, reader: TermReader, written: Written) -> Inversion:
    """A word has two numbers here: a list of terms can hold it unstemmed beside a text's stem."""
    keys, terms, ends = written
    term_of = np.empty(2 * len(reader), np.uint32)
    key_words(keys, terms, term_of)
    spell = _spelling(reader)

    def spell_entries(used: Ints) -> Strings:
        differ = used & 1 == 1
        return entries_of(spell(used >> 1), spell(term_of[used[differ]].astype(np.int64)), differ)

    tokens = Tokens(keys, ends, np.zeros_like(ends), None, None)
    return _invert(workspace, spell_entries, len(term_of), [tokens], _ONCE)


def _invert(
    workspace: Workspace,
    spell: Spelling,
    terms_known: int,
    fields: Sequence[Tokens],
    repeats: Ints,
    with_positions: bool = False,
) -> Inversion:
    """Field f counts repeats[f] times. Only a lone field can keep its positions."""
    documents = len(fields[0].ends)
    bounds = np.zeros((len(fields), documents + 1), np.int64)
    bounds[:, 1:] = [field.ends for field in fields]
    tokens = fields[0].terms
    if len(fields) > 1:
        bounds[1:] += np.cumsum(bounds[:-1, -1])[:, None]
        tokens = np.concatenate([each.terms for each in fields])
    cursors = occurrences(tokens, terms_known)
    used = (cursors > 0).nonzero()[0]
    terms, firsts = _lay_out(spell(used), used, cursors)
    lengths = repeats @ (bounds[:, 1:] - bounds[:, :-1])
    longest, given = int(lengths.max()), fields[0].positions if with_positions else None
    last = longest - 1 if given is None else int(given.max(initial=0))
    mark = max(last, 1) if with_positions else len(fields) - 1
    places = workspace.empty("places", len(tokens), np.min_scalar_type(mark << 16 | 0xFFFF))
    sort_places(tokens, bounds, given, cursors, places)
    positions = None
    if with_positions:
        every = shrinking(len(places), np.min_scalar_type(mark))
        positions = firsts, np.right_shift(places, 16, out=every, casting="unsafe")
    holders = workspace.empty("holders", len(tokens), np.uint16)
    counts = workspace.empty("counts", len(tokens), np.uint16 if longest < 1 << 16 else np.int64)
    starts = count_places(places, firsts, repeats, holders, counts)
    holders, counts = holders[: starts[-1]], counts[: starts[-1]]
    measures = np.zeros((documents, 2), counts.dtype)
    measure_documents(holders, counts, measures)
    distinct, max_tf = measures.T.copy()
    holders = shrinking_copy(holders, np.uint16)
    counts = shrinking_copy(counts, narrow(max_tf).dtype)
    sizes = repeats @ np.array([field.sizes for field in fields])
    lists = PlainLists(terms, starts, holders, counts, documents, positions)
    return Inversion(lists, _statistics(lengths, distinct, max_tf, sizes))
