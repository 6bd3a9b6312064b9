"""Documents' raw vectors, derived from a segment's postings on first use."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Array, Ints, Numbers
from termspace.postings._invert import transpose_into
from termspace.segments.segment import Segment, blaming, narrow
from termspace.segments.snapshot import Part, Snapshot


def starts_of(sizes: Array) -> Ints:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=starts[1:])
    return starts


class Rows(NamedTuple):
    """Sparse vectors: row r has terms[starts[r]:starts[r + 1]] and their weights."""

    starts: Ints
    terms: Numbers
    weights: Array

    def take(self, rows: Array) -> "Rows":
        firsts = self.starts[:-1][rows]
        sizes = self.starts[1:][rows] - firsts
        starts = starts_of(sizes)
        entries = np.repeat(firsts - starts[:-1], sizes)
        entries += np.arange(len(entries))
        return Rows(starts, self.terms[entries], self.weights[entries])

    def renumbered(self, numbering: Array) -> "Rows":
        return self._replace(terms=numbering[self.terms].astype(np.uint32, copy=False))

    @staticmethod
    def stack(parts: Sequence["Rows"]) -> "Rows":
        if not parts:
            return Rows(np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0))
        if len(parts) == 1:
            return parts[0]
        return Rows(
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def mappings(self, names: list[str]) -> list[dict[str, float]]:
        terms, weights = list(map(names.__getitem__, self.terms.tolist())), self.weights.tolist()
        bounds = self.starts.tolist()
        return [
            dict(zip(terms[first:last], weights[first:last], strict=True))
            for first, last in pairwise(bounds)
        ]


def counts(segment: Segment) -> Rows:
    """Every document's counts, by the segment's own term numbers: as a rule, 5 bytes each."""
    if "counts" not in segment.derived:
        segment.derived["counts"] = _transpose(segment)
    rows: Rows = segment.derived["counts"]
    return rows


def _transpose(segment: Segment) -> Rows:
    vocabulary = Snapshot([Part(segment)]).vocabulary
    starts, largest = starts_of(segment.statistic("distinct")), segment.statistic("max_tf").max()
    _check_sizes(segment, starts[-1] == segment.lists.df.sum(dtype=np.int64))
    dtype = np.float32 if segment.is_weighted else narrow(np.array([largest])).dtype
    rows = Rows(starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], dtype))
    cursors = starts[:-1].copy()
    for first, postings in vocabulary.blocks():
        transpose_into(*postings, first, cursors, rows.terms, rows.weights)
    _check_sizes(segment, np.array_equal(cursors, starts[1:]))
    return rows


def _check_sizes(segment: Segment, agree: bool) -> None:
    with blaming(segment.bundle.path):
        if not agree:
            raise ValueError("its documents' numbers of terms are not those of its lists")


def live_df(part: Part, terms: Ints) -> Ints:
    """How many of a part's live documents hold each of these terms, without reading their lists."""
    df: Ints = part.segment.lists.df[terms].astype(np.int64)
    if not len(part.deleted):
        return df
    deleted, lost = part.segment.derived.get("deleted terms", (None, None))
    if deleted is not part.deleted:
        lost = np.sort(counts(part.segment).take(part.deleted).terms)
        part.segment.derived["deleted terms"] = part.deleted, lost
    wanted = terms.astype(np.uint32)
    df -= lost.searchsorted(wanted, "right") - lost.searchsorted(wanted, "left")
    return df
