"""Results pages beside tantivy and SQLite FTS5: one query at a time, k=10, warm.

Each document gets one of 50 sections, one of 30 years and a size, at random, and shares a source
with 19 neighbours. The engines must agree on totals, facets and sorted values. SQLite ranks every
match, so it is timed on a tenth of the queries. Bulk reads give every value in Python or NumPy.
"""

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines.pages import Sqlite, Tantivy, Termspace
from benchmarks.results import Row
from benchmarks.timing import seconds

QUERIES = 200
PAGES = {
    "with a total": "total",
    "with two facets": "facets",
    "sorted by a number": "sorted",
    "grouped": "grouped",
}
READS = {"a number column": "size", "a string column": "section", "all stored texts": "text"}


def _rows(count: int) -> list[dict[str, Any]]:
    pick = random.Random(0).randrange
    return [
        {"section": f"s{pick(50)}", "year": 1990 + pick(30), "size": pick(10**6), "source": n // 20}
        for n in range(count)
    ]


def _rate(page: Any, queries: list[str]) -> float:
    return len(queries) / seconds(list, map(page, queries))


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    texts, log = corpus.whole.texts, corpus.logs[0]
    rows, queries = _rows(len(texts)), [query for query in log.timed if query][:QUERIES]
    ours, sqlite = (engine(context.new_folder(), texts, rows) for engine in (Termspace, Sqlite))
    peers: dict[str, tuple[Any, list[str]]] = {"SQLite FTS5": (sqlite, queries[::10])}
    if "tantivy" in context.peers:
        peers["tantivy"] = Tantivy(context.new_folder(), texts, rows), queries
    for label, method in PAGES.items():
        page, trials = getattr(ours, method), {}
        for name, (peer, own) in peers.items():
            if list(map(getattr(peer, method), own[:3])) != list(map(page, own[:3])):
                raise AssertionError(f"{name} disagrees on the top ten {label}")
            trials[name] = partial(_rate, getattr(peer, method), own)
        trial = partial(_rate, page, queries)
        yield context.row("A results page", f"{log.name}, {label}", "queries/s", trial, trials)
    for label, name in READS.items():
        trial, theirs = (partial(seconds, engine.column, name) for engine in (ours, sqlite))
        yield context.row("Reading in bulk", label, "s", trial, {"SQLite": theirs})
