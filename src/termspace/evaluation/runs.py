"""Writing TREC runs."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from termspace._base.plain_text import trec_column
from termspace.evaluation.outputs import replacing
from termspace.search.hits import Hits


def run_lines(query_ids: Iterable[Any], batch: Iterable[Hits], tag: str) -> Iterator[str]:
    trec_column(str(tag), "tag")
    for query, hits in zip(query_ids, batch, strict=True):
        start = f"{trec_column(str(query), 'query id')} Q0"
        pairs = zip(hits.ids.tolist(), hits.scores.tolist(), strict=True)
        for rank, (id, score) in enumerate(pairs, 1):
            # Nine digits tell every float32 from its neighbours.
            yield f"{start} {trec_column(str(id), 'document id')} {rank} {score:.9g} {tag}\n"


def write_run(
    path: str | os.PathLike[str],
    query_ids: Iterable[Any],
    batch: Iterable[Hits],
    tag: str = "termspace",
) -> None:
    """Write each query's hits for trec_eval. On an error, a file at `path` stays as it was."""
    with replacing(path) as file:
        file.writelines(map(str.encode, run_lines(query_ids, batch, tag)))
