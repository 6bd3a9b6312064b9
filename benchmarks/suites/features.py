"""What the features that have no peer cost on a tenth of the corpus, and on all of it.

The index stores its text. A feature's first call is on a newly opened index; the later ones are the
mean of the next 100. Work in proportion to the collection would grow by 10.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import termspace as ts
from benchmarks.collection import Collection
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines.termspace import new_index
from benchmarks.results import Row
from benchmarks.timing import race, seconds

JOB = "Features without a peer"
CALLS = 100

Feature = Callable[[ts.Index, Sequence[str], Sequence[int]], object]
FEATURES: dict[str, Feature] = {
    "`explain`": lambda index, queries, ids: list(map(index.explain, queries, ids)),
    "`score`, 100 ids": lambda index, queries, _: [
        index.score(query, range(0, len(index), 1 + len(index) // 100)) for query in queries
    ],
    "`expand_batch`": lambda index, queries, _: index.expand_batch(queries),
    "`similar`": lambda index, _, ids: [index.similar(id).ids for id in ids],
    "`keywords`": lambda index, _, ids: list(map(index.keywords, ids)),
    "`search` and ten snippets": lambda index, queries, _: [
        hit.snippet() for query in queries for hit in index.search(query)
    ],
}


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    sizes = {
        f"{len(each.texts):,} documents": replace(each, make_index=partial(new_index, store=True))
        for each in (corpus.tenth, corpus.whole)
    }
    queries, rehearsal = corpus.mixed.timed[: 1 + CALLS], new_index(["imports", "ours"], store=True)

    def first_and_later(feature: Feature, collection: Collection) -> tuple[float, float]:
        feature(rehearsal, ["imports"], [0])
        index = collection.ours().index
        ids = random.Random(0).choices(range(len(index)), k=len(queries))
        first = seconds(feature, index, queries[:1], ids[:1])
        return first, seconds(feature, index, queries[1:], ids[1:]) / len(ids[1:])

    for name, feature in FEATURES.items():
        labels = f"{name}, first call", f"{name}, later calls"
        if any(context.wants(JOB, label) for label in labels):
            trials = {size: partial(first_and_later, feature, of) for size, of in sizes.items()}
            times, _ = race(trials, {}, context.runs, float)
            for at, label in enumerate(labels):
                ours = {size: [1000 * each[at] for each in runs] for size, runs in times.items()}
                yield Row(JOB, label, "ms", ours)

    def once(call: Callable[[ts.Index], object], collection: Collection) -> float:
        call(rehearsal)
        return 1000 * seconds(call, collection.ours().index)

    for name, call in {
        "`matrix`": ts.Index.matrix,
        "`save`": lambda index: index.save(context.new_folder() / "index"),
    }.items():
        trials = {size: partial(once, call, of) for size, of in sizes.items()}
        yield context.row(JOB, name, "ms", trials)
