"""Phrases, Boolean queries and proximity, with positions in every engine.

Queries go one at a time from the typed string: our first pass, beside tantivy and infino when
warm. They are those of search-benchmark-game, if `--typed` gives them, and phrases of two to four
words taken from the texts. Every count must equal tantivy's. `-e tantivy` runs both peers.
"""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from benchmarks.contests import contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import Engine, infino
from benchmarks.engines.typed import Tantivy, Termspace
from benchmarks.results import AS_MUCH, Row
from benchmarks.timing import as_loop, rate, seconds

SAMPLED = 300
KINDS = {
    "union": "union",
    "intersection": "intersection",
    "phrase": "phrase",
    "intersection_union": "mixed",
    "negated": "negated",
}


def _counts(engine: Any, queries: Sequence[str], _: int = 0) -> list[int]:
    return list(map(engine.count, queries))


JOBS = {
    "Typed queries, k=10": (10, as_loop),
    "Typed queries, k=1000": (1000, as_loop),
    "Counting typed queries": (0, _counts),
}


def _workloads(context: Context, texts: list[str]) -> dict[str, list[str]]:
    kinds, pick = defaultdict(list), random.Random(0)
    for line in map(json.loads, context.typed.read_text().splitlines() if context.typed else ()):
        if line["tags"][0] in KINDS:
            kinds[KINDS[line["tags"][0]]].append(line["query"])
    for words in map(str.split, pick.choices(texts, k=SAMPLED)):
        if len(words) > 4:
            first = pick.randrange(len(words) - 3)
            kinds["sampled phrases"].append(f'"{" ".join(words[first:][: pick.randint(2, 4)])}"')
    return kinds


def opener(context: Context, texts: list[str]) -> Callable[[], Termspace]:
    """Builds and saves our index. Each call of the result opens it anew."""
    built = Termspace(context.new_folder())
    built.build(texts)
    built.save()
    built.count('"of the"'), built.keystroke("+of the", 10)  # imports stay off the clock
    return lambda: Termspace(built.folder).open()


def peer_of(context: Context, corpus: Corpus, engine: type[Engine]) -> Any:
    return context.kept(f"{corpus.whole.key}-positions", engine, lambda: corpus.whole.texts)


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    texts, engines = corpus.whole.texts, [Tantivy, infino.Adapter] * ("tantivy" in context.peers)
    ours, peers = opener(context, texts), [peer_of(context, corpus, each) for each in engines]

    def first_pass(*arguments: Any) -> float:
        return rate(ours(), *arguments)

    for kind, queries in _workloads(context, texts).items():
        if peers and _counts(ours(), queries) != _counts(peers[0], queries):
            raise AssertionError(f"tantivy disagrees on the counts of the {kind} queries")
        for job, (k, call) in JOBS.items():
            trials = {job: {"termspace": partial(first_pass, queries, k, call)}}
            yield from contest(context, kind, trials, peers, queries, k, call)

    def over_plain(queries: list[str]) -> float:
        near, plain = (partial(ours().index.search, proximity=each) for each in (True, False))
        return seconds(list, map(near, queries)) / seconds(list, map(plain, queries))

    for log in corpus.logs:
        trial = partial(over_plain, log.timed)
        yield context.row("A search's time with proximity", log.name, AS_MUCH, trial)

    def build(engine: type[Engine]) -> float:
        return seconds(engine(context.new_folder()).build, texts)

    builds = {each.label: partial(build, each) for each in engines}
    yield context.row(
        "Building with positions", "reduced text", "s", partial(build, Termspace), builds
    )
    sizes = {peer.label: peer.megabytes for peer in peers}
    yield context.row("Saved size with positions", "reduced text", "MB", ours().megabytes, sizes)
