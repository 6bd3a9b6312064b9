"""A Dask worker for each CPU on four shards, over one thread on one index of the same documents.

The batch is the logs' distinct queries: all of them at k=10, and 4,000 at k=1000. Both sides answer
it under BM25, once to warm up and then in turns, so neither makes a first pass. The client and the
scheduler share the machine with the workers. Every id and score must be that of the one index.
"""

from collections.abc import Iterator
from functools import partial
from itertools import starmap
from operator import truediv
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.results import AS_FAST, Row
from benchmarks.timing import race, seconds
from termspace.distributed import ShardedIndex

SHARDS = 4
BATCHES = {10: None, 1000: 4000}  # queries, by k


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    folder, one = context.new_folder() / "shards", corpus.whole.ours()
    files = _files(corpus.whole.texts, context.new_folder())
    with ShardedIndex.build(
        folder, files, weighting="bm25", positions=False, progress=False
    ) as built:
        note = f"{len(built.client.nthreads())} workers"
        for k, size in BATCHES.items():
            queries = corpus.every_query[:size]
            searches = {"one thread": partial(one.search_batch, queries, k)}
            expected = searches["one thread"]()
            for scatter in ("queries", "shards"):
                index = ShardedIndex.open(folder, client=built.client, scatter=scatter)
                search = searches[f"scattering {scatter}"] = partial(_search, index, queries, k)
                for found in zip(search(), expected, strict=True):
                    if not all(starmap(np.array_equal, zip(*found, strict=True))):
                        raise AssertionError("the shards' hits are not the one index's")
            trials = {name: partial(seconds, search) for name, search in searches.items()}
            times, _ = race(trials, {}, context.runs, float)
            rates = {name: [len(queries) / time for time in runs] for name, runs in times.items()}
            yield Row("One thread and Dask workers", f"k={k}", "queries/s", rates, note=note)
            alone = times.pop("one thread")
            for name, runs in times.items():
                gains = {"BM25": list(map(truediv, alone, runs))}
                yield Row(f"Dask over one thread, {name}", f"k={k}", AS_FAST, gains, note=note)


def _search(index: ShardedIndex, queries: list[str], k: int) -> list[tuple[Any, Any]]:
    return [(hits.ids, hits.scores) for hits in index.search_batch(queries, k, progress=False)]


def _files(texts: list[str], folder: Path) -> list[str]:
    paths = [folder / f"{number}.jsonl" for number in range(SHARDS)]
    for number, path in enumerate(paths):
        some = texts[number * len(texts) // SHARDS : (number + 1) * len(texts) // SHARDS]
        path.write_text("".join(f'{{"text": "{text}"}}\n' for text in some))
    return list(map(str, paths))
