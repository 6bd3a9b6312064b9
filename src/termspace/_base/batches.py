"""Cutting users' iterables into lists, and working through those on threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, count, islice
from operator import length_hint
from typing import Any, TypeVar

import numpy as np

from termspace._base.checks import check_integer, check_many
from termspace._base.machine import cpu_count
from termspace._base.missing import refusing_missing

T = TypeVar("T")
R = TypeVar("R")

_IMMUTABLE = frozenset({str, int, float, bool})
_SLICE_ROWS = 16_384
_CHUNKS_PER_THREAD = 8  # so that no thread waits long for the last one
_LEAST_SHARED = 16  # queries that are worth handing to a thread
_COLUMN_METHODS = ("to_pylist", "to_list", "tolist")
_TAKE_TABLES = ("documents", "metadata")  # the arguments whose values may be mappings
_NEVER_MISSING = {"queries": "query", "texts": "text"}  # arguments, and what errors call a value


def iterate(name: str, values: Any) -> Iterator[Any]:
    """The values of an iterable, or of a NumPy, pandas, Polars or Arrow column, as Python's own.

    A table's values are its rows, as dicts.
    """
    each = _values_of(name, values)
    return refusing_missing(_NEVER_MISSING[name], each) if name in _NEVER_MISSING else each


def _values_of(name: str, values: Any) -> Iterator[Any]:
    convert = _converter(name, values)
    if convert is None:
        check_many(name, values)
        return chain(values)
    rows = values.iloc if hasattr(type(values), "iloc") else values
    return chain.from_iterable(
        convert(rows[start : start + _SLICE_ROWS]) for start in range(0, len(values), _SLICE_ROWS)
    )


def _converter(name: str, values: Any) -> Callable[[Any], list[Any]] | None:
    """What makes a list of a slice of this column or table."""
    kind = type(values)  # a pandas object would offer its labels as attributes
    if hasattr(kind, "columns"):
        if name not in _TAKE_TABLES:
            return None
        if hasattr(kind, "iloc"):
            return _pandas_rows
        convert = getattr(kind, "to_dicts", None) or getattr(kind, "to_pylist", None)
        return convert and partial(_arrow_rows, convert)
    if isinstance(values, np.generic):
        return None
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,) and values.dtype.kind in "OUT":
        # Each text would pass for a list of one token.
        raise TypeError(f"{name} has the shape {values.shape}; give its one column, as in x[:, 0]")
    if hasattr(kind, "iloc"):
        return lambda column: _without_arrays(column.tolist())
    return next((getattr(kind, each) for each in _COLUMN_METHODS if hasattr(kind, each)), None)


def _without_arrays(cells: list[Any]) -> list[Any]:
    """pandas holds the lists of a Parquet or Arrow column as NumPy arrays."""
    if np.ndarray not in set(map(type, cells)):
        return cells
    return [cell.tolist() if type(cell) is np.ndarray else cell for cell in cells]


def _pandas_rows(frame: Any) -> list[dict[Any, Any]]:
    if not frame.columns.is_unique:
        raise ValueError(f"the column {frame.columns[frame.columns.duplicated()][0]!r} is repeated")
    rows: list[dict[Any, Any]] = [{} for _ in range(len(frame))]
    for name, column in frame.items():
        cells = column.astype(object).where(column.notna(), None).tolist()
        for row, cell in zip(rows, _without_arrays(cells), strict=True):
            row[name] = cell
    return _with_narrow_floats(frame, rows)


def _arrow_rows(convert: Callable[[Any], list[Any]], table: Any) -> list[dict[Any, Any]]:
    """The rows of a Polars or Arrow table."""
    return _with_narrow_floats(table, convert(table))


def _with_narrow_floats(table: Any, rows: list[dict[Any, Any]]) -> list[dict[Any, Any]]:
    """Give back NumPy's own floats: as Python's, a float32 4.7 has become 4.699999809265137."""
    for name in rows[0] if rows else ():
        if not _holds_floats(row[name] for row in rows):
            continue
        cells = np.asarray(table[name])
        if cells.dtype == np.float64:
            continue
        for row, cell in zip(rows, cells, strict=True):
            if getattr(cell, "dtype", None) in (np.float32, np.float16) and row[name] is not None:
                row[name] = cell
    return rows


def _holds_floats(cells: Iterable[Any]) -> bool:
    """Whether a column is of floats or of lists of them, going by its first value."""
    items = chain.from_iterable(cell if isinstance(cell, list) else [cell] for cell in cells)
    return isinstance(next((item for item in items if item is not None), None), float)


def detached(value: Any, depth: int = 1) -> Any:
    """A copy of a document, row or query: an iterator may refill one container for the next."""
    if depth and (type(value) is dict or isinstance(value, Mapping)):
        return {
            name: each if type(each) in _IMMUTABLE else detached(each, depth - 1)
            for name, each in value.items()
        }
    return value.copy() if isinstance(value, list | set | np.ndarray) else value


def iterate_detached(name: str, values: Any) -> Iterator[Any]:
    rest = iterate(name, values)
    if isinstance(values, list | tuple):
        return rest
    return (each if type(each) is str else detached(each) for each in rest)


def chunked(values: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def shared_out(
    name: str, values: Any, most: int, threads: int = 1
) -> Iterator[tuple[int, list[Any]]]:
    """A user's queries in equal chunks of at most `most`, each after the position of its first."""
    rest = iterate_detached(name, values)
    if threads > 1:
        even = length_hint(values, 1 << 40) // (_CHUNKS_PER_THREAD * threads)
        most = min(most, max(even, _LEAST_SHARED))
    size = max(most, 1)
    return zip(count(0, size), chunked(rest, size), strict=False)


def thread_count(threads: int | None) -> int:
    """The user's `threads`; None means every CPU that this process may use."""
    return cpu_count() if threads is None else check_integer("threads", threads, 1)


def map_in_order(work: Callable[[T], R], jobs: Iterable[T], threads: int) -> Iterator[R]:
    """Like map, with a few jobs in flight. Ctrl-C waits only for those that have begun."""
    rest = iter(jobs)
    head = list(islice(rest, 2)) if threads > 1 else []
    # Python starts no pool once the main thread has ended, as in an exit handler.
    if len(head) < 2 or not threading.main_thread().is_alive():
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
