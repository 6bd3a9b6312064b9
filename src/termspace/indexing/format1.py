"""Reading an index of format version 1. Its segments are converted in memory, as it is opened.

There a posting was a uint16 gap from the document before, and a uint8 count. A count of 0 was no
posting, and its gap was in units of 65,536 documents. A count of 255 stood for the next value in
`large`. Given weights lay in `weights`, with a count of 1.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Arrays
from termspace.columns.table import MetadataTable
from termspace.indexing.settings import Settings, VectorSettings
from termspace.indexing.writer import merger_for
from termspace.postings._lists import PlainLists
from termspace.postings._writer import MAX_DOCUMENTS
from termspace.segments.ids import Ids
from termspace.segments.segment import STATISTICS, Draft, blaming, checked_statistic, narrow
from termspace.segments.snapshot import Part, Snapshot
from termspace.segments.stored import StoredTexts
from termspace.storage import Commit
from termspace.storage.array_checks import take, take_offsets
from termspace.storage.bundle import Bundle, Verifying

_SKIP, _LARGE = 0, 255

PostingsReader = Callable[[Verifying, int], tuple[PlainLists, Arrays]]  # lists and statistics


def convert(commit: Commit, settings: Settings) -> Snapshot:
    """The commit's live documents as segments of today's format."""
    merger, parts = merger_for(settings), list[Part]()
    weighted = isinstance(settings, VectorSettings)
    for part, bundle in _parts(commit, partial(_postings, weighted=weighted)):
        for piece in filter(len, _pieces(part)):
            parts.append(merger.merged([piece], parts))
        bundle.release_pages()
    return Snapshot(parts)


def documents(commit: Commit) -> Snapshot:
    """The commit's ids, metadata and texts where they lie, without their postings."""

    def nothing(arrays: Verifying, size: int) -> tuple[PlainLists, Arrays]:
        empty = np.empty(0, np.uint32)
        return PlainLists(Strings.encode([]), np.zeros(1, np.int64), empty, empty, size), {}

    return Snapshot(part for part, _ in _parts(commit, nothing))


def _parts(commit: Commit, read: PostingsReader) -> Iterator[tuple[Part, Bundle]]:
    for name, deletions in commit.content["segments"]:
        bundle = commit.bundles[name]
        with blaming(bundle.path):
            part = Part(_draft(bundle.arrays, read))
        if deletions is not None:
            with blaming(commit.bundles[deletions].path):
                part = Part.from_bundle(part.segment, commit.bundles[deletions])
        yield part, bundle


def _pieces(part: Part) -> Iterator[Part]:
    """A segment could hold more documents then. Its postings are dealt out in one sort."""
    whole, size = part.segment, len(part.segment)
    if size <= MAX_DOCUMENTS:
        yield part
        return
    assert isinstance(whole.lists, PlainLists)
    documents, values = whole.lists.arrays
    terms = np.arange(len(whole.lists.df), dtype=np.uint32).repeat(whole.lists.df)
    owners = (documents // MAX_DOCUMENTS).astype(np.uint16)
    firsts = range(0, size, MAX_DOCUMENTS)
    ends = np.bincount(owners, minlength=len(firsts)).cumsum()
    for first, own in zip(firsts, np.split(owners.argsort(kind="stable"), ends[:-1]), strict=True):
        last, keep = min(first + MAX_DOCUMENTS, size), np.zeros(size, np.bool_)
        keep[first:last] = True
        held, df = np.unique(terms[own], return_counts=True)
        names, starts = whole.lists.terms.take(held.astype(np.int64)), np.append(0, df.cumsum())
        draft = Draft(
            PlainLists(names, starts, documents[own] - np.uint32(first), values[own], last - first),
            {name: whole.statistic(name)[first:last] for name in STATISTICS},
            whole.ids.take(np.arange(first, last)),
            MetadataTable.concatenate([(whole.metadata, keep)]),
            whole.texts and StoredTexts.concatenate([(whole.texts, keep)]),
            {},
        )
        deleted = part.deleted[slice(*part.deleted.searchsorted([first, last]))]
        yield Part(draft, deleted - np.uint32(first))


def _draft(arrays: Verifying, read: PostingsReader) -> Draft:
    size, texts = len(arrays["documents.length"]), arrays.group("texts")
    return Draft(
        *read(arrays, size),
        Ids.from_arrays(arrays.group("ids"), size),
        MetadataTable.from_arrays(arrays.group("metadata"), size),
        StoredTexts.from_arrays(texts, size) if texts else None,
        {},
    )


def _postings(arrays: Verifying, size: int, weighted: bool) -> tuple[PlainLists, Arrays]:
    statistics = {
        name: checked_statistic(take(arrays, f"documents.{name}", "u1", "u2", "u4", "f8"), size)
        for name in STATISTICS
    }
    terms = Strings(take(arrays, "terms.data", "u1"), take(arrays, "terms.offsets", "i8"))
    terms.check(ascending=True)
    lists = _lists(arrays.group("lists"), terms, size, weighted)
    if statistics["distinct"].sum(dtype=np.float64) != lists.postings:
        raise ValueError("the documents' statistics do not match the postings")
    return lists, statistics


def _lists(arrays: Arrays, terms: Strings, size: int, weighted: bool) -> PlainLists:
    counts, df = take(arrays, "counts", "u1"), take(arrays, "df", "u4")
    starts, is_posting = take_offsets(arrays, "starts", len(counts)), counts != _SKIP
    bounds = np.append(0, np.cumsum(df, dtype=np.int64))
    if len(df) != len(terms) or not df.all() or bounds[-1] != np.count_nonzero(is_posting):
        raise ValueError("the posting arrays differ in length")
    # One running sum for all the lists, in 32 bits that wrap round; then less each list's start.
    sums = take(arrays, "gaps", "u2").astype(np.uint32)
    sums[~is_posting] <<= 16
    np.cumsum(sums, out=sums)
    documents = sums[is_posting]
    documents -= np.repeat(np.where(starts[:-1] > 0, sums[starts[:-1] - 1], 0), df)
    rises = documents[1:] > documents[:-1]
    rises[bounds[1:-1] - 1] = True
    if not rises.all() or documents.max(initial=0) >= size:
        raise ValueError("the postings are malformed")
    values = _weights(arrays, is_posting) if weighted else _counts(arrays, counts[is_posting])
    return PlainLists(terms, bounds, documents, values, size)


def _weights(arrays: Arrays, is_posting: Array) -> Array:
    weights: Array = take(arrays, "weights", "f4")[is_posting]
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("a weight is out of range")
    return weights


def _counts(arrays: Arrays, counts: Array) -> Array:
    large, is_large = take(arrays, "large", "f8"), counts == _LARGE
    if len(large) != np.count_nonzero(is_large) or not ((large >= _LARGE) & (large < 2**53)).all():
        raise ValueError("the table of large counts does not match the postings")
    counts = counts.astype(narrow(large).dtype, copy=False)
    counts[is_large] = large
    return counts
