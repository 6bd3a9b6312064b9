"""Filtered searches beside tantivy: the first pass, one query at a time, k=10.

Each document is in one of 1,000 groups and one of 10, at random. Either one filter serves all the
queries, or each has one that was never used before. tantivy gets the faster of terms and a range on
a fast field. Both must find the same number of documents.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import termspace as ts
from benchmarks.contests import contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines.tantivy_live import Filter, Filtered
from benchmarks.engines.termspace import Adapter, new_index
from benchmarks.results import Row
from benchmarks.timing import as_loop, rate

K = 10
QUERIES = 500
GROUPS = {"fine": 1000, "coarse": 10}
FILTERS = {  # from a query's number to its filter
    ("One filter", "0.1%"): lambda _: Filter("fine", 0, 0),
    ("One filter", "10%"): lambda _: Filter("coarse", 0, 0),
    ("One filter", "90%"): lambda _: Filter("coarse", 0, 0, negated=True),
    ("Another filter for each query", "0.1%"): lambda n: Filter("fine", n, n),
    ("Another filter for each query", "10%"): lambda n: Filter("fine", n, n + 99),
    ("Another filter for each query", "99.9%"): lambda n: Filter("fine", n, n, negated=True),
}


def _groups(id: int) -> dict[str, int]:
    mixed = (id * 0x9E3779B97F4A7C15 % 2**64) ** 2 >> 48
    return {field: mixed % count for field, count in GROUPS.items()}


def _with_groups(texts: list[str], **options: Any) -> ts.Index:
    return new_index(texts, metadata=map(_groups, range(len(texts))), **options)


def _search(engine: Adapter, queries: list[tuple[str, Filter]], k: int) -> list:
    found = []
    for text, (field, first, last, negated) in queries:
        test = {"ne" if negated else "eq": first} if first == last else {"gte": first, "lte": last}
        hits = engine.index.search(text, k, where={field: test})
        found.append((hits.ids, hits.scores))
    return found


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    texts, log, peers = corpus.whole.texts, corpus.logs[0], []
    grouped = corpus.derived(lambda: texts, make_index=_with_groups)
    if "tantivy" in context.peers:
        records = ({"id": id, "text": text, **_groups(id)} for id, text in enumerate(texts))
        key = f"{grouped.key}-groups"
        peers.append(context.kept(key, Filtered, partial(iter, records), fields=GROUPS))
    for (job, share), filter_for in FILTERS.items():
        queries = [(text, filter_for(n)) for n, text in enumerate(log.timed[:QUERIES])]
        for peer in peers:
            _check(grouped.ours(), peer, queries[:5])
        jobs = {job: grouped.under_each(rate, queries, K, _search)}
        yield from contest(
            context, f"{log.name}, passing {share}", jobs, peers, queries, K, as_loop
        )


def _check(ours: Adapter, theirs: Filtered, queries: list[tuple[str, Filter]]) -> None:
    expected = [len(ids) for ids, _ in _search(ours, queries, len(ours.index))]
    for name, peer in theirs.at_each_setting().items():
        if [peer.searcher.search(peer.query(query), 1).count for query in queries] != expected:
            raise AssertionError(f"{name} disagrees on how many documents pass {queries[0][1]}")
