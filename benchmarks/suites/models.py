"""What it costs to search under another weighting than the index's own. k=10.

The first pass is on an index whose own weighting is BM25, and on one whose own is "tfidf". The
first query under a weighting follows one under BM25, on a newly opened BM25 index. Dirichlet is
also set against PISA's, which clamps each term's part of the score.

Sweep: BM25 at 20 settings on the judged set that --judged names, top 1,000, with stemming and a
stop list. Both sides analyse the documents before the clock starts. bm25s indexes its token ids
again for each setting, at the fastest of its backends, and runs only the first four settings. It
computes no measure, while `tune` computes AP.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import Stemmer

import termspace as ts
from benchmarks.contests import contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import adapter
from benchmarks.engines.termspace import WEIGHTINGS, Adapter
from benchmarks.results import Row
from benchmarks.texts import read_texts
from benchmarks.timing import Trial, race, seconds
from termspace.evaluation import grid, read_dataset, tune


class OwnModel(ts.Weighting):
    """The classic formula of Lucene, written as a user would."""

    def query_weights(self, terms):
        return terms.tf * (1 + np.log((terms.collection.documents + 1) / (terms.df + 1)))

    def document_weights(self, terms):
        return np.sqrt(terms.tf / terms.length)


MODELS = {
    name: name
    for name in (
        "bm25", "bm25-robertson", "bm25-atire", "bm25l", "bm25+", "pivoted", "lnc.ltc", "ltc.ltc",
        "Lnu.ltu", "atc.atc", "Ltc.ltc:slope=0.75", "sklearn", "dirichlet",
    )
} | {"tfidf": WEIGHTINGS["tfidf"], "a user's model": OwnModel()}  # fmt: skip
K, DEEP = 10, 1000
SWEEP = "bm25:k1=0.6:1.8:0.3,b=0.3:0.9:0.2"
PEER_SETTINGS = 4


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    whole, mixed = corpus.whole, corpus.mixed

    def searching(engine: Adapter, model: object, queries: list[str]) -> float:
        search = partial(engine.index.search_batch, queries, K, weighting=model)
        return seconds(lambda: [(hits.ids, hits.scores) for hits in search()])

    def first_query(model: object) -> float:
        engine = whole.ours()
        engine.search(mixed.others[0], K)
        return 1000 * searching(engine, model, mixed.timed[:1])

    def first_pass(engine: Adapter, model: object, queries: list[str]) -> float:
        return len(queries) / searching(engine, model, queries)

    for name, model in MODELS.items():
        yield context.row("The first query, by weighting", name, "ms", partial(first_query, model))
        trials = whole.under_each(first_pass, model, mixed.timed)
        yield context.row("First pass, by weighting", name, "queries/s", trials)

    model, peers = ts.Dirichlet(), []
    if "pisa" in context.peers:
        peers.append(adapter("pisa")(whole.peer("pisa").folder, dirichlet_mu=model.mu).open())
    for log in corpus.logs:
        jobs = {"Dirichlet": {"BM25": whole.under_each(first_pass, model, log.timed)["BM25"]}}
        yield from contest(context, log.name, jobs, peers, log.timed, K)
    if context.judged:
        yield from _sweep(context, context.judged)


def _sweep(context: Context, folder: Path) -> Iterator[Row]:
    models, analyzer = grid(SWEEP), ts.Analyzer(stemmer="english", stopwords="english")
    index, texts, judgments = read_dataset(folder, analyzer=analyzer, threads=1)
    index.save(saved := context.new_folder() / "index")
    queries = [texts[id] for id in judgments]
    _ = tune(index, texts, judgments, grid("bm25:k1=3")).p_value  # imports what it needs

    def search(index: ts.Index) -> None:
        for model in models:
            _ = [(it.ids, it.scores) for it in index.search_batch(queries, DEEP, weighting=model)]

    def speed(sweep: Callable[[ts.Index], object]) -> float:
        return len(models) / seconds(sweep, ts.Index.open(saved, threads=1))

    sweeps = {"searching": search, "`tune`": lambda index: tune(index, texts, judgments, models)}
    ours, peers = {name: partial(speed, sweep) for name, sweep in sweeps.items()}, {}
    if "bm25s" in context.peers:
        peers = _bm25s(read_texts(folder / "corpus.jsonl"), queries, models[:PEER_SETTINGS])
    ours, peers = race(ours, peers, context.runs, lambda figure: 1 / figure)
    for name, runs in ours.items():
        yield Row(
            f"A sweep of BM25 on {folder.name}", name, "settings/s", {"termspace": runs}, peers
        )


def _bm25s(texts: list[str], queries: list[str], models: list[ts.BM25]) -> dict[str, Trial]:
    bm25s = import_module("bm25s")
    analysis = {"stemmer": Stemmer.Stemmer("english"), "stopwords": "en", "show_progress": False}
    documents = bm25s.tokenize(texts, **analysis)
    tokens = bm25s.tokenize(queries, return_ids=False, **analysis)

    def search(model: ts.BM25, backend: str, matrix: str) -> None:
        index = bm25s.BM25(model.k1, model.b, backend=backend, csc_backend=matrix)
        index.index(documents, show_progress=False)
        index.retrieve(tokens, k=min(DEEP, len(texts)), n_threads=1, show_progress=False)

    def speed(*setting: str) -> float:
        return len(models) / sum(seconds(search, model, *setting) for model in models)

    search(models[0], "numba", "scipy")  # compiles and imports
    settings = product(("numpy", "numba"), ("numpy", "scipy"))
    return {f"bm25s ({', '.join(setting)})": partial(speed, *setting) for setting in settings}
