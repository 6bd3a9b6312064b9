"""Building from a list of strings to an index that can be searched, and starting a new process.

The peer is tantivy, which builds several times as fast as the others, in less memory. It builds on
disk, so saving adds nothing to its time, and its thread is in addition to the Python thread that
feeds them. Each build of the whole corpus has a process of its own, and imports come before the
clock starts. Added memory is the peak resident size, less the size with the texts loaded. Saved
sizes are of every peer's index; PISA's counts only the files that a search reads.

Other texts are made from a tenth of the corpus. tantivy's n-gram tokenizer cuts Chinese into single
characters and pairs, as termspace does, and titles into trigrams, which in tantivy also span words.

A new process is timed from outside. bm25s maps its arrays and runs without numba and its other
optional imports, which would only delay one query.
"""

import compileall
from collections.abc import Iterator
from functools import partial
from operator import itemgetter, truediv

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import Engine, adapter
from benchmarks.engines.termspace import SETTINGS, WEIGHTINGS, new_index
from benchmarks.processes import build_costs, in_new_process, python
from benchmarks.results import AS_FAST, Row
from benchmarks.texts import chinese, cyrillic, joined, spaced, titles
from benchmarks.timing import Trial, race, seconds

COSTS = {
    "Building": ("build", "s"),
    "Building and saving": ("total", "s"),
    "Peak memory added by building": ("memory", "MB"),
}
OPEN_TERMSPACE = """
import sys, termspace
termspace.Index.open(sys.argv[1] + "/index").search(sys.argv[2], 10).ids
"""
OPEN_BM25S = """
import sys
sys.modules.update(numba=None, scipy=None, jax=None, tqdm=None)
import bm25s
index = bm25s.BM25.load(sys.argv[1], mmap=True, override_params={"backend": "numpy"})
index.retrieve([sys.argv[2].split()], k=10, show_progress=False)
"""
IMPORT = """
import time, numpy
start = time.perf_counter()
{}
print(1000 * (time.perf_counter() - start))
"""


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    yield from _whole(context, corpus.whole.texts)
    sizes = {peer.label: peer.megabytes for peer in corpus.whole.peers()}
    ours = corpus.whole.under_each(Engine.megabytes)
    yield context.row("Saved size", "reduced text", "MB", ours, sizes)
    yield from _other_texts(context, corpus)
    yield from _starting(context, corpus)


def _whole(context: Context, texts: list[str]) -> Iterator[Row]:
    build = partial(in_new_process, build_costs, context.scratch, texts=texts)

    def ours(threads: int) -> dict[str, Trial]:
        return {
            own: partial(build, "termspace", weighting=weighting, threads=threads)
            for own, weighting in WEIGHTINGS.items()
        }

    def column(side: dict, key: str) -> dict[str, list[float]]:
        return {name: [each[key] for each in runs] for name, runs in side.items()}

    label, gain = "reduced text", "Building, two threads over one"
    if not any(context.wants(job, label) for job in [*COSTS, gain]):
        return
    peers = {"tantivy": partial(build, "tantivy")} if "tantivy" in context.peers else {}
    single = race(ours(threads=1), peers, context.runs, itemgetter("build"))
    for job, (key, unit) in COSTS.items():
        yield Row(job, label, unit, *(column(side, key) for side in single))
    if context.wants(gain, label):
        double, _ = race(ours(threads=2), {}, context.runs, itemgetter("build"))
        one, two = column(single[0], "build"), column(double, "build")
        yield Row(gain, label, AS_FAST, {own: [*map(truediv, one[own], two[own])] for own in one})


def _other_texts(context: Context, corpus: Corpus) -> Iterator[Row]:
    tenth = corpus.tenth.texts
    raw = spaced(corpus.raw(), len(tenth))

    def tantivy(texts: list[str], options: dict) -> float:
        return seconds(adapter("tantivy")(context.new_folder(), **options).build, texts)

    for label, texts, analysis, options in [
        ("as written, stemmed", raw, {"stemmer": "english"}, {"tokenizer": "en_stem"}),
        ("Cyrillic", list(map(cyrillic, raw)), {}, {}),
        ("Chinese", list(map(chinese, tenth)), {}, {"ngrams": (1, 2)}),
        ("1,000 passages", spaced(tenth, 1000), {}, {}),
        ("long documents", joined(tenth, 30, 30), {}, {}),
        ("titles", titles(tenth), {}, {}),
        ("titles as trigrams", titles(tenth), {"char_ngrams": 3}, {"ngrams": (3, 3)}),
    ]:
        build = partial(new_index, analyzer=ts.Analyzer(**analysis))
        build(texts[:10])
        peers = {"tantivy": partial(tantivy, texts, options)} if "tantivy" in context.peers else {}
        yield context.row("Building other texts", label, "s", partial(seconds, build, texts), peers)
    # These are for `compare`, since versions differ in what they keep by default.
    for label, analysis in {"as written": {}, "as code": {"tokenizer": "code"}}.items():
        if not analysis or "positions" in SETTINGS:
            build = partial(ts.Index, analyzer=ts.Analyzer(**analysis), threads=1)
            trial = partial(seconds, build, raw)
            yield context.row("Building with the default options", label, "s", trial)


def _starting(context: Context, corpus: Corpus) -> Iterator[Row]:
    compileall.compile_dir(ts.__path__[0], quiet=1)  # as pip has done for the peers
    whole, query = corpus.whole, corpus.logs[0].timed[0]

    def answering(script: str, folder: object) -> float:
        return 1000 * seconds(python, "-c", script, folder, query)

    ours, peers = partial(answering, OPEN_TERMSPACE, whole.ours().folder), {}
    if "bm25s" in context.peers:
        peers["bm25s"] = partial(answering, OPEN_BM25S, whole.peer("bm25s").folder)
    yield context.row("A new process", "start, open, answer one query", "ms", ours, peers)
    for line in ("import termspace", "from termspace import Index"):
        trial = partial(lambda script: float(python("-c", script)), IMPORT.format(line))
        yield context.row("Importing, after NumPy", f"`{line}`", "ms", trial)
