"""A changing index, beside tantivy. k=10.

A run is the mean time to add or delete one document and then answer a new query, over 30 changes
to a newly opened copy of the index. One change before them is not timed. tantivy must commit and
reload to see a change. A termspace search needs no commit, so it is timed without and with `save`,
which is what makes the change durable.

Decay: 5,000 single adds and 5,000 single deletes, in turn; then the first pass over that of a fresh
index of the same documents, with which its results must agree to the bit.
"""

import random
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from statistics import fmean

import numpy as np

import termspace as ts
from benchmarks.collection import Collection
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import Engine, tantivy_live
from benchmarks.engines import termspace as plain
from benchmarks.results import AS_FAST, Row
from benchmarks.timing import race, rate, seconds

K = 10
TIMED_CHANGES = 30
DECAY_CHANGES = 10_000
JOBS = {False: "A change, then a search", True: "A change, save, then a search"}


class Ours(plain.Adapter):
    for_writing = plain.Adapter.open
    commit = plain.Adapter.save

    def add(self, id: int, text: str) -> None:
        self.index.add([text])  # it numbers its documents itself

    def delete(self, id: int) -> None:
        self.index.delete([id])


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    whole, texts = corpus.whole, corpus.whole.texts
    ids = random.Random(0).sample(range(len(texts)), min(1 + TIMED_CHANGES, len(texts)))
    changes = {
        "add": lambda engine, id: engine.add(len(texts) + id, texts[id]),
        "delete": lambda engine, id: engine.delete(id),
    }

    def milliseconds(
        saved: Engine, kind: type, change: Callable, queries: list, save: bool
    ) -> float:
        folder = shutil.copytree(saved.folder, context.new_folder(), dirs_exist_ok=True)
        engine = kind(folder).for_writing()

        def step(id: int, query: str) -> object:
            change(engine, id)
            if save:
                engine.commit()
            return engine.search(query, K)

        _, *times = (seconds(step, *each) for each in zip(ids, queries, strict=False))
        if kind is not Ours:
            engine.writer.wait_merging_threads()
        shutil.rmtree(folder)
        return 1000 * fmean(times)

    for (verb, change), log in product(changes.items(), corpus.logs):
        label, peers = f"{verb} one document, {log.name}", {}
        ours = {
            (job, own): trial
            for save, job in JOBS.items()
            if context.wants(job, label)
            for own, trial in whole.under_each(milliseconds, Ours, change, log.timed, save).items()
        }
        if ours and "tantivy" in context.peers:
            records = ({"id": id, "text": text} for id, text in enumerate(texts))
            saved = context.kept(f"{whole.key}-ids", tantivy_live.Adapter, partial(iter, records))
            peers["tantivy"] = partial(milliseconds, saved, type(saved), change, log.timed, True)
        ours, peers = race(ours, peers, context.runs, float)
        for job in JOBS.values():
            yield Row(
                job, label, "ms", {own: ours[of, own] for of, own in ours if of == job}, peers
            )
    yield _decay(whole, corpus.mixed.timed)


def _decay(whole: Collection, queries: list[str]) -> Row:
    size = len(whole.texts)
    moved = random.Random(1).sample(range(size), min(DECAY_CHANGES, size) // 2)
    order = [*sorted(set(range(size)) - set(moved)), *moved]

    def with_history(texts: list[str], **options: object) -> ts.Index:
        index = plain.new_index(texts, **options)
        for old in moved:
            index.add([texts[old]])
            index.delete([old])
        return index

    changed = replace(whole, make_texts=lambda: whole.texts, make_index=with_history)
    fresh = replace(whole, make_texts=lambda: [whole.texts[number] for number in order])

    def trial(own: str) -> float:
        one, other = changed.ours(own), fresh.ours(own)
        share = rate(one, queries, K) / rate(other, queries, K)
        live = np.array(one.index.ids)
        for query in queries[:100]:
            (ids, scores), (places, expected) = one.search(query, K), other.search(query, K)
            if list(ids) != list(live[places]) or list(scores) != list(expected):
                raise AssertionError(f"a changed index and a fresh one differ under {own}")
        return share

    trials = {own: partial(trial, own) for own in plain.WEIGHTINGS}
    label = f"after {2 * len(moved):,} single changes"
    return whole.context.row("Speed over a fresh index's", label, AS_FAST, trials)
