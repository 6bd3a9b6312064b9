"""The compiled search beside `termspace.reference`, the same search in plain Python.

Both are timed on 20 queries of each workload.
"""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.context import Context
from benchmarks.results import Row
from benchmarks.timing import rate

QUERIES = 20
K = 10


def run(context: Context) -> Iterator[Row]:
    reference = context.build("reference", context.reduced)
    for workload in context.workloads:
        if not workload.stopped:
            few = replace(workload, timed=workload.timed[:QUERIES])
            ours = rate(context.engine("termspace"), few, K)
            theirs = {reference.label: rate(reference, replace(few, warm=few.warm[:1]), K)}
            yield Row(f"Against plain Python, BM25, k={K}", workload.name, ours, theirs)
