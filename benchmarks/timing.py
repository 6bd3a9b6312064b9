"""The clock, and the rule for repeats that every suite shares."""

import gc
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from time import perf_counter, thread_time
from typing import Any

from benchmarks.engines import Engine

Trial = Callable[[], Any]  # one run, which does its own setting up and gives a figure
Call = Callable[[Engine, Sequence[Any], int], Any]

FAR_BEHIND = 1.3
QUICK_SECONDS = 0.05


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = perf_counter()
    result = call(*arguments, **options)
    return perf_counter() - start, result


def seconds(call: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    return timed(call, *arguments, **options)[0]


def cpu_seconds(call: Callable[..., Any], *arguments: Any) -> float:
    """Those of this thread, which other work on the machine changes least."""
    start = thread_time()
    call(*arguments)
    return thread_time() - start


def as_batch(engine: Engine, queries: Sequence[Any], k: int) -> Any:
    return engine.search_batch(queries, k)


def as_loop(engine: Engine, queries: Sequence[Any], k: int) -> Any:
    return [engine.search(query, k) for query in queries]


def rate(engine: Engine, queries: Sequence[Any], k: int, call: Call = as_batch) -> float:
    return len(queries) / seconds(call, engine, queries, k)


def race(
    ours: Mapping[Any, Trial], peers: Mapping[str, Trial], runs: int, cost: Callable[[Any], float]
) -> tuple[dict[Any, list], dict[str, list]]:
    """Each trial's figures. They take turns, so that a slow spell of the machine falls on all.

    A peer whose first run is slow to make, and costs far more than the best peer's, is not run
    again unless it ends as the best.
    """
    gc.collect()
    gc.freeze()  # no engine should pay for the collector's walks over what others have built
    first = {name: timed(trial) for name, trial in {**ours, **peers}.items()}
    figures = {name: [figure] for name, (_, figure) in first.items()}

    def typical(name: str) -> float:
        return median(map(cost, figures[name]))

    limit = FAR_BEHIND * min(map(typical, peers), default=0)
    close = {
        name: trial
        for name, trial in peers.items()
        if typical(name) <= limit or first[name][0] < QUICK_SECONDS
    }
    for _ in range(runs - 1):
        for name, trial in {**ours, **close}.items():
            figures[name].append(trial())
    while peers and len(figures[best := min(peers, key=typical)]) < runs:
        figures[best].append(peers[best]())
    return {name: figures[name] for name in ours}, {name: figures[name] for name in peers}
