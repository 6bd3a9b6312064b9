"""Ten times the corpus: our growth from one to the other, the peers, and a projection.

benchmarks/derived.py makes the large corpus; its first tenth is the small one. Each index is built
from that file as a stream, on one thread, in a new process. Ours is `Index.build` with its default
budget. Peak memory is the whole process's, mapped pages included; tantivy's follows from the
writer's size, set so that it makes one segment, and is no contest. Build times are CPU seconds,
since the peers' indexes and their costs are kept in --work and may come from an earlier run.

Searches are BM25 on one thread. Ours opens the index anew for each workload, warms up on one
sample and is timed on another. Each peer is warmed up, set to its fastest algorithm, and timed on
as much of the same sample as a few seconds allow.

The projection multiplies the large corpus's measured cost for each posting. It assumes documents
of the same length, and query time in proportion to postings.
"""

import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks import derived
from benchmarks.context import Context
from benchmarks.corpus import Workload
from benchmarks.engines import Engine, adapter
from benchmarks.results import Row
from benchmarks.timing import as_batch, python, rate, seconds, tune

PEERS = ("pisa", "tantivy")
DEPTHS = (10, 1000)
TRIAL_QUERIES = 12
PEER_QUERIES = 60  # at least
PEER_SECONDS = 2.0
PROJECTED = {"100 million": 10**8, "1 billion": 10**9}
GROWTH = "Growth with ten times the documents"


class Built(NamedTuple):
    name: str
    home: Path

    @property
    def costs(self) -> dict[str, float]:
        return json.loads((self.home / derived.COSTS).read_text())

    def open(self) -> Engine:
        engine = adapter(self.name)(self.home / "engine")
        engine.open()
        return engine


def run(context: Context) -> Iterator[Row]:
    size = len(context.reduced)
    source = context.work / f"{context.digest}-{size}-derived.txt"
    if not source.exists():
        derived.write(context.reduced, source)

    def built(name: str, rounds: int, home: Path) -> Built:
        if not home.exists():
            python("-m", "benchmarks.derived", name, source, rounds * size, home)
        return Built(name, home)

    small, large = (built("termspace", n, context.new_folder() / "x") for n in (1, derived.ROUNDS))
    homes = {
        name: context.work / f"{source.stem}-{name}-{version(adapter(name).distribution)}"
        for name in PEERS
        if name in context.peers
    }
    peers = [built(name, derived.ROUNDS, home) for name, home in homes.items()]
    title = f"{derived.ROUNDS * size:,} passages"
    yield from _costs(title, small, large, peers)

    engines, rates = [peer.open() for peer in peers], []
    # Passages as queries would take the peers minutes.
    logs = [load for load in context.workloads if not load.name.startswith("passages")]
    for k in DEPTHS:
        for workload in logs or context.workloads:
            if workload.stopped:
                continue
            before, after = (rate(each.open(), workload, k) for each in (small, large))
            theirs = {engine.label: _peer_rate(engine, workload, k) for engine in engines}
            label = f"{workload.name}, k={k}"
            yield Row(f"Batch search of {title}", label, after, theirs)
            yield _growth(f"a query of {label}", 1000 / before, 1000 / after, "ms")
            rates += [after] * (k == DEPTHS[0])
    yield from _projection(large.costs, derived.ROUNDS * size, geometric_mean(rates))


def _growth(label: str, before: float, after: float, unit: str) -> Row:
    figures = {"the corpus": before, "ten times it": after, "growth": after / before}
    return Row(GROWTH, label, figures, unit=unit, higher_is_better=False)


def _costs(title: str, small: Built, large: Built, peers: list[Built]) -> Iterator[Row]:
    measures = [("cpu", "CPU time", "s"), ("size", "size", "MB"), ("memory", "peak memory", "MB")]
    for key, label, unit in measures:
        theirs = {adapter(peer.name).label: peer.costs[key] for peer in peers}
        job, ours = f"Building {title}", large.costs[key]
        yield Row(job, label, ours, theirs, unit, higher_is_better=False, compared=key != "memory")
    for key, label, unit in [("wall", "time to build", "s"), *measures]:
        yield _growth(label, small.costs[key], large.costs[key], unit)
    for key in ("postings", "terms"):
        yield _growth(key, small.costs[key] / 1e6, large.costs[key] / 1e6, "millions")


def _peer_rate(engine: Engine, workload: Workload, k: int) -> float:
    estimate = tune(engine, workload.warm[:TRIAL_QUERIES], k)
    if (affordable := int(estimate * PEER_SECONDS / 5)) > TRIAL_QUERIES:
        estimate = tune(engine, workload.warm[:affordable], k)  # so short a trial was mostly noise
    queries = workload.timed[: max(PEER_QUERIES, int(estimate * PEER_SECONDS))]
    return len(queries) / seconds(as_batch, engine, queries, k)


def _projection(costs: dict[str, float], documents: int, query_rate: float) -> Iterator[Row]:
    postings = costs["postings"]
    each = {"disk": 1e6 * costs["size"], "build": costs["wall"], "query": 1 / query_rate}
    each = {key: total / postings for key, total in each.items()}
    job = "Measured for each posting"
    yield Row(job, "disk", each["disk"], unit="bytes")
    yield Row(job, "building", 1e9 * each["build"], unit="ns")
    yield Row(job, "a query, k=10", 1e12 * each["query"], unit="ps")
    for label, cost, unit in [
        ("postings", 1e-9, "billions"),
        ("disk", each["disk"] / 1e9, "GB"),
        ("building", each["build"] / 60, "core minutes"),
        ("a query, k=10", 1000 * each["query"], "core ms"),
    ]:
        figures = {name: cost * postings * size / documents for name, size in PROJECTED.items()}
        yield Row("Sizing: a projection, not a measurement", label, figures, unit=unit)
