"""What shards are built from: a file each, or a partition of a bag each."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import os
from collections.abc import Iterator, Mapping
from itertools import chain, tee
from typing import Any, NamedTuple

from dask.bag import Bag

from termspace._base.batches import iterate
from termspace._base.checks import local_path
from termspace.readers import Documents, read_documents

Columns = tuple[Any, Any, Any]  # documents, ids and metadata, as `Index` takes them


class SourceFile(NamedTuple):
    path: str
    reading: dict[str, Any]

    def documents(self) -> Documents:
        return read_documents(self.path, **{"check_ids": False, **self.reading})

    def columns(self, documents: Documents, with_fields: bool) -> Columns:
        has_metadata = self.reading.get("metadata") or self.reading.get("kinds")
        names = [
            "fields" if with_fields else "texts",
            # Without a column of ids, a reader counts from 1, so that two files would collide.
            "ids" if documents.has_ids else None,
            "metadata" if has_metadata else None,
        ]
        # A copy that nobody read would keep every batch in memory.
        copies = iter(tee(documents.batches(), sum(map(bool, names))))
        texts, ids, metadata = (name and _column(next(copies), name) for name in names)
        return texts, ids, metadata


def remarks(documents: Documents) -> list[str]:
    """What a finished reading left out or doubted, for the client to tell the user."""
    skipped: dict[str, list[str]] = {}
    for path, reason in documents.skipped:
        skipped.setdefault(reason, []).append(path)
    return [
        f"skipped {first}" + f" and {len(rest):,} more" * bool(rest) + f": {reason}"
        for reason, (first, *rest) in skipped.items()
    ] + documents.notes


def _column(batches: Iterator[Any], name: str) -> Iterator[Any]:
    return chain.from_iterable(getattr(batch, name) for batch in batches)


class Input(NamedTuple):
    label: str
    file: SourceFile | None
    partitions: tuple[Any, ...] = ()  # the delayed columns


def inputs(
    source: Any,
    ids: Bag | None,
    metadata: Bag | None,
    reading: Mapping[str, Any] | None,
    fields: Mapping[str, int] | None,
) -> list[Input]:
    if isinstance(source, Bag):
        if reading is not None:
            raise TypeError("reading= is for files; a bag takes bags as ids= and metadata=")
        return _partitions({"source": source, "ids": ids, "metadata": metadata})
    if ids is not None or metadata is not None:
        raise TypeError("files bring their own ids and metadata, as in reading={'id': 'isbn'}")
    options = {"text": fields and list(fields), **(reading or {})}
    paths = [os.fspath(path) for path in iterate("source", source)]
    for path in paths:
        read_documents(path, **options)  # checks the options, and reads nothing
    return [Input(path, SourceFile(str(local_path(path).absolute()), options)) for path in paths]


def _partitions(bags: dict[str, Any]) -> list[Input]:
    count = bags["source"].npartitions
    columns = []
    for name, bag in bags.items():
        if bag is not None and not (isinstance(bag, Bag) and bag.npartitions == count):
            raise TypeError(f"{name} must be a bag of {count} partitions, as the documents are")
        # Unoptimised, the bags share the tasks that they have in common.
        columns.append([None] * count if bag is None else bag.to_delayed(optimize_graph=False))
    return [
        Input(f"partition {number}", None, row)
        for number, row in enumerate(zip(*columns, strict=True))
    ]
