"""Scattering a batch over the workers.

When a worker can hold every shard, each chunk of queries goes to one worker, so nothing is done
twice and nothing is merged. Otherwise each worker holds a group of shards, and gets every chunk.
"""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, groupby, islice
from operator import length_hint
from typing import Any, Literal, TypeAlias

import cloudpickle  # type: ignore[import-untyped]
from distributed import Client

from termspace._base.batches import chunked, iterate
from termspace.distributed.catalog import Catalog
from termspace.distributed.opened import open_group
from termspace.distributed.results import Found
from termspace.distributed.statistics import MeanWanted, Norm, SharedCollection
from termspace.indexing.settings import Settings
from termspace.indexing.state import State
from termspace.scoring._queries import Queries
from termspace.search.request import CHUNK_HITS, CHUNK_QUERIES, Request

Scatter: TypeAlias = Literal["queries", "shards"] | None
Means: TypeAlias = dict[Hashable, tuple[Norm, float]]

TASK_QUERIES = range(16, 8193)  # a task costs Dask some milliseconds
TASK_HITS = 1 << 22
TASKS_A_THREAD = 8  # so that no thread waits long for the last task
QUEUED_A_THREAD = 3
MEMORY_SHARE = 0.3  # of a worker's limit: once for the shards, and once for prepared terms
OPEN_BYTES_A_DOCUMENT = 24  # its id and its norms
MAX_MEANS = 16


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know about a search, besides the queries."""

    catalog: Catalog
    settings: Settings
    k: int
    options: dict[str, Any]
    means: tuple[tuple[Norm, float], ...] = ()

    def search(self, state: State, first: int, queries: list[Any]) -> Found:
        request, found = Request(state, self.k, **self.options), []
        size = max(CHUNK_QUERIES[0], min(CHUNK_QUERIES[-1], CHUNK_HITS // max(self.k, 1)))
        for at in range(0, len(queries), size):
            chunk = Queries(queries[at : at + size], state.settings.analyze, first + at)
            found.append(Found.of(state.snapshot, request.run(chunk)))
        return Found.concatenate(found)

    def total_norm(self, state: State, norm: Norm) -> Fraction:
        return state.collection.total_norm(*norm)


def search_shards(task: bytes, group: range) -> Any:
    """Runs on a worker. The task comes pickled, or Dask would look into each of its queries."""
    job, method, arguments = cloudpickle.loads(task)
    state = open_group(job.catalog, group, job.settings)
    if isinstance(state.collection, SharedCollection):
        state.collection.mean_norms |= {norm.key: mean for norm, mean in job.means}
    try:
        return method(job, state, *arguments)
    except MeanWanted as wanted:
        return wanted.norm


class Scattering:
    """One batch on its way through the workers that there are when it starts."""

    def __init__(self, client: Client, job: Job, scatter: Scatter, means: Means) -> None:
        """`means` are those already known for the job's catalog and weighting; it may grow."""
        while not (threads := client.nthreads()):
            # An adaptive cluster starts a worker only for a task that is waiting.
            summons = client.submit(int, pure=False)
            summons.result()
        limits = [each["memory_limit"] for each in client.scheduler_info()["workers"].values()]
        room = int(MEMORY_SHARE * min(filter(None, limits), default=2**62))
        settings = replace(job.settings, cache_bytes=min(job.settings.cache_bytes, room))
        self.client, self.job, self.means = client, replace(job, settings=settings), means
        self.groups = plan(job.catalog, sorted(threads), room, scatter)
        if None in self.groups:
            self.threads = sum(threads.values())
            self.in_flight = QUEUED_A_THREAD * self.threads
        else:  # a queued task might be stolen by a worker that does not hold its shards
            self.threads = self.in_flight = min(threads.values())

    def run(self, queries: Iterable[Any]) -> Iterator[Found]:
        """The hits of equal chunks of the queries, in order, reading only a little ahead."""
        even = -(-length_hint(queries, TASK_HITS) // (TASKS_A_THREAD * self.threads))
        hits = max(1, min(self.job.k, self.job.catalog.documents)) * len(self.groups)
        size = max(TASK_QUERIES[0], min(TASK_QUERIES[-1], TASK_HITS // hits, even))
        chunks = chunked(iterate("queries", queries), size)
        return self._in_order(
            self._start(Job.search, number * size, chunk) for number, chunk in enumerate(chunks)
        )

    def _in_order(self, started: Iterator[Callable[[], list[Found]]]) -> Iterator[Found]:
        pending = deque(islice(started, self.in_flight))
        while pending:
            found = pending.popleft()()
            pending.extend(islice(started, 1))  # the workers go on while this merges
            yield Found.merge(found, self.job.k)

    def _start(self, method: Callable[..., Any], *arguments: Any) -> Callable[[], list[Any]]:
        """Start a method of the job on every group. Returns a function that waits for them."""
        gather = self._submit(method, arguments)

        def finish() -> list[Any]:
            results = gather()
            for _ in range(MAX_MEANS):
                wanted = next((result for result in results if isinstance(result, Norm)), None)
                if wanted is None:
                    return results
                self._learn_mean(wanted)
                results = self._submit(method, arguments)()
            raise ValueError(
                f"{self.job.options['weighting']!r} keeps asking for the means of new formulas; "
                "give mean_norm a method, or a function that closes over plain values"
            )

        return finish

    def _submit(self, method: Callable[..., Any], arguments: object) -> Callable[[], list[Any]]:
        job = replace(self.job, means=tuple(self.means.values()))
        task = cloudpickle.dumps((job, method, arguments))

        def submit(group: range, at: str | None) -> Any:
            return self.client.submit(
                search_shards, task, group, pure=False, workers=at, allow_other_workers=bool(at)
            )

        def gather() -> list[Any]:
            # Once a cluster has been empty, Dask gives a task only to the worker that it names,
            # whatever `allow_other_workers` says. So a task whose worker has gone is sent again.
            for at in filter(None, futures):
                while not _ends_soon(futures[at]):
                    if at not in self.client.nthreads():
                        futures[at] = submit(self.groups[at], None)
                        break
            return list(self.client.gather(list(futures.values())))

        futures = {at: submit(group, at) for at, group in self.groups.items()}
        return gather

    def _learn_mean(self, norm: Norm) -> None:
        if norm.key not in self.means:
            total = sum(self._start(Job.total_norm, norm)())
            self.means[norm.key] = norm, float(total / self.job.catalog.documents)


def _ends_soon(future: Any) -> bool:
    with suppress(TimeoutError):
        future.exception(timeout=1)
    return bool(future.done())


def plan(
    catalog: Catalog, workers: list[str], room: int, scatter: Scatter
) -> dict[str | None, range]:
    """The shards that each worker searches, in order. The worker None stands for any."""
    sizes = [shard.bytes + OPEN_BYTES_A_DOCUMENT * shard.documents for shard in catalog.shards]
    total = sum(sizes)
    if scatter == "queries" or not sizes or (scatter is None and total <= room):
        return {None: range(len(sizes))}
    middles = [end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True)]
    owners = [workers[int(len(workers) * middle / total)] for middle in middles]
    runs = ((owner, list(run)) for owner, run in groupby(range(len(sizes)), owners.__getitem__))
    return {owner: range(run[0], run[-1] + 1) for owner, run in runs}
