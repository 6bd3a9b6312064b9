"""A stream of documents to a stream of drafts of segments, on several threads."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from termspace._base.batches import iterate, iterate_detached, map_in_order
from termspace._base.missing import refusing_missing
from termspace.columns.table import MetadataTable, kinds_with
from termspace.indexing.invert import Inversion
from termspace.segments._texts import take_chunk, total_length
from termspace.segments.ids import IdRange, Ids
from termspace.segments.segment import Draft
from termspace.segments.snapshot import Part
from termspace.segments.stored import StoredTexts

# Large enough to hide each chunk's Python, small enough for the cache and for Ctrl-C.
CHUNK_CHARACTERS = 6 << 20
CHUNK_DOCUMENTS = 1 << 16

Inverter = Callable[[list[Any], int], Inversion]


class Chunk(NamedTuple):
    first: int  # the position of its first document in the input
    documents: list[Any]
    ids: Ids
    metadata: MetadataTable


def _characters(document: object) -> int:
    """Roughly how much text a document holds."""
    if isinstance(document, Mapping):
        return sum(map(_characters, document.values())) + 8 * len(document)
    if isinstance(document, list | tuple | np.ndarray):
        return total_length(list(document), lambda item: 0) + 2 * len(document)
    return len(document) if isinstance(document, str) else 0


def _refuse_sets(**paired: Any) -> None:
    given = {name: values for name, values in paired.items() if values is not None}
    for name, values in given.items():
        if len(given) > 1 and isinstance(values, set | frozenset):
            raise TypeError(f"{name} are paired by position, and a set has no order: give a list")


def _take_beside(name: str, values: Iterator[Any], first: int, count: int) -> list[Any]:
    taken = list(islice(values, count))
    if len(taken) < count:
        raise ValueError(f"fewer {name} than documents: document {first + len(taken)} has none")
    return taken


def read_chunks(
    documents: Any,
    ids: Any,
    metadata: Any,
    *,
    next_id: int = 0,
    id_kind: type | None = None,
    metadata_kinds: Mapping[str, str] | None = None,
) -> Iterator[Chunk]:
    """Cut the user's iterables into chunks. Without ids, they count from `next_id`."""
    _refuse_sets(documents=documents, ids=ids, metadata=metadata)
    rest = documents if type(documents) is list else iterate_detached("documents", documents)
    rest_ids = None if ids is None else iterate("ids", ids)
    rest_rows = None if metadata is None else iterate_detached("metadata", metadata)
    kinds = dict(metadata_kinds or {})
    first = 0
    while True:
        chunk, are_plain = take_chunk(rest, first, CHUNK_DOCUMENTS, CHUNK_CHARACTERS, _characters)
        if not (size := len(chunk)):
            break
        if not are_plain:
            chunk = list(refusing_missing("document", chunk, first))
        if rest_ids is None:
            chunk_ids: Ids = IdRange(next_id + first, size)
        else:
            chunk_ids = Ids.of(_take_beside("ids", rest_ids, first, size), id_kind, first)
            id_kind = chunk_ids.kind
        if rest_rows is None:
            columns = MetadataTable.from_arrays({}, size)
        else:
            rows = _take_beside("metadata rows", rest_rows, first, size)
            columns = MetadataTable.build(rows, first, kinds)
            kinds = kinds_with(kinds, [columns])
        yield Chunk(first, chunk, chunk_ids, columns)
        first += size
    for name, left in (("ids", rest_ids), ("metadata rows", rest_rows)):
        if left is not None and list(islice(left, 1)):
            raise ValueError(f"more {name} than the {first} documents")


def _draft(
    inverted: Inversion, ids: Ids, metadata: MetadataTable, texts: StoredTexts | None
) -> Draft:
    sections = {
        name: _draft(each, IdRange(0, len(ids)), MetadataTable.from_arrays({}, len(ids)), None)
        for name, each in inverted.sections.items()
    }
    return Draft(
        inverted.lists, inverted.statistics, ids, metadata, texts, sections, inverted.stemmers
    )


def build_parts(
    chunks: Iterator[Chunk], inverter: Inverter, *, store: bool, threads: int
) -> Iterator[Part]:
    """One draft for each chunk, in order."""

    def build(chunk: Chunk) -> Part:
        inverted = inverter(chunk.documents, chunk.first)
        texts = StoredTexts.build(chunk.documents) if store else None
        return Part(_draft(inverted, chunk.ids, chunk.metadata, texts))

    return map_in_order(build, chunks, threads)
