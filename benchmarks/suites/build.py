"""Building from strings, the saved index, and starting a new process.

Each build runs once, in its own process, from a list of strings to an index that can be searched.
Imports and JIT compilation come before the clock starts. PISA and tantivy build on disk, so saving
adds nothing to their time. bm25q is left out: it has bm25s's indexer. Builds use one thread unless
the row says two; the threads of PISA and tantivy are in addition to the Python thread that feeds
them. The Cyrillic text is the original with each Latin letter replaced.

Added memory is the peak resident size, less the size with the texts loaded. PISA's saved size
counts only the files that a search reads.

A new process is timed from outside, with the files in the page cache, as the median of five. bm25s
maps its arrays and runs without numba and its other optional imports, which would only delay one
query.
"""

import compileall
import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import termspace
from benchmarks.context import Context
from benchmarks.engines import adapter
from benchmarks.results import TIMES, Row
from benchmarks.timing import python, seconds
from benchmarks.variants import cyrillic

Costs = dict[str, dict[str, float]]

OPEN_TERMSPACE = """
import sys, termspace
termspace.Index.open(sys.argv[1] + "/index").search(sys.argv[2], 10, weighting="bm25")
"""
# For one query bm25s is fastest on plain NumPy, with its slow optional imports absent.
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
print(time.perf_counter() - start)
"""


def run(context: Context) -> Iterator[Row]:
    reduced = context.pickled(context.reduced)
    builders = [name for name in context.peers if name != "bm25q"]  # it has bm25s's indexer
    plain = _build(context, ["termspace", *builders], reduced, keep=True)
    yield _row("Building", "reduced text", plain, "build", "s")
    yield _row("Cost of an index", "building and saving", plain, "build and save", "s")
    yield _row("Cost of an index", "added peak memory", plain, "memory", "MB")
    yield _row("Cost of an index", "saved size", plain, "size", "MB")

    pair = ["termspace", *({"tantivy"} & set(context.peers))]
    threaded = _build(context, pair, reduced, threads=2)
    yield _row("Building", "reduced text, two threads", threaded, "build", "s")
    gain = plain["termspace"]["build"] / threaded["termspace"]["build"]
    yield Row("Building on two threads over one", "reduced text", gain, unit=TIMES)
    stemmed = _build(context, pair, context.pickled(context.raw), stemmer="english")
    yield _row("Building", "original text, stemmed", stemmed, "build", "s")
    foreign = _build(context, pair, context.pickled([cyrillic(text) for text in context.raw]))
    yield _row("Building", "Cyrillic text", foreign, "build", "s")
    yield from _starting(context)


def _build(
    context: Context,
    names: Sequence[str],
    texts: Path,
    threads: int = 1,
    keep: bool = False,
    **options: str,
) -> Costs:
    costs = {}
    for name in names:
        folder = context.new_folder()
        task = {"name": name, "texts_file": str(texts), "folder": str(folder)}
        task_json = json.dumps({**task, "threads": threads, "options": options})
        printed = python("-m", "benchmarks.build_process", task_json)
        costs[adapter(name).label] = json.loads(printed.splitlines()[-1])
        if keep:
            context.keep(name, folder)
        shutil.rmtree(folder, ignore_errors=True)
    return costs


def _row(job: str, label: str, costs: Costs, measure: str, unit: str) -> Row:
    figures = {engine: cost[measure] for engine, cost in costs.items()}
    return Row(job, label, figures.pop("termspace"), figures, unit, higher_is_better=False)


def _starting(context: Context) -> Iterator[Row]:
    compileall.compile_dir(termspace.__path__[0], quiet=1)  # as pip has done for the peers
    queries = context.workloads[0].timed[: 1 if context.quick else 5]

    def first_answer(name: str, script: str) -> float:
        folder = context.saved(name)
        python("-c", script, folder, context.workloads[0].warm[0])  # fills the page cache
        return 1000 * median(seconds(python, "-c", script, folder, query) for query in queries)

    job = "A new process"
    ours = first_answer("termspace", OPEN_TERMSPACE)
    theirs = {"bm25s": first_answer("bm25s", OPEN_BM25S)} if "bm25s" in context.peers else {}
    yield Row(job, "start, open, answer one query", ours, theirs, "ms", higher_is_better=False)
    for line in ("import termspace", "from termspace import Index"):
        importing = 1000 * median(float(python("-c", IMPORT.format(line))) for _ in queries)
        yield Row(job, f"`{line}` after NumPy", importing, unit="ms", higher_is_better=False)
