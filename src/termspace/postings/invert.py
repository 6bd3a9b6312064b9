"""Documents to the terms, lists and statistics of a segment."""

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from termspace._arrays import Array, Arrays, Floats, Ints, Numbers
from termspace.analysis import Analyzer
from termspace.postings._invert import count_terms, summarise, transpose
from termspace.postings._lists import Lists
from termspace.postings._sorting import sort_strings
from termspace.postings._strings import Strings
from termspace.postings.segment import narrow

# Each chunk costs a pass over its reader's vocabulary, so start afresh when that has grown large.
MAX_READER_TERMS = 1 << 20


class Inverted(NamedTuple):
    terms: Strings
    lists: Lists
    statistics: Arrays


def invert(
    terms: Strings, starts: Ints, numbers: Numbers, values: Floats, sizes: Array, weighted: bool
) -> Inverted:
    """Invert vectors: document d has the distinct terms numbers[starts[d]:starts[d + 1]]."""
    lengths, largest, df = summarise(starts, values, numbers, len(terms))
    used = np.flatnonzero(df)
    used = used[sort_strings(terms.take(used))[0]]
    bounds = np.append(0, np.cumsum(df[used]))
    cursors = np.empty(len(terms), np.int64)
    cursors[used] = bounds[:-1]
    lists = Lists.encode(bounds, *transpose(starts, numbers, values, cursors), weighted)
    distinct = np.diff(starts)
    statistics = {
        "length": distinct if weighted else lengths,
        "distinct": distinct,
        "max_tf": distinct > 0 if weighted else largest,
        "size": sizes,
    }
    return Inverted(
        terms.take(used), lists, {name: narrow(each) for name, each in statistics.items()}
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
        repeats = np.array(list(self.fields.values()) if self.fields else [1], np.float64)
        tokens, ends, sizes = zip(*(reader.read(texts, first) for texts in columns), strict=True)
        bounds = np.zeros((len(columns), len(documents) + 1), np.int64)
        bounds[:, 1:] = ends
        bounds[1:] += np.cumsum(bounds[:-1, -1])[:, None]
        terms = Strings(*reader.vocabulary())
        together = np.concatenate(tokens) if len(tokens) > 1 else tokens[0]
        vectors = count_terms(together, bounds, repeats, len(terms))
        size = (repeats[:, None] * np.array(sizes)).sum(axis=0)
        return invert(terms, *vectors, size, weighted=False)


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
