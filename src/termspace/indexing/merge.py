"""Writing one segment from adjacent ones, or from drafts."""

from collections.abc import Sequence
from operator import call

import numpy as np

from termspace._base.arrays import Array, Arrays, Bytes, Ints, Scores
from termspace._base.batches import map_in_order
from termspace.columns.table import MetadataTable
from termspace.postings._dictionary import encode_dictionary
from termspace.postings._lists import PADDING, PlainLists
from termspace.postings._positions import encode_positions
from termspace.postings._writer import encode_lists
from termspace.segments.ids import Ids
from termspace.segments.segment import STATISTICS, assemble, narrow
from termspace.segments.snapshot import BLOCK_POSTINGS, Part, Snapshot
from termspace.segments.stored import StoredTexts
from termspace.weighting import DEFAULT, Weighting
from termspace.weighting.basis import Basis, can_be_saved
from termspace.weighting.collection import Collection
from termspace.weighting.norms import norm_arrays
from termspace.weighting.runs import Run
from termspace.weighting.shapes import Shape, TfIdf, declared

_MANY_IDS = 1 << 16
_DISCARD_EVERY = 16  # ranges of terms


def saved_shape(weighting: Weighting, collection: Collection) -> Shape:
    """The shape that levels are set for: the weighting's own if it can be, or else BM25's."""
    run, model = Run(collection, None), declared(weighting)
    shape = model and model.document_shape(run)
    return shape if shape and can_be_saved(shape) else saved_shape(DEFAULT, collection)


def merge(parts: Sequence[Part], shape: Shape, threads: int = 1) -> Part:
    """One segment of the parts' live documents, in their order. It uses drafts up."""
    snapshot = Snapshot(parts, threads)
    segments = [part.segment for part in snapshot.parts]
    keeps = [None if part.is_deleted is None else ~part.is_deleted for part in snapshot.parts]
    has_deleted = snapshot.documents < snapshot.span

    def live(arrays: list[Array]) -> Array:
        joined = np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
        return joined[snapshot.is_live] if has_deleted else joined

    ids = Ids.concatenate([segment.ids for segment in segments])
    ids = ids.take(snapshot.live.astype(np.int64)) if has_deleted else ids
    if ids.kind is str and len(ids) > _MANY_IDS and threads > 1:
        # The ids' sort cannot be split, but it can run beside the terms'.
        list(map_in_order(call, (lambda: snapshot.vocabulary, ids.first_repeat), threads))
    statistics = {name: live([each.statistic(name) for each in segments]) for name in STATISTICS}
    if has_deleted or statistics["length"].dtype.kind == "f":  # searches read integers in place
        statistics = {name: narrow(values) for name, values in statistics.items()}

    norms = total = None
    if isinstance(shape.x, int):
        collection = Collection(snapshot)
        norm = Run(collection, None).named(shape.tfidf, shape.x)
        x = norms = live([each.values for each in collection.part_norms(norm)])
        total = collection.total_norm(norm)
    else:
        x = np.ones(len(ids)) if shape.x is None else statistics[shape.x]
    lengths = statistics["length"]
    basis = Basis.fitted(shape, x if lengths.all() else x[lengths > 0], total)
    weighted = segments[0].is_weighted
    lists, terms = _merge_lists(snapshot, shape.tfidf, basis.scales(x), weighted, threads)

    sections = {
        name: merge(each.parts, saved_shape(DEFAULT, Collection(each)), threads).segment
        for name, each in snapshot.sections.items()
    }
    kept = list(zip(segments, keeps, strict=True))
    texts = [(segment.texts, keep) for segment, keep in kept if segment.texts is not None]
    segment = assemble(
        lists,
        statistics,
        ids,
        MetadataTable.concatenate([(segment.metadata, keep) for segment, keep in kept]),
        StoredTexts.concatenate(texts) if texts else None,
        {} if norms is None else norm_arrays(norms),
        sections,
        {"terms": terms, "weighted": weighted, "basis": basis.facts()}
        | ({"stemmers": sorted(snapshot.stemmers)} if snapshot.stemmers else {}),
    )
    segment.derived["basis"] = basis
    return Part(segment)


def _merge_lists(
    snapshot: Snapshot, tfidf: TfIdf, scales: Scores, weighted: bool, threads: int
) -> tuple[Arrays, int]:
    """The arrays of the lists, their dictionary and their positions, and the number of terms."""
    terms, _, selection = snapshot.vocabulary
    df, renumbered = snapshot.vocabulary.df, None
    if snapshot.documents < snapshot.span:
        renumbered = np.cumsum(snapshot.is_live, dtype=np.uint32) - np.uint32(1)
        terms, df = terms.take(np.flatnonzero(df)), df[df > 0]

    def encode(some: tuple[int, int]) -> list[tuple[Bytes, Ints]]:
        if snapshot.has_positions:
            starts, documents, values, positions = selection.read_positions(*some)
        else:
            starts, documents, values = selection.read(*some)
        if renumbered is not None:
            starts, documents = np.unique(starts), renumbered.take(documents)
        heights = tfidf.local_weights.heights(values, documents, scales)
        encoded = [encode_lists(starts, documents, values, heights, snapshot.documents, weighted)]
        if snapshot.has_positions:
            encoded.append(encode_positions(starts, values, positions))
        return encoded

    lists, positions = streams = _Stream(), _Stream()
    ranges = selection.ranges(BLOCK_POSTINGS)
    for done, encoded in enumerate(map_in_order(encode, ranges, threads), 1):
        if done % _DISCARD_EVERY == 0:
            _discard_drafts(snapshot, before=ranges[done - 1][1])
        for stream, more in zip(streams, encoded, strict=False):
            stream.append(*more)
    data, sizes = lists.finished()
    arrays = encode_dictionary(terms, df, sizes) | {"data": data}
    if snapshot.has_positions:
        data, sizes = positions.finished()
        starts = np.zeros(len(sizes) + 1, np.uint64 if len(data) >> 32 else np.uint32)
        starts[1:] = np.cumsum(sizes)
        arrays |= {"positions.starts": starts, "positions.data": data}
    return arrays, len(terms)


def _discard_drafts(snapshot: Snapshot, before: int) -> None:
    """The drafts shrink as the segment grows, so that memory never holds both whole."""
    for part, slots in zip(snapshot.parts, snapshot.vocabulary.slots, strict=True):
        if isinstance(lists := part.segment.lists, PlainLists):
            lists.discard_before(int(slots.searchsorted(before)))


class _Stream:
    """Some bytes for each term, end to end."""

    def __init__(self) -> None:
        self.data = bytearray()  # which grows without a second copy
        self.sizes = [np.empty(0, np.int64)]

    def append(self, data: Bytes, sizes: Ints) -> None:
        self.data += data.data
        self.sizes.append(sizes)

    def finished(self) -> tuple[Bytes, Ints]:
        self.data += PADDING
        return np.frombuffer(self.data, np.uint8), np.concatenate(self.sizes)
