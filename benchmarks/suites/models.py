"""What it costs to change the weighting. Everything runs on one thread.

First query: a newly opened index answers one query under another weighting; the next query,
under the new one, is timed, and set against the time of building the index.

Search: each model, on a newly opened index, warms up on one sample of each query log as typed and
is timed on another. The figure is its total time over that of BM25. BM25 is timed first and
last, and its better time counts. Dirichlet is also set against PISA's, which clamps each term's
part of the score.

Sweep: BM25 at 20 settings on a judged set, top 1,000, with stemming and a stop list. Both sides
analyse the documents before the clock starts. bm25s indexes its token ids again for each setting,
at the fastest of its backends. It computes no measure in either row, while `tune` computes AP.
The set is the BEIR folder that TERMSPACE_JUDGED names; by default, SciFact from the tests' data.
"""

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import Stemmer

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import Workload, read_texts
from benchmarks.engines import adapter
from benchmarks.results import Row
from benchmarks.timing import prefix_rate, rate, seconds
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
        "bm25", "bm25-robertson", "bm25-atire", "bm25l", "bm25+", "pivoted", "default",
        "lnc.ltc", "ltc.ltc", "Lnu.ltu", "atc.atc", "Ltc.ltc:slope=0.75", "sklearn", "dirichlet",
    )
} | {"a user's model": OwnModel()}  # fmt: skip
K, DEEP = 10, 1000
TIMED_QUERIES = 600
SWEEP = "bm25:k1=0.6:1.8:0.3,b=0.3:0.9:0.2"
SCIFACT = Path(__file__).parents[3] / "shared/data/scifact"


def run(context: Context) -> Iterator[Row]:
    typed = [load for load in context.workloads if not load.stopped]
    logs = [load for load in typed if load.name != "passages"] or typed
    yield from _first_queries(context, logs[-1])
    yield from _searches(context, logs)
    if "pisa" in context.peers:
        yield from _dirichlet(context, logs)
    judged = Path(os.environ.get("TERMSPACE_JUDGED", SCIFACT))
    if "bm25s" in context.peers and judged.is_dir():
        yield from _sweep(judged)
    else:
        print("no sweep: it needs bm25s, and a BEIR folder in TERMSPACE_JUDGED", file=sys.stderr)


def _first_queries(context: Context, log: Workload) -> Iterator[Row]:
    built = adapter("termspace")(context.new_folder())
    build_time = seconds(built.build, context.reduced)
    built.save()
    context.keep("termspace", built.folder)
    for name, model in MODELS.items():
        engine = context.engine("termspace", weighting="nnn.nnn")
        engine.search(log.warm[0], K)
        engine.weighting = model
        share = seconds(engine.search, log.timed[0], K) / build_time
        yield Row("The first query under a new weighting", name, 100 * share, unit="% of a build")


def _searches(context: Context, logs: list[Workload]) -> Iterator[Row]:
    samples = [Workload(log.name, log.warm, log.timed[:TIMED_QUERIES]) for log in logs]

    def total(model: object) -> float:
        engine = context.engine("termspace", weighting=model)
        return sum(len(sample.timed) / rate(engine, sample, K) for sample in samples)

    times = {name: total(model) for name, model in MODELS.items()}
    baseline = min(times.pop("bm25"), total("bm25"))
    for name, time in times.items():
        yield Row(f"Search time by model, k={K}", name, time / baseline, unit="times BM25's")


def _dirichlet(context: Context, logs: list[Workload]) -> Iterator[Row]:
    model = ts.Dirichlet()
    pisa = context.engine("pisa", dirichlet_mu=model.mu)
    for log in logs:
        ours = rate(context.engine("termspace", weighting=model), log, K)
        yield Row(f"Dirichlet, k={K}", log.name, ours, {"PISA, QLD": prefix_rate(pisa, log, K)})


def _sweep(folder: Path) -> Iterator[Row]:
    models, analyzer = grid(SWEEP), ts.Analyzer(stemmer="english", stopwords="english")
    dataset = read_dataset(folder, analyzer=analyzer, threads=1)
    queries = [dataset.queries[id] for id in dataset.judgments]
    theirs = {"bm25s": _bm25s_sweep(read_texts(folder / "corpus.jsonl"), queries, models)}
    _ = tune(*dataset, "bm25:k1=3").p_value  # imports what it needs

    def search() -> None:
        for model in models:
            dataset.index.search_batch(queries, DEEP, weighting=model)

    job = f"A sweep of {len(models)} settings on {folder.name}"
    # An index keeps the weights of fewer models than the sweep has, so neither row helps the other.
    for name, call in (("searching", search), ("`tune`", lambda: tune(*dataset, models))):
        yield Row(job, name, seconds(call), theirs, "s", higher_is_better=False)


def _bm25s_sweep(texts: list[str], queries: list[str], models: list[ts.BM25]) -> float:
    bm25s = import_module("bm25s")
    analysis = {"stemmer": Stemmer.Stemmer("english"), "stopwords": "en", "show_progress": False}
    documents = bm25s.tokenize(texts, **analysis)
    tokens = bm25s.tokenize(queries, return_ids=False, **analysis)

    def sweep(models: list[ts.BM25], backend: str, matrix: str) -> None:
        for model in models:
            index = bm25s.BM25(model.k1, model.b, backend=backend, csc_backend=matrix)
            index.index(documents, show_progress=False)
            index.retrieve(tokens, k=min(DEEP, len(texts)), n_threads=1, show_progress=False)

    settings = list(product(("numpy", "numba"), ("numpy", "scipy")))
    sweep(models[:1], "numba", "scipy")  # compiles and imports
    fastest = min(settings, key=lambda setting: seconds(sweep, models[:1], *setting))
    return seconds(sweep, models, *fastest)
