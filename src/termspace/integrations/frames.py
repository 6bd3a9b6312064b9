"""Results as pandas and Polars DataFrames, made an array at a time."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from termspace._base.arrays import Array, Ints
from termspace._base.batches import iterate
from termspace._base.extras import needs_extra
from termspace.search.hits import Hits

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


def to_pandas(
    results: Hits | Iterable[Hits], query_ids: Iterable[Any] | None = None
) -> "pd.DataFrame":
    """A row for each hit: `rank` (from 1), `id` and `score`.

    A batch also gets a first column, `query`: the query's position, or its one of `query_ids`.
    """
    with needs_extra("pandas"):
        import pandas as pd

    columns, labels = _columns(results, query_ids)
    if labels is not None:
        columns["query"] = pd.Series(labels).array.take(columns["query"])
    return pd.DataFrame(columns, copy=False)


def to_polars(
    results: Hits | Iterable[Hits], query_ids: Iterable[Any] | None = None
) -> "pl.DataFrame":
    """The columns of `to_pandas`."""
    with needs_extra("polars"):
        import polars as pl

    columns, labels = _columns(results, query_ids)
    if labels is not None:
        columns["query"] = pl.Series(labels).gather(columns["query"])
    if columns["id"].dtype == object:
        columns["id"] = pl.Series(columns["id"].tolist(), dtype=pl.String)
    return pl.DataFrame(columns)


def places(each: Sequence[Hits]) -> tuple[Ints, Ints]:
    """For every hit of some queries, its query's position and its own among that query's hits."""
    sizes = np.fromiter(map(len, each), np.int64, len(each))
    owners = np.repeat(np.arange(len(each)), sizes)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def joined(each: Sequence[Hits], attribute: str, empty_dtype: type) -> Array:
    """One of the hits' arrays, end to end."""
    return np.concatenate([getattr(hits, attribute) for hits in each] or [np.empty(0, empty_dtype)])


def _columns(
    results: Hits | Iterable[Hits], query_ids: Iterable[Any] | None
) -> tuple[dict[str, Any], list[Any] | None]:
    each = [results] if isinstance(results, Hits) else list(iterate("results", results))
    if not all(isinstance(hits, Hits) for hits in each):
        raise TypeError("results must be the Hits of a search, or a batch of them")
    labels = None if query_ids is None else list(iterate("query_ids", query_ids))
    if labels is not None and len(labels) != len(each):
        raise ValueError(f"there are {len(labels)} query_ids for {len(each)} queries")
    owners, ranks = places(each)
    columns = {
        "query": owners,
        "rank": ranks + 1,
        "id": joined(each, "ids", np.int64),
        "score": joined(each, "scores", np.float32),
    }
    if isinstance(results, Hits) and labels is None:
        del columns["query"]
    return columns, labels
