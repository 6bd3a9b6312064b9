"""Writing TREC runs."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from termspace._base.plain_text import trec_column
from termspace.evaluation.outputs import replacing
from termspace.search.hits import Hits


def _paired(query_ids: Iterable[Any], batch: Iterable[Hits]) -> Iterator[tuple[Any, Hits]]:
    ids, results = list(query_ids), 0
    for results, hits in enumerate(batch, 1):
        if results <= len(ids):
            yield ids[results - 1], hits
    if results != len(ids):
        spent = "" if results and ids else "; an iterator can be read only once"
        raise ValueError(f"there are {len(ids)} query ids, but {results} queries' hits{spent}")


def run_lines(query_ids: Iterable[Any], batch: Iterable[Hits], tag: str) -> Iterator[str]:
    trec_column(str(tag), "tag")
    for query, hits in _paired(query_ids, batch):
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
    ids = list(query_ids)
    if not ids and os.path.isfile(path) and os.path.getsize(path):
        raise ValueError(
            f"there are no query ids, so the run in {path} was not replaced; "
            "an iterator can be read only once"
        )
    with replacing(path) as file:
        file.writelines(map(str.encode, run_lines(ids, batch, tag)))
