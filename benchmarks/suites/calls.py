"""Other ways to call a search than one batch on one thread. All are first passes; k=10 unless said.

scikit-learn is left out: each call costs it time in proportion to the collection. Latency is over
500 queries.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.contests import checked_contest, over_a_batch
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import Engine
from benchmarks.engines.termspace import Adapter
from benchmarks.results import AS_FAST, Row
from benchmarks.timing import as_loop, seconds

K = 10
LATENCY_QUERIES = 500


def as_stream(engine: Adapter, queries: list[str], k: int) -> list:
    batches = engine.index.search_stream(queries, k, progress=False)
    return [(hits.ids, hits.scores) for batch in batches for hits in batch]


def on_two_threads(engine: Adapter, queries: list[str], k: int) -> list:
    return [(hits.ids, hits.scores) for hits in engine.index.search_batch(queries, k, threads=2)]


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    whole, mixed = corpus.whole, corpus.mixed
    for log in corpus.logs:
        jobs = {"One query at a time": whole.ours}
        yield from checked_contest(whole, log.name, jobs, log.timed, K, as_loop, without="sklearn")
    for job, call, k in [
        ("A loop of `search` over a batch", as_loop, K),
        ("`search_stream` over a batch", as_stream, K),
        ("Two threads over one", on_two_threads, K),
        ("Two threads over one", on_two_threads, 1000),
    ]:
        trials = over_a_batch(whole, mixed.timed, k, call)
        yield context.row(job, f"{mixed.name}, k={k}", AS_FAST, trials)

    def slowest(engine: Engine) -> float:
        times = [seconds(engine.search, query, K) for query in mixed.timed[:LATENCY_QUERIES]]
        return 1000 * float(np.percentile(times, 99))

    peers = {
        name: partial(slowest, each)
        for peer in whole.peers(without="sklearn")
        for name, each in peer.at_each_setting().items()
    }
    yield context.row("99th-percentile latency", mixed.name, "ms", whole.under_each(slowest), peers)
