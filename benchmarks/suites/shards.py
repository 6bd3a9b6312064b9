"""Two Dask workers on four shards, over one thread on one index of the same documents.

The batch is every distinct query of the query files, shuffled, and repeated until it is large.
Both sides answer it under BM25, once to warm up and then a few times in turns; the median counts.
So terms are prepared already on both sides: each worker prepares its own, which a first batch pays
for. The client and the scheduler share the machine with the workers. The suite fails unless every
id and score is that of the one index.
"""

import random
from collections.abc import Iterator
from functools import partial
from statistics import median

import termspace as ts
from benchmarks import corpus
from benchmarks.context import Context
from benchmarks.results import TIMES, Row
from benchmarks.timing import seconds

WORKERS = 2
SHARDS = 4
BATCHES = {10: 40_000, 1000: 6000}  # queries, by k
TURNS = 3


def run(context: Context) -> Iterator[Row]:
    from distributed import Client

    from termspace.distributed import ShardedIndex
    from termspace.distributed.sharded import local_cluster

    folder = context.new_folder()
    one = ts.Index.open(context.saved("termspace") / "index", weighting="bm25", threads=1)
    with local_cluster(WORKERS) as cluster, Client(cluster) as client:
        source = _files(context)
        ShardedIndex.build(folder, source, client=client, weighting="bm25", progress=False).close()
        for k, size in BATCHES.items():
            queries = _batch(context, size // 20 if context.quick else size)
            searches = {"one thread": partial(one.search_batch, queries, k)}
            expected = searches["one thread"]()
            for scatter in ("queries", "shards"):
                index = ShardedIndex.open(folder, client=client, scatter=scatter)
                search = partial(index.search_batch, queries, k, progress=False)
                _check(search(), expected)
                searches[f"scattering {scatter}"] = search
            turns = [[seconds(search) for search in searches.values()] for _ in range(TURNS)]
            times = map(median, zip(*turns, strict=True))
            rates = {name: len(queries) / time for name, time in zip(searches, times, strict=True)}
            label = f"{len(queries):,} queries, k={k}"
            yield Row("One thread and two Dask workers", label, dict(rates))
            alone = rates.pop("one thread")
            gains = {name: rate / alone for name, rate in rates.items()}
            yield Row("Two Dask workers over one thread", label, gains, unit=TIMES)


def _files(context: Context) -> list[str]:
    texts, folder = context.reduced, context.new_folder()
    paths = [folder / f"{number}.jsonl" for number in range(SHARDS)]
    for number, path in enumerate(paths):
        some = texts[number * len(texts) // SHARDS : (number + 1) * len(texts) // SHARDS]
        path.write_text("".join(f'{{"text": "{text}"}}\n' for text in some))
    return list(map(str, paths))


def _batch(context: Context, size: int) -> list[str]:
    logs = [query for path in context.query_files for query in corpus.read_texts(path)]
    queries = list(dict.fromkeys(map(corpus.reduce, logs))) or context.workloads[0].timed
    queries = random.Random(0).sample(queries, len(queries))
    return [queries[number % len(queries)] for number in range(size)]


def _check(batch: ts.Batch, expected: ts.Batch) -> None:
    for number, (hits, own) in enumerate(zip(batch, expected, strict=True)):
        if hits.ids.tobytes() != own.ids.tobytes() or hits.scores.tobytes() != own.scores.tobytes():
            raise AssertionError(f"the shards' hits for query {number} are not the one index's")
