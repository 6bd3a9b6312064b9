"""Field weights at query time, over the index's own: the time of a first pass at k=10.

A text's first three words are its title, which the index weighs by 2. Each run opens it anew.
"""

from collections.abc import Iterator
from functools import partial
from operator import truediv
from pathlib import Path

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.results import AS_MUCH, Row
from benchmarks.timing import race, seconds

K = 10
SAVED = {"title": 2, "text": 1}
GIVEN = {"title=5": {"title": 5}, "title=0.5": {"title": 0.5}, "text=0": {"text": 0}}
WEIGHTINGS = {"BM25": "bm25", "tfidf": "tfidf"}


def _titled(text: str) -> dict[str, str]:
    words = text.split(" ", 3)
    return {"title": " ".join(words[:3]), "text": "".join(words[3:])}


def _first_pass(folder: Path, queries: list[str], fields: dict | None) -> float:
    search = partial(ts.Index.open(folder, threads=1).search_batch, queries, K, fields=fields)
    return seconds(lambda: [(hits.ids, hits.scores) for hits in search()])


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    folders = {name: context.new_folder() / "index" for name in WEIGHTINGS}
    for name, folder in folders.items():
        documents = map(_titled, corpus.whole.texts)
        ts.Index(documents, fields=SAVED, weighting=WEIGHTINGS[name], positions=False).save(folder)
    for label, fields in GIVEN.items():
        costs = {}
        for name, folder in folders.items():
            first_pass = partial(_first_pass, folder, corpus.mixed.timed)
            trials = {"given": partial(first_pass, fields), "own": partial(first_pass, None)}
            times, _ = race(trials, {}, context.runs, float)
            costs[name] = list(map(truediv, times["given"], times["own"]))
        yield Row("Field weights at query time, cost over the index's own", label, AS_MUCH, costs)
