"""Writing one segment from adjacent ones, or from drafts."""

from collections.abc import Sequence
from operator import call

import numpy as np

from termspace._base.arrays import Array, Arrays, Bytes, Ints, Scores
from termspace._base.batches import map_in_order
from termspace.columns.table import MetadataTable
from termspace.postings._dictionary import encode_dictionary
from termspace.postings._lists import PADDING
from termspace.postings._writer import encode_lists
from termspace.segments.ids import Ids
from termspace.segments.segment import STATISTICS, assemble, narrow
from termspace.segments.snapshot import BLOCK_POSTINGS, Part, Snapshot
from termspace.segments.stored import StoredTexts
from termspace.weighting import DEFAULT, Weighting
from termspace.weighting.basis import Basis, can_be_saved
from termspace.weighting.collection import Collection
from termspace.weighting.norms import exact_sum
from termspace.weighting.runs import Run
from termspace.weighting.shapes import Shape, TfIdf, declared

_MANY_IDS = 1 << 16


def saved_shape(weighting: Weighting, collection: Collection) -> Shape:
    """The shape that levels are set for: the weighting's own if it can be, or else BM25's."""
    run, model = Run(collection, None), declared(weighting)
    shape = model and model.document_shape(run)
    return shape if shape and can_be_saved(shape) else saved_shape(DEFAULT, collection)


def merge(parts: Sequence[Part], shape: Shape, threads: int = 1) -> Part:
    """One segment of the parts' live documents, in their order."""
    snapshot = Snapshot(parts)
    segments = [part.segment for part in snapshot.parts]
    keeps = [None if part.is_deleted is None else ~part.is_deleted for part in snapshot.parts]
    has_deleted = snapshot.documents < snapshot.span

    def live(arrays: list[Array]) -> Array:
        joined = np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
        return joined[snapshot.is_live] if has_deleted else joined

    ids = Ids.concatenate([segment.ids for segment in segments])
    ids = ids.take(snapshot.live.astype(np.int64)) if has_deleted else ids
    if ids.kind is str and len(ids) > _MANY_IDS and threads > 1:
        # Neither sort can be split, but they can run side by side.
        list(map_in_order(call, (lambda: snapshot.vocabulary, ids.first_repeat), threads))
    statistics = {name: live([each.statistic(name) for each in segments]) for name in STATISTICS}
    if has_deleted:
        statistics = {name: narrow(values) for name, values in statistics.items()}

    norms = None
    if isinstance(shape.x, int):
        collection = Collection(snapshot)
        norm = Run(collection, None).named(shape.tfidf, shape.x)
        x = norms = live([each.values for each in collection.part_norms(norm)])
    else:
        x = np.ones(len(ids)) if shape.x is None else statistics[shape.x]
    total = None if norms is None else exact_sum(norms)
    basis = Basis.fitted(shape, x[statistics["length"] > 0], total)
    weighted = segments[0].is_weighted
    lists, terms = _merge_lists(snapshot, shape.tfidf, basis.scales(x), weighted, threads)

    kept = list(zip(segments, keeps, strict=True))
    texts = [(segment.texts, keep) for segment, keep in kept if segment.texts is not None]
    segment = assemble(
        lists,
        statistics,
        ids,
        MetadataTable.concatenate([(segment.metadata, keep) for segment, keep in kept]),
        StoredTexts.concatenate(texts) if texts else None,
        norms,
        {"terms": terms, "weighted": weighted, "basis": basis.facts()},
    )
    segment.derived["basis"] = basis
    return Part(segment)


def _merge_lists(
    snapshot: Snapshot, tfidf: TfIdf, scales: Scores, weighted: bool, threads: int
) -> tuple[Arrays, int]:
    """The arrays of the lists and their dictionary, and the number of terms."""
    terms, _, selection = snapshot.vocabulary
    df, renumbered = snapshot.vocabulary.df, None
    if snapshot.documents < snapshot.span:
        renumbered = np.cumsum(snapshot.is_live, dtype=np.uint32) - np.uint32(1)
        terms, df = terms.take(np.flatnonzero(df)), df[df > 0]

    def encode(some: tuple[int, int]) -> tuple[Bytes, Ints]:
        starts, documents, values = selection.read(*some)
        if renumbered is not None:
            starts, documents = np.unique(starts), renumbered.take(documents)
        heights = tfidf.local_weights.heights(values, documents, scales)
        return encode_lists(starts, documents, values, heights, snapshot.documents, weighted)

    data, sizes = bytearray(), [np.empty(0, np.int64)]  # a bytearray grows without a second copy
    for lists, more in map_in_order(encode, selection.ranges(BLOCK_POSTINGS), threads):
        data += lists.data
        sizes.append(more)
    data += PADDING
    dictionary = encode_dictionary(terms, df, np.concatenate(sizes))
    return dictionary | {"data": np.frombuffer(data, np.uint8)}, len(terms)
