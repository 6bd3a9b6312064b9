"""Prefixes and typos beside tantivy: one query at a time, k=10, our first pass.

The words are those of the first log. A prefix is the first two to five letters of one, and a typo
has one letter changed. The engines must agree on the counts, though only termspace ranks these
matches. Keystrokes are every start of some of the log's queries, with `prefix=True, typos=True`.
"""

import math
import random
import string
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines.typed import Tantivy
from benchmarks.results import Row
from benchmarks.suites.queries import opener, peer_of
from benchmarks.timing import as_loop, race, rate, seconds

K = 10
WORDS = 300
TYPED_QUERIES = 100
PERCENTILES = {"median": 50, "99th percentile": 99}


def _workloads(queries: list[str]) -> dict[str, list[str]]:
    pick = random.Random(0)
    words = list(dict.fromkeys(w for query in queries for w in query.split() if w.isalpha()))

    def misspelt(word: str) -> str:
        at = pick.randrange(len(word))
        return word[:at] + pick.choice(string.ascii_lowercase) + word[at + 1 :]

    return {
        "prefixes": [f"{word[: pick.randint(2, 5)]}*" for word in words[:WORDS]],
        "one edit": [f"{misspelt(word)}~1" for word in words if len(word) >= 5][:WORDS],
        "two edits": [f"{misspelt(word)}~2" for word in words if len(word) >= 9][:WORDS],
    }


def _milliseconds(engine: Any, keystrokes: list[str]) -> dict[str, float]:
    each = [1000 * seconds(engine.keystroke, typed, K) for typed in keystrokes]
    return {name: float(np.percentile(each, share)) for name, share in PERCENTILES.items()}


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    ours, log = opener(context, corpus.whole.texts), corpus.logs[0]
    peers = [peer_of(context, corpus, Tantivy)] if "tantivy" in context.peers else []

    def first_pass(queries: list[str]) -> float:
        return rate(ours(), queries, K, as_loop)

    for kind, queries in _workloads(log.timed).items():
        for peer in peers:  # which warms it up, too
            totals = (sum(map(engine.count, queries)) for engine in (peer, ours()))
            if not math.isclose(*totals, rel_tol=1e-3):  # tantivy drops words of 40 letters
                raise AssertionError(f"tantivy disagrees on the counts of {kind}")
        theirs = {peer.label: partial(rate, peer, queries, K, as_loop) for peer in peers}
        yield context.row(
            "Prefixes and typos", kind, "queries/s", partial(first_pass, queries), theirs
        )

    job, queries = "A keystroke", log.timed[:TYPED_QUERIES]
    if any(context.wants(job, name) for name in PERCENTILES):
        keystrokes = [query[: at + 1] for query in queries for at in range(len(query))]
        sides = race(
            {"termspace": lambda: _milliseconds(ours(), keystrokes)},
            {peer.label: partial(_milliseconds, peer, keystrokes) for peer in peers},
            context.runs,
            cost=lambda figures: figures["median"],
        )
        for name in PERCENTILES:
            columns = ({who: [each[name] for each in side[who]] for who in side} for side in sides)
            yield Row(job, name, "ms", *columns)
