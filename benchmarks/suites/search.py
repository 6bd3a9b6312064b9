"""Queries a second beside the peers, with a check of the results.

The workloads are the query files, and passages of the corpus with repeated words dropped. Each runs
as typed and *stopped* (without 33 English stop words). One batch call is timed on one thread, from
query strings to ids and scores. The loop of `search` calls has the batch's warm-up and sample.
Latency is over the first 500 queries.

For ten queries of each cell, termspace's ids and scores under both weightings must match an
exhaustive SciPy scorer to a relative 1e-5, or the suite fails. The check needs `sklearn` among the
engines. A peer can find less than all of that top k and still be exact: PISA has another idf, and
tantivy rounds lengths.
"""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from benchmarks import exhaustive
from benchmarks.context import Context
from benchmarks.corpus import Workload
from benchmarks.engines import Engine
from benchmarks.engines.termspace import WEIGHTINGS
from benchmarks.results import TIMES, Row
from benchmarks.timing import TRIAL_QUERIES, as_loop, prefix_rate, rate, seconds, tune

DEPTHS = (10, 1000)
CHECKED_QUERIES = 10
LATENCY_QUERIES = 500


def run(context: Context) -> Iterator[Row]:
    peers = {name: context.engine(name) for name in context.peers}
    for k in DEPTHS:
        for workload in context.workloads:
            yield from _cell(context, peers, workload, k)
    if "tantivy" in peers:
        yield from _latency(context, peers["tantivy"])
    if "sklearn" in peers:  # the exhaustive scorer reads its counts
        yield from _check(context, peers)


def _ours(context: Context) -> Iterator[tuple[str, Engine]]:
    """An index with an empty cache for each weighting."""
    for name, weighting in WEIGHTINGS.items():
        yield name, context.engine("termspace", weighting=weighting)


def _cell(context: Context, peers: dict[str, Engine], workload: Workload, k: int) -> Iterator[Row]:
    batch = {name: rate(engine, workload, k) for name, engine in _ours(context)}
    theirs = {peer.label: prefix_rate(peer, workload, k) for peer in peers.values()}
    yield Row(f"Batch search, k={k}", workload.name, batch, theirs)
    if k == DEPTHS[0]:
        shares = {
            name: rate(engine, workload, k, as_loop) / batch[name]
            for name, engine in _ours(context)
        }
        yield Row(f"`search` in a loop over the batch, k={k}", workload.name, shares, unit=TIMES)
    if not workload.stopped:
        gain = rate(context.engine("termspace", threads=2), workload, k) / batch["BM25"]
        yield Row("Two threads over one, BM25", f"{workload.name}, k={k}", gain, unit=TIMES)


def _latency(context: Context, tantivy: Engine) -> Iterator[Row]:
    k = DEPTHS[0]
    for workload in context.workloads:
        ours = {}
        for name, engine in _ours(context):
            as_loop(engine, workload.warm, k)
            ours[name] = _slowest_percentile(engine, workload, k)
        tune(tantivy, workload.warm[:TRIAL_QUERIES], k)
        theirs = {tantivy.label: _slowest_percentile(tantivy, workload, k)}
        job = f"99th-percentile latency, k={k}"
        yield Row(job, workload.name, ours, theirs, "ms", higher_is_better=False)


def _slowest_percentile(engine: Engine, workload: Workload, k: int) -> float:
    times = [seconds(engine.search, query, k) for query in workload.timed[:LATENCY_QUERIES]]
    return 1000 * float(np.percentile(times, 99))


def _check(context: Context, peers: dict[str, Engine]) -> Iterator[Row]:
    """Fail unless every result of ours is exact; report how much of it the peers find."""
    scorer = exhaustive.Exhaustive(peers["sklearn"].counts, peers["sklearn"].vectorizer)
    queries = [query for load in context.workloads for query in load.timed[:CHECKED_QUERIES]]
    ours = dict(_ours(context))
    shares: dict[int, dict[str, list[float]]] = {k: {} for k in DEPTHS}
    for query in queries:
        truths = {name: scorer.scores(query, name) for name in ours}
        for k in DEPTHS:
            for name, engine in ours.items():
                hits = engine.search_batch([query], k)[0]
                if not exhaustive.is_exact(hits.ids, hits.scores, truths[name], k):
                    raise AssertionError(f"wrong results for {query!r} under {name}, k={k}")
            for engine in (ours["BM25"], *peers.values()):
                ids = engine.ids(engine.search_batch([query], k))[0]
                share = exhaustive.overlap(ids, truths["BM25"], k)
                shares[k].setdefault(engine.label, []).append(share)
    for k, engines in shares.items():
        found = {label: 100 * fmean(values) for label, values in engines.items()}
        job = "Share of the exhaustive BM25 top k found"
        yield Row(job, f"k={k}", found.pop("termspace"), found, "%", compared=False)
