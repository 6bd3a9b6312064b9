"""The headline: queries a second in one batch call, on the first pass and in the steady state.

The workloads are the query logs and passages of the corpus, as typed and without stop words, at
k=10 and k=1000. In the steady state the index has first answered 2,000 other queries of each log
and 200 other passages. Each run has an index of its own, so none meets a query twice.

A peer can find less than all of the exhaustive top k and still be exact: PISA has another idf, and
tantivy rounds lengths.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import cycle
from statistics import fmean

from benchmarks.collection import Collection
from benchmarks.contests import checked_contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus, Workload
from benchmarks.engines import Engine
from benchmarks.exhaustive import overlap
from benchmarks.results import Row

DEPTHS = (10, 1000)
FOUND = "Share of the exhaustive BM25 top k found"


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    whole, typed = corpus.whole, [*corpus.logs, corpus.passages]
    for k in DEPTHS:
        for workloads in (typed, [each.stopped() for each in typed]):
            jobs = {
                f"First pass, k={k}": whole.ours,
                f"Steady state, k={k}": _warmed(whole, workloads, k),
            }
            for each in workloads:
                yield from checked_contest(whole, each.name, jobs, each.timed, k)
        if context.peers and context.wants(FOUND, f"k={k}"):
            yield _found(whole, [query for each in typed for query in each.timed[:5]], k)


def _warmed(whole: Collection, workloads: Sequence[Workload], k: int) -> Callable[[str], Engine]:
    """Gives the index of a weighting's next run. The workloads share them, to save warm-ups."""

    @cache
    def in_turn(own: str) -> Iterator[Engine]:
        engines = [whole.ours(own) for _ in range(whole.context.runs)]
        for engine in engines:
            for workload in workloads:
                engine.search_batch(workload.others, k)
        return cycle(engines)

    return lambda own: next(in_turn(own))


def _found(whole: Collection, queries: list[str], k: int) -> Row:
    truths = [whole.exhaustive.scores(query, "BM25") for query in queries]

    def share(engine: Engine) -> list[float]:
        found = engine.ids(engine.search_batch(queries, k))
        return [100 * fmean(overlap(*each, k) for each in zip(found, truths, strict=True))]

    peers = {peer.label: share(peer) for peer in whole.peers()}
    return Row(FOUND, f"k={k}", "%", {"BM25": share(whole.ours())}, peers, compared=False)
