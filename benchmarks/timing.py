"""The timing rules that the suites share: warm up on one sample, then time another, once."""

import gc
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from benchmarks.corpus import Workload
from benchmarks.engines import Engine

Runner = Callable[[Engine, Sequence[str], int], object]

PEER_SECONDS = 0.6
SHORTEST_PREFIX = 100
TRIAL_QUERIES = 40


def seconds(call: Callable[..., object], *arguments: object) -> float:
    gc.freeze()  # no engine should pay for the collector's walks over what others have built
    start = perf_counter()
    result = call(*arguments)
    elapsed = perf_counter() - start
    del result  # after the clock has stopped
    gc.unfreeze()
    return elapsed


def as_batch(engine: Engine, queries: Sequence[str], k: int) -> object:
    return engine.search_batch(queries, k)


def as_loop(engine: Engine, queries: Sequence[str], k: int) -> object:
    return [engine.search(query, k) for query in queries]


def rate(engine: Engine, workload: Workload, k: int, run: Runner = as_batch) -> float:
    """Queries a second on the whole timed sample. Ours must come newly opened or built."""
    run(engine, workload.warm, k)
    return len(workload.timed) / seconds(run, engine, workload.timed, k)


def tune(engine: Engine, queries: Sequence[str], k: int, run: Runner = as_batch) -> float:
    """Warm a peer up and leave it at its fastest setting. Returns that setting's rate."""
    run(engine, queries, k)
    times = {}
    for setting in engine.settings or ("",):
        engine.setting = setting
        times[setting] = seconds(run, engine, queries, k)
    engine.setting = min(times, key=times.__getitem__)
    return len(queries) / times[engine.setting]


def prefix_rate(engine: Engine, workload: Workload, k: int, run: Runner = as_batch) -> float:
    """A peer's queries a second at its best setting, on as much of the sample as time allows."""
    estimate = tune(engine, workload.warm[:TRIAL_QUERIES], k, run)
    affordable = int(estimate * PEER_SECONDS)
    if affordable > 10 * TRIAL_QUERIES:  # so short a trial was mostly noise
        tune(engine, workload.warm[: affordable // 5], k, run)
    queries = workload.timed[: max(SHORTEST_PREFIX, affordable)]
    return len(queries) / seconds(run, engine, queries, k)


def python(*arguments: object) -> str:
    """What a new interpreter prints, when given these arguments."""
    command = [sys.executable, *map(str, arguments)]
    root = Path(__file__).parent.parent
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout
