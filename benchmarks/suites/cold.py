"""Opening, the first queries, the memory that searching keeps, and searches after a change. k=10.

The first ten queries are one batch on a newly opened index; the peers are warm. Memory is the
growth of a new process's anonymous pages, from before it opens the index to after it has answered
every query of the logs. Mapped files are not private, and are not counted.

In the last two tables both sides first answer other queries. Then 100 searches, each straight after
a change that is not timed, are set against the same searches with no change; and a batch of 200
under a limit on the cache, against the same batch under the default limit. A change sets up the
next search's scorer; `changes` times the two together.
"""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.collection import Collection
from benchmarks.contests import checked_contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus, Workload
from benchmarks.engines import Engine
from benchmarks.engines.termspace import WEIGHTINGS, Adapter
from benchmarks.processes import in_new_process, kept_by_searching
from benchmarks.results import AS_FAST, AS_MUCH, Row
from benchmarks.timing import rate, seconds
from termspace import Index

K = 10
CHANGES = 100
LIMITED_QUERIES = 200
CACHE_LIMITS = {"cache_bytes=0": 0, "16 MB": 16_000_000}


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    whole, mixed = corpus.whole, corpus.mixed

    def opening(engine: Adapter) -> float:
        return 1000 * seconds(Adapter(engine.folder).open)

    def memory(engine: Adapter) -> float:
        return in_new_process(kept_by_searching, engine.folder, corpus.every_query)

    for label, collection in {"the corpus": whole, "a tenth of it": corpus.tenth}.items():
        yield context.row("Opening", label, "ms", collection.under_each(opening))
    for log in corpus.logs:
        jobs = {"The first ten queries": whole.ours}
        yield from checked_contest(whole, log.name, jobs, log.timed[:10], K)
    yield context.row("Size", "the saved index", "MB", whole.under_each(Engine.megabytes))
    yield context.row("Size", "private memory kept by searching", "MB", whole.under_each(memory))

    step = len(whole.texts) // CHANGES  # --size is at least as many
    changes = {
        "after an add": lambda index, number: index.add([whole.texts[number * step]]),
        "after a delete": lambda index, number: index.delete([number * step]),
    }
    for name, change in changes.items():
        trials = {own: partial(_after_change, whole, own, mixed, change) for own in WEIGHTINGS}
        yield context.row("A search's time over a steady one's", name, AS_MUCH, trials)
    for name, limit in CACHE_LIMITS.items():
        trials = {own: partial(_under_limit, whole, own, mixed, limit) for own in WEIGHTINGS}
        yield context.row("Speed under a limit on the cache", name, AS_FAST, trials)


def _after_change(
    whole: Collection, own: str, workload: Workload, change: Callable[[Index, int], object]
) -> float:
    def total(change: Callable[[Index, int], object]) -> float:
        engine, elapsed = whole.ours(own), 0.0
        engine.search_batch(workload.others, K)
        for number, query in enumerate(workload.timed[:CHANGES]):
            change(engine.index, number)
            elapsed += seconds(engine.search, query, K)
        return elapsed

    return total(change) / total(lambda *_: None)


def _under_limit(whole: Collection, own: str, workload: Workload, limit: int) -> float:
    def steady(**options: int) -> float:
        engine = whole.ours(own, **options)
        engine.search_batch(workload.others[:LIMITED_QUERIES], K)
        return rate(engine, workload.timed[:LIMITED_QUERIES], K)

    return steady(cache_bytes=limit) / steady()
