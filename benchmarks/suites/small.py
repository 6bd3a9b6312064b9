"""Small collections of evenly spaced texts, where a call costs more than its postings. k=10."""

from collections.abc import Iterator
from itertools import product

from benchmarks.contests import checked_contest, over_a_batch
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.results import AS_FAST, Row
from benchmarks.timing import as_batch, as_loop

SIZES = (1000, 5000)
K = 10
CALLS = {"one query at a time": as_loop, "a batch": as_batch}


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    for (size, small), log in product({n: corpus.sample(n) for n in SIZES}.items(), corpus.logs):
        label = f"{size:,} documents, {log.name}"
        for name, call in CALLS.items():
            jobs = {f"Small collections, {name}": small.ours}
            yield from checked_contest(small, label, jobs, log.timed, K, call)
        job = "Small collections, a loop of `search` over a batch"
        yield context.row(job, label, AS_FAST, over_a_batch(small, log.timed, K))
