"""The corpus enlarged --scale times, beside a tenth of that, and beside PISA and tantivy. BM25.

`benchmarks.enlarged` makes the texts. Ours is `Index.build` with its default budget, in a new
process, from a generator whose time is included. Building and growth are in CPU seconds of the one
thread, so waits for the disk are left out. Memory is the peak of private memory, sampled fifty
times a second, less what the generator holds; for searching, over 1,000 queries at each k. The
peers' indexes are kept in the work folder, so their building is not timed. A first pass is 250
queries. No exhaustive scorer checks this suite: it would not fit.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from operator import truediv

from benchmarks import enlarged
from benchmarks.contests import contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import adapter
from benchmarks.engines.termspace import Adapter
from benchmarks.processes import in_new_process
from benchmarks.results import AS_MUCH, Row
from benchmarks.timing import cpu_seconds, race, rate

PEERS = ("pisa", "tantivy")
DEPTHS = (10, 1000)
QUERIES = 250
COSTS = {
    "time": ("building", "CPU s"),
    "memory": ("private memory in building", "MB"),
    "kept": ("private memory in searching", "MB"),
    "size": ("saved size", "MB"),
    "postings": ("postings", "millions"),
}
GROWTH = "Costs at scale: growth with ten times the documents"


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    texts, rounds = corpus.whole.texts, (context.scale // 10, context.scale)
    small, large = names = [f"{each * len(texts):,} documents" for each in rounds]
    folders = {name: context.new_folder() for name in names}

    def costs(name: str, rounds: int) -> dict[str, float]:
        shutil.rmtree(folders[name] / "index", ignore_errors=True)
        found = in_new_process(enlarged.build, texts, rounds, folders[name])
        kept = in_new_process(enlarged.searching_memory, folders[name], corpus.mixed.timed, DEPTHS)
        return {**found, "kept": kept, "size": Adapter(folders[name]).megabytes()}

    trials = {name: partial(costs, name, each) for name, each in zip(names, rounds, strict=True)}
    built, _ = race(trials, {}, context.runs, float)
    figures = {key: {name: [each[key] for each in built[name]] for name in names} for key in COSTS}
    for key, (label, unit) in COSTS.items():
        yield Row("Costs at scale", label, unit, figures[key])
    for key in ("time", "size"):
        growth = list(map(truediv, figures[key][large], figures[key][small]))
        yield Row(GROWTH, COSTS[key][0], AS_MUCH, {"BM25": growth})

    key = f"{corpus.whole.key}-x{context.scale}"
    stream = partial(enlarged.enlarged, texts, context.scale)
    peers = [context.kept(key, adapter(name), stream) for name in PEERS if name in context.peers]
    sizes = {peer.label: [peer.megabytes()] for peer in peers}
    yield Row(
        f"Saved size of {large}", "reduced text", "MB", {"BM25": figures["size"][large]}, sizes
    )

    def first_pass(name: str, queries: list[str], k: int) -> float:
        return rate(Adapter(folders[name]).open(), queries, k)

    def growth_in_time(queries: list[str], k: int) -> float:
        def least(name: str) -> float:
            passes = (Adapter(folders[name]).open().search_batch for _ in range(3))
            return min(cpu_seconds(search, queries, k) for search in passes)

        return least(large) / least(small)

    for k in DEPTHS:
        for log in corpus.logs:  # passages as queries would take the peers minutes
            label, queries = f"{log.name}, k={k}", log.timed[:QUERIES]
            jobs = {f"First pass on {large}": {"BM25": partial(first_pass, large, queries, k)}}
            yield from contest(context, label, jobs, peers, queries, k)
            yield context.row(GROWTH, label, AS_MUCH, {"BM25": partial(growth_in_time, queries, k)})
