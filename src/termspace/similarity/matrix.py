"""Documents as weighted vectors: the rows of the document-term matrix."""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Floats, Ints, Numbers, Scores
from termspace._base.batches import map_in_order
from termspace._base.lazy import lazy
from termspace.postings.terms import merge_terms
from termspace.segments.forward import Rows, counts, live_df
from termspace.segments.snapshot import BLOCK_POSTINGS, Postings, Snapshot
from termspace.weighting._sums import frequencies, run_norms
from termspace.weighting.collection import Collection
from termspace.weighting.model import Weighting
from termspace.weighting.runs import Norm
from termspace.weighting.views import SLICE, IndexedDocuments, weigh_postings

__all__ = ["Lexicon", "Rows", "document_vectors", "local_counts", "weigh_rows", "weighted_rows"]


class Lexicon:
    """Some of a collection's terms, ascending, with their frequencies."""

    def __init__(self, collection: Collection, terms: Strings) -> None:
        self.collection, self.terms = collection, terms

    @lazy
    def names(self) -> list[str]:
        return self.terms.tolist()

    @lazy
    def df(self) -> Ints:
        df = np.zeros(len(self.terms), np.int64)
        for part in self.collection.snapshot.parts:
            found = part.segment.terms.find(self.terms)
            df[found >= 0] += live_df(part, found[found >= 0])
        return df

    @lazy
    def cf(self) -> Floats:
        return self.collection.term_frequencies(self.names)[1]


class _WholeLexicon(Lexicon):
    @lazy
    def df(self) -> Ints:
        return self.collection.vocabulary_df


class _RowTerms(IndexedDocuments):
    """Whole documents as a formula sees them, so that their norms need no pass over the index."""

    def __init__(self, lexicon: Lexicon, numbers: Numbers, rows: Rows) -> None:
        super().__init__(lexicon.collection, np.repeat(numbers, np.diff(rows.starts)))
        self.tf = rows.weights.astype(np.float64)
        self._lexicon, self._rows = lexicon, rows

    @lazy
    def df(self) -> Floats:
        return self._lexicon.df.take(self._rows.terms).astype(np.float64)

    @lazy
    def cf(self) -> Floats:
        return self._lexicon.cf.take(self._rows.terms)

    def norms(self, norm: Norm) -> Floats:
        return run_norms(self._rows.starts, self.weights_in(norm), norm.order)


def weigh_rows(weighting: Weighting, lexicon: Lexicon, numbers: Numbers, raw: Rows) -> Rows:
    """The documents `numbers`, whose counts are `raw`, under a weighting."""
    weights = np.empty(len(raw.terms))
    cuts = raw.starts.searchsorted(np.append(np.arange(0, len(weights), SLICE), len(weights)))
    for first, last in pairwise(dict.fromkeys(cuts.tolist())):
        span = slice(raw.starts[first], raw.starts[last])
        rows = Rows(raw.starts[first : last + 1] - span.start, raw.terms[span], raw.weights[span])
        terms = _RowTerms(lexicon, numbers[first:last], rows)
        weights[span] = terms.weigh(weighting, "document_weights")
    return raw._replace(weights=weights)


def _by_part(snapshot: Snapshot, numbers: Numbers) -> Iterator[tuple[int, Rows]]:
    """The counts of the documents in each part that has some, in ascending order of documents."""
    ascending = np.sort(numbers)
    cuts = ascending.searchsorted(np.array(snapshot.bases, np.uint32)).tolist()
    for at, (first, last) in enumerate(pairwise(cuts)):
        if first < last:
            segment, local = snapshot.parts[at].segment, ascending[first:last] - snapshot.bases[at]
            whole = len(local) == len(segment) and (local[1:] > local[:-1]).all()
            yield at, counts(segment) if whole else counts(segment).take(local)


def _in_order(numbers: Numbers, pieces: list[Rows]) -> Rows:
    rows = Rows.stack(pieces)
    if (numbers[1:] >= numbers[:-1]).all():
        return rows
    return rows.take(np.argsort(np.argsort(numbers)))


def weighted_rows(
    collection: Collection, weighting: Weighting, numbers: Numbers | None = None
) -> Rows:
    """Live documents' float64 weights, by default of all; terms number the whole vocabulary.

    They ascend in each row. `starts` and `terms` may be the segment's own: do not write to them.
    """
    snapshot = collection.snapshot
    numbers = snapshot.live if numbers is None else np.asarray(numbers, np.uint32)
    if not len(numbers):
        return Rows.stack([])
    vocabulary = snapshot.vocabulary
    pieces = [
        rows if len(snapshot.parts) == 1 else rows.renumbered(vocabulary.slots[at])
        for at, rows in _by_part(snapshot, numbers)
    ]
    lexicon = _WholeLexicon(collection, vocabulary.terms)
    return weigh_rows(weighting, lexicon, numbers, _in_order(numbers, pieces))


class Columns(NamedTuple):
    """The whole matrix by terms: term t has documents[starts[t]:starts[t + 1]]."""

    starts: Ints
    documents: Numbers
    weights: Scores


def weighted_columns(collection: Collection, weighting: Weighting, threads: int) -> Columns:
    selection = collection.snapshot.vocabulary.selection
    size = selection.starts[-1]
    documents, weights = np.empty(size, np.uint32), np.empty(size, np.float32)

    def weigh(terms: tuple[int, int]) -> None:
        postings = Postings(*selection.read(*terms))
        span = slice(*selection.starts[list(terms)])
        df, cf = frequencies(postings.starts, postings.values)
        documents[span] = postings.documents
        weights[span] = weigh_postings(weighting, collection, postings, df, cf)

    blocks = selection.ranges(BLOCK_POSTINGS)
    for block in blocks[:1]:  # alone, or every thread would compute the norms
        weigh(block)
    deque(map_in_order(weigh, blocks[1:], threads), 0)
    return Columns(selection.starts, documents, weights)


def local_counts(collection: Collection, numbers: Numbers) -> tuple[Lexicon, Rows]:
    """Some documents' counts, over a lexicon of their own terms: the cost follows their size."""
    snapshot, groups, pieces = collection.snapshot, [], []
    for at, rows in _by_part(snapshot, numbers):
        used, places = np.unique(rows.terms, return_inverse=True)
        groups.append(snapshot.parts[at].segment.terms.take(used.astype(np.int64)))
        pieces.append(rows._replace(terms=places.astype(np.uint32)))
    if len(groups) == 1:
        return Lexicon(collection, groups[0]), _in_order(numbers, pieces)
    terms, slots = merge_terms(groups)
    return Lexicon(collection, terms), _in_order(numbers, list(map(Rows.renumbered, pieces, slots)))


def document_vectors(
    collection: Collection, weighting: Weighting, numbers: Numbers
) -> list[dict[str, float]]:
    """A few documents as mappings of term to weight, without building the whole vocabulary."""
    numbers = np.asarray(numbers, np.uint32)
    lexicon, raw = local_counts(collection, numbers)
    return weigh_rows(weighting, lexicon, numbers, raw).mappings(lexicon.names)
