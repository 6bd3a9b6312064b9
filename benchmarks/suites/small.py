"""Small collections of evenly spaced texts, where a call costs more than its postings."""

from collections.abc import Iterator

from benchmarks.context import Context
from benchmarks.corpus import resized
from benchmarks.engines.termspace import WEIGHTINGS
from benchmarks.results import Row
from benchmarks.timing import as_batch, as_loop, prefix_rate, rate

SIZES = (1000, 5000)
K = 10
CALLS = {"one query at a time": as_loop, "a batch": as_batch}


def run(context: Context) -> Iterator[Row]:
    logs = [load for load in context.workloads if not load.stopped and load.name != "passages"]
    for size in SIZES:
        texts = resized(context.reduced, size)
        peers = [context.build(name, texts) for name in context.peers]
        for call, runner in CALLS.items():
            for workload in logs or context.workloads[:1]:
                ours = {
                    name: rate(
                        context.build("termspace", texts, weighting=weighting), workload, K, runner
                    )
                    for name, weighting in WEIGHTINGS.items()
                }
                theirs = {peer.label: prefix_rate(peer, workload, K, runner) for peer in peers}
                label = f"{size:,} documents, {workload.name}"
                yield Row(f"Small collections, {call}, k={K}", label, ours, theirs)
