"""Hits as pandas and Polars DataFrames, made an array at a time."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from termspace._base.arrays import Array, Ints
from termspace._base.batches import iterate
from termspace._base.extras import needs_extra
from termspace._base.lazy import LazyModule

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from termspace.columns import gathered
else:
    gathered = LazyModule("termspace.columns.gathered")

Labels = Iterable[Any] | None
Names = str | Iterable[str]


def to_pandas(
    each: Sequence[Any],
    query_ids: Labels = None,
    names: Names = (),
    text: bool = False,
    lone: bool = False,
) -> "pd.DataFrame":
    """The hits of each query. Those of a `lone` one need no column `query`."""
    with needs_extra("pandas"):
        import pandas as pd

    columns, labels = _columns(each, query_ids, lone)
    _add_rows(columns, each, names, text)
    if labels is not None:
        columns["query"] = pd.Series(labels).array.take(columns["query"])
    return pd.DataFrame(columns, copy=False)


def to_polars(
    each: Sequence[Any],
    query_ids: Labels = None,
    names: Names = (),
    text: bool = False,
    lone: bool = False,
) -> "pl.DataFrame":
    with needs_extra("polars"):
        import polars as pl

    columns, labels = _columns(each, query_ids, lone)
    kinds = _add_rows(columns, each, names, text)
    if labels is not None:
        columns["query"] = pl.Series(labels).gather(columns["query"])
    for name, values in columns.items():
        if isinstance(values, np.ndarray) and values.dtype == object:
            series = pl.Series(values.tolist(), strict=False)
            if series.dtype == pl.Null:  # so that frames of several pages can be joined
                types = {"string": pl.String, "boolean": pl.Boolean}
                series = series.cast(types.get(kinds.get(name, "string") or "", pl.Null))
            columns[name] = series
    return pl.DataFrame(columns, nan_to_null=True)


def places(each: Sequence[Any]) -> tuple[Ints, Ints]:
    """For every hit of some queries, its query's position and its own among that query's hits."""
    sizes = np.fromiter(map(len, each), np.int64, len(each))
    owners = np.repeat(np.arange(len(each)), sizes)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def joined(each: Sequence[Any], attribute: str, empty_dtype: type) -> Array:
    """One of the hits' arrays, end to end."""
    return np.concatenate([getattr(hits, attribute) for hits in each] or [np.empty(0, empty_dtype)])


def _columns(
    each: Sequence[Any], query_ids: Labels, lone: bool
) -> tuple[dict[str, Any], list[Any] | None]:
    labels = None if query_ids is None else list(iterate("query_ids", query_ids))
    if labels is not None and len(labels) != len(each):
        raise ValueError(f"there are {len(labels)} query_ids for {len(each)} queries")
    owners, ranks = places(each)
    columns = {} if lone and labels is None else {"query": owners}
    ids, scores = joined(each, "ids", np.int64), joined(each, "scores", np.float32)
    ranks += np.array([hits.offset for hits in each], np.int64)[owners]
    return columns | {"rank": ranks + 1, "id": ids, "score": scores}, labels


def _add_rows(
    columns: dict[str, Any], each: Sequence[Any], names: Names, text: bool
) -> dict[str, str | None]:
    """Add stored texts and metadata. A name that is taken gets `text.` or `metadata.` in front.

    Returns the kind of each column of metadata.
    """

    def add(source: str, name: str, values: Array) -> str:
        name = f"{source}.{name}" if name in columns else name
        columns[name] = values
        return name

    if text:
        documents = [document for hits in each for document in hits.texts()]
        mappings = [document for document in documents if isinstance(document, dict)]
        fields = dict.fromkeys(chain(*(hits.text_fields for hits in each[:1]), *mappings))
        if not fields:
            add("text", "text", np.fromiter(documents, object, len(documents)))
        for field in fields:
            cells = (document.get(field) if document else None for document in documents)
            add("text", field, np.fromiter(cells, object, len(documents)))
    kinds = {}
    for name in [names] if isinstance(names, str) else dict.fromkeys(iterate("columns", names)):
        column = gathered.Gathered.concatenate([hits.gathered(name) for hits in each])
        kinds[add("metadata", name, column.values())] = column.kind
    return kinds
