"""Any hits, or any list of them, as a pandas or Polars DataFrame."""

from collections.abc import Iterable
from typing import Any

from termspace._base.batches import iterate
from termspace.search import frames
from termspace.search.hits import Hits


def to_pandas(results: Hits | Iterable[Hits], query_ids: frames.Labels = None) -> Any:
    """A row for each hit: `rank` (from 1), `id` and `score`.

    A batch also gets a first column, `query`: the query's position, or its one of `query_ids`.
    """
    return frames.to_pandas(_each(results), query_ids, lone=isinstance(results, Hits))


def to_polars(results: Hits | Iterable[Hits], query_ids: frames.Labels = None) -> Any:
    """The columns of `to_pandas`."""
    return frames.to_polars(_each(results), query_ids, lone=isinstance(results, Hits))


def _each(results: Hits | Iterable[Hits]) -> list[Hits]:
    each = [results] if isinstance(results, Hits) else list(iterate("results", results))
    if not all(isinstance(hits, Hits) for hits in each):
        raise TypeError("results must be the Hits of a search, or a batch of them")
    return each
