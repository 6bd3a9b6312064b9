"""Cutting users' iterables into lists, and working through those on threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from termspace._checks import check_integer, check_many

T = TypeVar("T")
R = TypeVar("R")

_COLUMN_SLICE = 16_384


def iterate(name: str, values: Any) -> Iterator[Any]:
    """The values of an iterable, or of a NumPy, pandas, Polars or Arrow column, as Python's own."""
    check_many(name, values)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            rows = getattr(values, "iloc", values)
            return chain.from_iterable(
                getattr(rows[start : start + _COLUMN_SLICE], method)()
                for start in range(0, len(values), _COLUMN_SLICE)
            )
    return iter(values)


def chunked(values: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def thread_count(threads: int | None) -> int:
    """The user's `threads`; None means every CPU that this process may use."""
    if threads is not None:
        return check_integer("threads", threads, 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_order(work: Callable[[T], R], jobs: Iterable[T], threads: int) -> Iterator[R]:
    """Like map, with a few jobs in flight. Ctrl-C waits only for those that have begun."""
    rest = iter(jobs)
    head = list(islice(rest, 2)) if threads > 1 else []
    if len(head) < 2:
        yield from map(work, chain(head, rest))
        return

    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads, "termspace")
    try:
        pending: deque[Future[R]] = deque(pool.submit(work, job) for job in head)
        del head
        for job in rest:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
