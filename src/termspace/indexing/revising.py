"""Changing documents' metadata where they stand. Their postings and texts are not touched."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from termspace._base.arrays import Array
from termspace._base.batches import iterate, iterate_detached
from termspace.columns.column import Column
from termspace.columns.table import MetadataTable, kinds_with
from termspace.indexing.state import State
from termspace.segments.rows import by_part
from termspace.segments.snapshot import Snapshot


def update_metadata(state: State, ids: Any, metadata: Any) -> State:
    named, rows = list(iterate("ids", ids)), list(iterate_detached("metadata", metadata))
    if isinstance(ids, set | frozenset) and len(ids) > 1:
        raise TypeError("ids are paired with metadata by position, so they cannot be a set")
    if len(named) != len(rows):
        raise ValueError(f"there are {len(named)} ids, but {len(rows)} rows of metadata")
    numbers = state.snapshot.numbers(named)
    _, firsts, repeats = np.unique(numbers, return_index=True, return_counts=True)
    if len(firsts) < len(numbers):
        raise ValueError(f"the id {named[firsts[repeats.argmax()]]!r} is repeated")
    given = MetadataTable.build(rows, 0, state.metadata_kinds)
    if not any(rows):
        return state
    parts = list(state.snapshot.parts)
    for place, own, local in by_part(state.snapshot, numbers):
        segment = parts[place].segment
        fields = dict(segment.metadata.fields)
        for name, at in _mentions(rows, own).items():
            new = given.fields[name].take(own[at]) if name in given.fields else None
            if column := _replaced(fields.get(name), new, local[at], len(segment)):
                fields[name] = column
            else:
                fields.pop(name, None)
        table = MetadataTable(fields, len(segment), segment.metadata.unset | given.unset)
        parts[place] = replace(parts[place], segment=segment.with_metadata(table))
    kinds = kinds_with(state.metadata_kinds, [given])
    return replace(state, snapshot=Snapshot(parts), metadata_kinds=kinds)


def _mentions(rows: list[Mapping[str, Any] | None], chosen: Array) -> dict[str, list[int]]:
    """For each field, which of the chosen rows give it, even as None."""
    found: dict[str, list[int]] = {}
    for at, row in enumerate(chosen.tolist()):
        for name in rows[row] or ():
            found.setdefault(str.__str__(name), []).append(at)
    return found


def _replaced(old: Column | None, new: Column | None, numbers: Array, size: int) -> Column | None:
    """`old`, with the values of `new` for these documents. None if no value is left."""
    parts = []
    if old:
        documents, codes = old.entries()
        kept = ~np.isin(documents, numbers)
        parts.append((old, documents[kept], codes[kept]))
    if new:
        documents, codes = new.entries()
        parts.append((new, numbers[documents], codes))
    parts = [part for part in parts if len(part[1])]
    if not parts:
        return None
    column = Column.merge(size, parts)
    if column.documents is None:
        return column
    order = np.argsort(column.documents, kind="stable")
    return replace(column, codes=column.codes[order], documents=column.documents[order])
