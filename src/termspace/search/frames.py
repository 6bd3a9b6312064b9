"""Hits as pandas and Polars DataFrames, made an array at a time."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from termspace._base.arrays import Array, Ints
from termspace._base.batches import iterate
from termspace._base.extras import needs_extra

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Labels = Iterable[Any] | None


def to_pandas(each: Sequence[Any], query_ids: Labels = None, lone: bool = False) -> "pd.DataFrame":
    """The hits of each query. Those of a `lone` one need no column `query`."""
    with needs_extra("pandas"):
        import pandas as pd

    columns, labels = _columns(each, query_ids, lone)
    if labels is not None:
        columns["query"] = pd.Series(labels).array.take(columns["query"])
    return pd.DataFrame(columns, copy=False)


def to_polars(each: Sequence[Any], query_ids: Labels = None, lone: bool = False) -> "pl.DataFrame":
    with needs_extra("polars"):
        import polars as pl

    columns, labels = _columns(each, query_ids, lone)
    if labels is not None:
        columns["query"] = pl.Series(labels).gather(columns["query"])
    if columns["id"].dtype == object:
        columns["id"] = pl.Series(columns["id"].tolist(), dtype=pl.String)
    return pl.DataFrame(columns)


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
    return columns | {"rank": ranks + 1, "id": ids, "score": scores}, labels
