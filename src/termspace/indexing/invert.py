"""Documents to the terms, lists and statistics of a segment."""

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Array, Arrays, Floats, Ints, Numbers
from termspace.analysis import Analyzer, TermReader
from termspace.indexing._tokens import count_places, occurrences, sort_places
from termspace.postings._invert import transpose
from termspace.postings._lists import PlainLists
from termspace.segments.fields import split_fields
from termspace.segments.segment import STATISTICS, narrow

# Each chunk costs a pass over its reader's vocabulary, so start afresh when that has grown large.
MAX_READER_TERMS = 1 << 20


class Inversion(NamedTuple):
    lists: PlainLists
    statistics: Arrays


def _lay_out(names: Strings, used: Ints, sizes: Array) -> tuple[Strings, Ints]:
    """The used terms' names in order, and where each one's entries start.

    `sizes`, by term number, is overwritten with the same starts.
    """
    order = sort_strings(names)[0].astype(np.int64)
    used = used[order]
    bounds = np.append(0, np.cumsum(sizes[used], dtype=np.int64))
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

    def __init__(self, analyzer: Analyzer, fields: Mapping[str, int] | None) -> None:
        self.analyzer = analyzer
        self.fields = fields
        self.local = threading.local()

    def __call__(self, documents: list[Any], first: int) -> Inversion:
        reader = getattr(self.local, "reader", None)
        if reader is None or len(reader) > MAX_READER_TERMS:
            reader = self.local.reader = self.analyzer.reader()
        if self.fields:
            columns = split_fields(documents, first, self.fields)
            read = [_read_field(reader, column, first) for column in columns]
        else:
            read = [reader.read(documents, first)]
        repeats = np.array(list(self.fields.values()) if self.fields else [1], np.int64)
        tokens, ends, sizes = zip(*read, strict=True)
        bounds = np.zeros((len(read), len(documents) + 1), np.int64)
        bounds[:, 1:] = ends
        bounds[1:] += np.cumsum(bounds[:-1, -1])[:, None]
        together = np.concatenate(tokens) if len(tokens) > 1 else tokens[0]
        cursors = occurrences(together, len(reader))
        used = np.flatnonzero(cursors > 0)
        terms, starts = _lay_out(Strings(*reader.vocabulary(used)), used, cursors)
        lengths = repeats @ np.diff(bounds)
        places = sort_places(together, bounds, cursors)
        starts, holders, counts, distinct, max_tf = count_places(
            places, starts, repeats, len(documents)
        )
        lists = PlainLists(
            terms, starts, holders, counts.astype(narrow(max_tf).dtype), len(documents)
        )
        return Inversion(lists, _statistics(lengths, distinct, max_tf, repeats @ np.array(sizes)))


def _read_field(
    reader: TermReader, values: list[str | list[str]], first: int
) -> tuple[Numbers, Ints, Ints]:
    """As `reader.read`, but a list holds texts. Each is read alone, so no n-gram joins two."""
    if list not in set(map(type, values)):
        return reader.read(values, first)
    lists = [[value] if isinstance(value, str) else value for value in values]
    tokens, ends, sizes = reader.read([text for texts in lists for text in texts], first)
    counts = np.fromiter(map(len, lists), np.int64, len(lists))
    stops = np.cumsum(counts)
    spaces = counts - 1  # a list is as large as its texts with a space between each two
    return tokens, ends[stops - 1], np.add.reduceat(sizes, stops - counts) + spaces
