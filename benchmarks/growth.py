"""What the features that have no peer cost on a tenth of the corpus, and on all of it."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import resized
from benchmarks.results import Row
from benchmarks.timing import seconds

JOB = "Growth with ten times the documents"
CALLS = 100

Feature = Callable[[ts.Index, Sequence[str], Sequence[int]], object]
FEATURES: dict[str, Feature] = {
    "`explain`": lambda index, queries, ids: list(map(index.explain, queries, ids)),
    "`score`, 100 ids": lambda index, queries, _: [
        index.score(query, range(0, len(index), 1 + len(index) // 100)) for query in queries
    ],
    "`expand_batch`": lambda index, queries, _: index.expand_batch(queries),
    "`similar`": lambda index, _, ids: list(map(index.similar, ids)),
    "`keywords`": lambda index, _, ids: list(map(index.keywords, ids)),
    "`search` and ten snippets": lambda index, queries, _: [
        hit.snippet() for query in queries for hit in index.search(query)
    ],
}


def rows(context: Context, queries: Sequence[str]) -> Iterator[Row]:
    sizes = len(context.reduced) // 10, len(context.reduced)

    @cache
    def saved(size: int) -> Path:
        path = context.new_folder() / "index"
        ts.Index(resized(context.reduced, size), store=True).save(path)
        return path

    def opened(size: int) -> ts.Index:
        return ts.Index.open(saved(size), threads=1)

    def row(label: str, times: Sequence[float]) -> Row:
        figures: dict[str, Any] = {
            f"ms at {size:,}": 1000 * time for size, time in zip(sizes, times, strict=True)
        }
        figures["growth"] = times[1] / times[0]
        return Row(JOB, label, figures, unit="", higher_is_better=False)

    for name, feature in FEATURES.items():
        labels = f"{name}, first call", f"{name}, later calls"
        if any(context.wants(JOB, label) for label in labels):
            costs = [_first_and_later(feature, opened(size), queries) for size in sizes]
            yield from map(row, labels, zip(*costs, strict=True))
    whole: dict[str, Callable[[int], float]] = {
        "`matrix`": lambda size: _matrix_seconds(opened(size)),
        "`save`": lambda size: seconds(opened(size).save, context.new_folder() / "index"),
        "`open`": lambda size: seconds(ts.Index.open, saved(size)),
    }
    for name, measure in whole.items():
        if context.wants(JOB, name):
            yield row(name, [measure(size) for size in sizes])


def _matrix_seconds(index: ts.Index) -> float:
    ts.Index(["imports are not timed"]).matrix()
    return seconds(index.matrix)


def _first_and_later(feature: Feature, index: ts.Index, queries: Sequence[str]) -> list[float]:
    """Seconds for one input on a newly opened index, and for each input after a warm-up."""
    feature(ts.Index(["imports are", "not timed"], store=True), ["imports"], [0])
    count = min(CALLS, len(queries) // 2)
    ids = random.Random(0).choices(range(len(index)), k=2 * count)
    first = seconds(feature, index, queries[:1], ids[:1])
    feature(index, queries[:count], ids[:count])
    return [first, seconds(feature, index, queries[count : 2 * count], ids[count:]) / count]
