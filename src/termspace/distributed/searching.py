"""Scattering a batch over the workers.

When a worker can hold every shard, each chunk of queries goes to one worker, so nothing is done
twice and nothing is merged. Otherwise each worker holds a group of shards, and gets every chunk.
"""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, islice
from operator import length_hint
from typing import Any, Literal, TypeAlias

import cloudpickle  # type: ignore[import-untyped]
from distributed import Client

from termspace._base.batches import shared_out
from termspace.distributed.catalog import Catalog
from termspace.distributed.opened import open_group
from termspace.distributed.results import Found
from termspace.indexing.settings import Settings

Scatter: TypeAlias = Literal["queries", "shards"] | None

LEAST_TASK_QUERIES, TASK_QUERIES = 16, 8192  # a task costs Dask ten milliseconds
TASK_HITS = 1 << 22
QUEUED_PER_THREAD = 3
MEMORY_SHARE = 0.3  # of a worker's limit: once for the shards, and once for the cache
OPEN_BYTES_PER_DOCUMENT = 24  # its id and its norms


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know about a search, besides the queries."""

    catalog: Catalog
    settings: Settings
    k: int
    options: dict[str, Any]


def search_shards(task: bytes, group: range) -> Found:
    """Runs on a worker. The task comes pickled, or Dask would look into each of its queries."""
    job, first, queries = cloudpickle.loads(task)
    searcher = open_group(job.catalog, group, job.settings)
    request = searcher.request(job.k, **job.options)
    chunks = request.ranked(queries, 1, first)
    return Found.concatenate([Found.of(searcher.snapshot, ranked) for _, ranked in chunks])


def ask_shards(task: bytes, group: range) -> Any:
    """Runs on a worker: any function of a group's searcher."""
    job, function, arguments = cloudpickle.loads(task)
    return function(open_group(job.catalog, group, job.settings), *arguments)


class Scattering:
    """One batch on its way through the workers that there are when it starts."""

    def __init__(self, client: Client, job: Job, scatter: Scatter) -> None:
        while not (threads := client.nthreads()):
            # An adaptive cluster starts a worker only for a task that is waiting.
            summons = client.submit(int, pure=False)
            summons.result()
        limits = [each["memory_limit"] for each in client.scheduler_info()["workers"].values()]
        room = int(MEMORY_SHARE * min(filter(None, limits), default=2**62))
        settings = replace(job.settings, cache_bytes=min(job.settings.cache_bytes, room))
        self.client, self.job = client, replace(job, settings=settings)
        self.groups = plan(job.catalog, sorted(threads), room, scatter)
        if None in self.groups:
            self.threads = sum(threads.values())
            self.in_flight = QUEUED_PER_THREAD * self.threads
        else:  # a queued task might be stolen by a worker that does not hold its shards
            self.threads = self.in_flight = min(threads.values())

    def run(self, queries: Iterable[Any]) -> Iterator[tuple[list[Any], Found]]:
        """Equal chunks of the queries with their hits, in order, reading only a little ahead."""
        hits = max(1, min(self.job.k, self.job.catalog.documents)) * len(self.groups)
        # A lone worker, too, takes the queries in several tasks, so that progress shows.
        even = -(-length_hint(queries, 1 << 40) // (QUEUED_PER_THREAD * self.threads))
        size = min(TASK_QUERIES, TASK_HITS // hits, max(even, LEAST_TASK_QUERIES))
        chunks = shared_out("queries", queries, size)
        return self._in_order((chunk, self._start(first, chunk)) for first, chunk in chunks)

    def ask(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """What `function(searcher, *arguments)` gives for each group, in order."""
        return self._send(ask_shards, cloudpickle.dumps((self.job, function, arguments)))()

    def _in_order(
        self, started: Iterator[tuple[list[Any], Callable[[], list[Found]]]]
    ) -> Iterator[tuple[list[Any], Found]]:
        pending = deque(islice(started, self.in_flight))
        while pending:
            queries, wait = pending.popleft()
            found = wait()
            pending.extend(islice(started, 1))  # the workers go on while this merges
            yield queries, Found.merge(found, self.job.k)

    def _start(self, first: int, queries: list[Any]) -> Callable[[], list[Found]]:
        """Start a chunk on every group. Returns a function that waits for them."""
        return self._send(search_shards, cloudpickle.dumps((self.job, first, queries)))

    def _send(self, work: Callable[[bytes, range], Any], task: bytes) -> Callable[[], list[Any]]:
        def submit(group: range, at: str | None) -> Any:
            return self.client.submit(
                work, task, group, pure=False, workers=at, allow_other_workers=bool(at)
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


def _ends_soon(future: Any) -> bool:
    with suppress(TimeoutError):
        future.exception(timeout=1)
    return bool(future.done())


def plan(
    catalog: Catalog, workers: list[str], room: int, scatter: Scatter
) -> dict[str | None, range]:
    """The shards that each worker searches, in order. The worker None stands for any."""
    sizes = [shard.bytes + OPEN_BYTES_PER_DOCUMENT * shard.documents for shard in catalog.shards]
    total = sum(sizes)
    if scatter == "queries" or not sizes or (scatter is None and total <= room):
        return {None: range(len(sizes))}
    middles = [end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True)]
    owners = [workers[int(len(workers) * middle / total)] for middle in middles]
    runs = ((owner, list(run)) for owner, run in groupby(range(len(sizes)), owners.__getitem__))
    return {owner: range(run[0], run[-1] + 1) for owner, run in runs}
