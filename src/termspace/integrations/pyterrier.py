"""A PyTerrier retriever. It needs no Java."""

from collections.abc import Mapping
from copy import copy
from typing import Any, Self

import numpy as np

from termspace._base.arrays import Array
from termspace._base.checks import check_integer
from termspace._base.extras import needs_extra
from termspace.index import Index
from termspace.integrations.options import reusable
from termspace.search.frames import joined, places
from termspace.search.hits import IndexHits
from termspace.weighting import Weighting

with needs_extra("pyterrier"):
    import pyterrier as pt  # isort: skip  # first, so that an error names it
    import pandas as pd


class Retriever(pt.Transformer):
    """Queries (`qid`, `query`) to results, which add `docno`, `score` and `rank`.

    A `query_toks` column, of mappings from term to final weight, is used in place of `query`.

    Args:
        index: Its ids, as strings, are the docnos.
        weighting: A model or its name, in place of the index's own.
        num_results: The most hits for each query.
        threads: By default the index's, or every CPU.
        options: Other options of `Index.search`, such as `where`.
    """

    def __init__(
        self,
        index: Index,
        weighting: Weighting | str | None = None,
        num_results: int = 1000,
        threads: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(index, Index):
            raise TypeError(f"index must be a termspace Index, not {type(index).__name__}")
        self.index = index
        self.weighting = weighting
        self.num_results = check_integer("num_results", num_results, 0)
        self.threads = threads
        self.options = options and reusable(options)

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        with pt.validate.any(inp) as accepted:
            accepted.query_frame(extra_columns=["query"])
            accepted.query_frame(extra_columns=["query_toks"])
        batch = self.index.search_batch(
            inp["query_toks" if "query_toks" in inp.columns else "query"],
            self.num_results,
            weighting=self.weighting,
            threads=self.threads,
            **(self.options or {}),
        )
        each: list[Any] = list(batch)
        owners, ranks = places(each)
        columns = {name: column.array.take(owners) for name, column in inp.items()}
        columns["docno"] = _docnos(each)
        columns["score"] = joined(each, "scores", np.float32)
        columns["rank"] = ranks + pt.model.FIRST_RANK
        return pd.DataFrame(columns, copy=False)

    def fuse_rank_cutoff(self, k: int) -> Self:
        """What `(retriever % k).compile()` gives: a search for only k hits, which prunes more."""
        fused = copy(self)
        fused.num_results = min(k, self.num_results)
        return fused

    def __repr__(self) -> str:
        return f"termspace({self.weighting or self.index.weighting})"


def _docnos(each: list[IndexHits]) -> Any:
    numbers = joined(each, "numbers", np.uint32)
    if not len(numbers):
        return _strings(numbers)
    snapshot = each[0].searcher.snapshot
    if len(numbers) <= snapshot.span:
        return _strings(snapshot.ids.take(numbers))
    # Hits outnumber documents, so make each document's string only once.
    return _strings(snapshot.ids.take(np.arange(snapshot.span, dtype=np.uint32))).take(numbers)


def _strings(ids: Array) -> Any:
    return pd.Series(ids if ids.dtype == object else list(map(str, ids.tolist())), dtype=str).array
