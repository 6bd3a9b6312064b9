"""Documents to the terms, lists and statistics of a segment."""

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from termspace._arrays import Array, Arrays, Floats, Ints, Numbers
from termspace.analysis import Analyzer
from termspace.postings._invert import transpose
from termspace.postings._lists import Lists
from termspace.postings._sorting import sort_strings
from termspace.postings._strings import Strings
from termspace.postings._tokens import encode_places, occurrences, sort_places
from termspace.postings.segment import STATISTICS, narrow

# Each chunk costs a pass over its reader's vocabulary, so start afresh when that has grown large.
MAX_READER_TERMS = 1 << 20


class Inverted(NamedTuple):
    terms: Strings
    lists: Lists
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


def invert_weights(terms: Strings, starts: Ints, numbers: Numbers, weights: Floats) -> Inverted:
    """Document d has the distinct terms numbers[starts[d]:starts[d + 1]]."""
    cursors = np.bincount(numbers, minlength=len(terms)).astype(np.int64, copy=False)
    used = np.flatnonzero(cursors)
    terms, bounds = _lay_out(terms.take(used), used, cursors)
    lists = Lists.encode(bounds, *transpose(starts, numbers, weights, cursors), True)
    distinct = np.diff(starts)
    return Inverted(
        terms, lists, _statistics(distinct, distinct, distinct > 0, np.zeros_like(distinct))
    )


class TextInverter:
    """Inverts chunks of texts. Each thread keeps its reader, to stem a word only once."""

    def __init__(self, analyzer: Analyzer, fields: Mapping[str, int] | None) -> None:
        self.analyzer = analyzer
        self.fields = fields
        self.local = threading.local()

    def __call__(self, documents: list[Any], first: int) -> Inverted:
        reader = getattr(self.local, "reader", None)
        if reader is None or len(reader) > MAX_READER_TERMS:
            reader = self.local.reader = self.analyzer.reader()
        columns = _split_fields(documents, first, self.fields) if self.fields else [documents]
        repeats = np.array(list(self.fields.values()) if self.fields else [1], np.int64)
        tokens, ends, sizes = zip(*(reader.read(texts, first) for texts in columns), strict=True)
        bounds = np.zeros((len(columns), len(documents) + 1), np.int64)
        bounds[:, 1:] = ends
        bounds[1:] += np.cumsum(bounds[:-1, -1])[:, None]
        together = np.concatenate(tokens) if len(tokens) > 1 else tokens[0]
        cursors = occurrences(together, len(reader))
        used = np.flatnonzero(cursors > 0)
        terms, starts = _lay_out(Strings(*reader.vocabulary(used)), used, cursors)
        lengths = repeats @ np.diff(bounds)
        places = sort_places(together, bounds, cursors)
        lists, distinct, max_tf = encode_places(places, starts, repeats, lengths)
        return Inverted(
            terms, lists, _statistics(lengths, distinct, max_tf, repeats @ np.array(sizes))
        )


def _split_fields(documents: list[Any], first: int, fields: Mapping[str, int]) -> list[list[Any]]:
    for position, document in enumerate(documents, first):
        if type(document) is not dict and not isinstance(document, Mapping):
            raise TypeError(
                f"document {position} is {type(document).__name__}; "
                f"this index takes mappings with the fields {list(fields)}"
            )
        if not document.keys() <= fields.keys():
            unknown = next(name for name in document if name not in fields)
            raise ValueError(
                f"document {position} has the field {unknown!r}; the fields are {list(fields)}"
            )
    return [
        ["" if (text := document.get(name)) is None else text for document in documents]
        for name in fields
    ]
