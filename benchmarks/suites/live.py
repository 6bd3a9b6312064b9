"""A changing index and filtered searches, beside tantivy. One thread, k=10.

Changes: the mean time to add or delete one document and then run a new query. tantivy must
commit and reload first. A termspace search needs no commit, so it is timed without and with
`save`, which is what makes the change durable.

Decay: 5,000 single adds and 5,000 single deletes, in turn; then each workload's speed over that of
a fresh index of the same documents, with which its results must agree to the bit.

Filters: each document is in one of 1,000 groups and one of 10, at random. A filter names a group,
or all but one. Either it stays the same, or it moves on with each query, and termspace is made to
forget the earlier ones. Queries run one at a time. tantivy gets the faster of a term query and a
range on a fast field.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import tantivy
from tantivy import FieldType, Occur, Query

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import Workload
from benchmarks.engines import tantivy as their_engine
from benchmarks.engines import termspace as our_engine
from benchmarks.engines.termspace import WEIGHTINGS
from benchmarks.results import TIMES, Row
from benchmarks.timing import as_loop, prefix_rate, rate, seconds

K = 10
GROUPS = {"fine": 1000, "coarse": 10}
TIMED_CHANGES = 50
CHANGES = 10_000
SMALL_WRITER_BYTES = 15_000_000  # the least allowed, and so the quickest to set up for a commit


class Filter(NamedTuple):
    field: str
    negated: bool = False


FILTERS = {"0.1%": Filter("fine"), "10%": Filter("coarse"), "90%": Filter("coarse", negated=True)}


def _groups(id: int) -> dict[str, int]:
    mixed = (id * 0x9E3779B97F4A7C15 % 2**64) ** 2 >> 48
    return {field: mixed % count for field, count in GROUPS.items()}


class Filtered:
    filter: Filter | None = None
    moving = False
    values: Iterator[int]

    def restrict(self, filter: Filter | None, moving: bool = False) -> None:
        self.filter, self.moving = filter, moving
        self.values = cycle(range(GROUPS[filter.field] if filter and moving else 1))


class Ours(Filtered, our_engine.Adapter):
    def search(self, query: str, k: int) -> Any:
        where = None
        if self.moving:
            self.index._state.recent_restrictions.clear()
        if self.filter:
            where = {self.filter.field: {"ne" if self.filter.negated else "eq": next(self.values)}}
        return self.index.search(query, k, weighting=self.weighting, where=where)

    def add(self, id: int, text: str) -> None:
        self.index.add([text], ids=[id], metadata=[_groups(id)])

    def delete(self, id: int) -> None:
        self.index.delete([id])


class Theirs(Filtered, their_engine.Adapter):
    settings = ("term", "range")

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", index_option="freq")
        builder.add_integer_field("id", indexed=True)
        for field in GROUPS:
            builder.add_integer_field(field, indexed=True, fast=True)
        self.schema = builder.build()
        self.index = tantivy.Index(self.schema, str(folder))
        self.index.config_reader("manual")

    def build(self, texts: Iterable[str], threads: int = 1) -> None:
        self.writer = self.index.writer(their_engine.WRITER_BYTES, threads)
        for id, text in enumerate(texts):
            self.add(id, text)
        self.save()
        self.writer.wait_merging_threads()
        self.open()

    def open(self) -> None:
        self.writer = self.index.writer(SMALL_WRITER_BYTES, 1)
        self.searcher = self.index.searcher()

    def add(self, id: int, text: str) -> None:
        self.writer.add_document(tantivy.Document(text=text, id=id, **_groups(id)))

    def delete(self, id: int) -> None:
        self.writer.delete_documents_by_term("id", id)

    def save(self) -> None:
        self.writer.commit()
        self.index.reload()
        self.searcher = self.index.searcher()

    def _query(self, text: str) -> Query:
        words = super()._query(text)
        if not self.filter:
            return words
        (field, negated), value = self.filter, next(self.values)
        if self.setting == "term":
            group = Query.term_query(self.schema, field, value, "basic")
        else:
            group = Query.range_query(self.schema, field, FieldType.Integer, value, value)
        test = (
            (Occur.MustNot, group) if negated else (Occur.Must, Query.const_score_query(group, 0))
        )
        return Query.boolean_query([(Occur.Must, words), test])


def run(context: Context) -> Iterator[Row]:
    texts, folder = context.reduced, context.new_folder()
    ids = range(len(texts))
    ts.Index(texts, ids=ids, metadata=map(_groups, ids)).save(folder / "index")
    logs = [load for load in context.workloads if not load.name.startswith("passages")]
    logs = logs or context.workloads

    def opened(weighting: Any = "bm25") -> Ours:
        engine = Ours(folder, weighting)
        engine.open()
        return engine

    if "tantivy" in context.peers:
        theirs = Theirs(context.new_folder())
        theirs.build(texts)
        yield from _filters(opened, theirs, logs[0])
        for turn, workload in enumerate(load for load in logs if not load.stopped):
            yield from _changes(context, opened, theirs, workload, turn)
        theirs.writer.wait_merging_threads()
    yield from _decay(context, opened(), logs)


def _filters(opened: Callable[[Any], Ours], theirs: Theirs, workload: Workload) -> Iterator[Row]:
    for moving, job in enumerate(("One filter", "Another filter for each query")):
        for share, filter in FILTERS.items():
            ours = {}
            for name, weighting in WEIGHTINGS.items():
                engine = opened(weighting)
                engine.restrict(filter, bool(moving))
                ours[name] = rate(engine, workload, K, as_loop)
            _check_same_documents(engine, theirs, filter, workload.timed[0])
            theirs.restrict(filter, bool(moving))
            peers = {theirs.label: prefix_rate(theirs, workload, K, as_loop)}
            yield Row(f"{job}, k={K}", f"{workload.name}, passing {share}", ours, peers)
    theirs.restrict(None)


def _check_same_documents(ours: Ours, theirs: Theirs, filter: Filter, query: str) -> None:
    ours.restrict(filter)
    theirs.restrict(filter)
    expected = len(ours.search(query, len(ours.index)))
    for setting in theirs.settings:
        theirs.setting = setting
        if theirs.searcher.search(theirs._query(query), 1).count != expected:
            raise AssertionError(f"the engines disagree on how many documents pass {filter}")


def _changes(
    context: Context, opened: Callable[[Any], Ours], theirs: Theirs, workload: Workload, turn: int
) -> Iterator[Row]:
    texts, queries = context.reduced, workload.timed
    ids = random.Random(turn).sample(range(len(texts)), min(TIMED_CHANGES, len(texts)))
    verbs = {
        "Add": lambda engine, id: engine.add((turn + 1) * len(texts) + id, texts[id]),
        "Delete": lambda engine, id: engine.delete(id),
    }

    def milliseconds(engine: Ours | Theirs, verb: str, save: bool) -> float:
        def step(id: int, query: str) -> object:
            verbs[verb](engine, id)
            if save:
                engine.save()
            return engine.search(query, K)

        return 1000 * fmean(seconds(step, *each) for each in zip(ids, cycle(queries)))

    def own_copy(weighting: Any) -> Ours:
        engine = opened(weighting)
        engine.folder = context.new_folder()
        engine.save()
        return engine

    for verb in verbs:
        peers = {theirs.label: milliseconds(theirs, verb, save=True)}
        for save in (False, True):
            ours = {
                name: milliseconds((own_copy if save else opened)(weighting), verb, save)
                for name, weighting in WEIGHTINGS.items()
            }
            label = f"{verb} one document{', save' * save} and search: {workload.name}"
            yield Row("A change, then a search", label, ours, peers, "ms", higher_is_better=False)


def _decay(context: Context, changed: Ours, workloads: Sequence[Workload]) -> Iterator[Row]:
    texts, draw = context.reduced, random.Random(1)
    live = dict(enumerate(texts))
    doomed = draw.sample(range(len(texts)), min(CHANGES, len(texts)) // 2)
    for new, old in enumerate(doomed, len(texts)):
        live[new] = live.pop(old)
        changed.add(new, live[new])
        changed.delete(old)
    fresh = Ours(context.new_folder())
    fresh.index = ts.Index(list(live.values()), ids=list(live))
    fresh.save()
    changed.folder = context.new_folder()
    changed.save()
    for workload in workloads:
        shares = {}
        for name, weighting in WEIGHTINGS.items():
            for engine in (changed, fresh):
                engine.weighting = weighting
                engine.open()
            shares[name] = rate(changed, workload, K) / rate(fresh, workload, K)
            if changed.search_batch(workload.warm, K) != fresh.search_batch(workload.warm, K):
                raise AssertionError(f"a changed index and a fresh one differ under {name}")
        job = f"After {2 * len(doomed):,} single changes: speed over a fresh index's, k={K}"
        yield Row(job, workload.name, shares, unit=TIMES)
