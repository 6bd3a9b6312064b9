"""`termspace index` and `termspace search` as whole processes, beside a script on tantivy.

Each figure is the wall time from a process's start to its end, with its output going to a file
and every CPU allowed. Both read the reduced texts as JSON Lines, store them, and rank by BM25.
The script (`tantivy_commands.py`) parses JSON in Rust, keeps ids in a numeric column, searches on
threads, and escapes nothing. One query is the median of five; a batch is 1,000 queries of the
first workload, run once: for 100 hits in each format, and for the 1,000 of a TREC run.
Both must print the same number of hits.
"""

import compileall
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

import termspace
from benchmarks import corpus
from benchmarks.context import Context
from benchmarks.results import Row

SIZES = (1000, 100_000)
BATCH_QUERIES = 1000
FRAME_LINES = {"trec": 0, "csv": 1, "jsonl": 0, "json": 2, "table": 1}  # beside our hits
PROGRAMS = {
    "termspace": ["-m", "termspace"],
    "tantivy": ["-P", Path(__file__).parents[1] / "tantivy_commands.py"],
}


def run(context: Context) -> Iterator[Row]:
    compileall.compile_dir(termspace.__path__[0], quiet=1)  # as pip has done for the peer
    whole = len(context.reduced)
    for size in [*(size for size in SIZES if size < whole), whole]:
        yield from _Trial(context, size).rows()


class _Trial:
    def __init__(self, context: Context, size: int) -> None:
        self.folder, self.label = context.new_folder(), f"{size:,} documents"
        self.names = ["termspace", *({"tantivy"} & set(context.peers))]
        self.source, self.batch = self.folder / "corpus.jsonl", self.folder / "queries.txt"
        with self.source.open("w", encoding="utf-8") as file:
            for number, text in enumerate(corpus.resized(context.reduced, size)):
                file.write(json.dumps({"id": number, "text": text}) + "\n")
        workload = context.workloads[0]
        self.queries = (workload.timed + workload.warm)[: 20 if context.quick else BATCH_QUERIES]
        self.batch.write_text("\n".join(self.queries), encoding="utf-8")
        self.repeats = 1 if context.quick else 5

    def rows(self) -> Iterator[Row]:
        ours, theirs = self.folder / "termspace", self.folder / "tantivy"
        times = self.race(["index", self.source, "-o", ours], ["index", self.source, theirs])
        yield _row("The index command", self.label, times)

        search = ["search", ours, "-w", "bm25"]
        singles = [
            self.race([*search, query, "-f", "trec"], ["search", theirs, query, 10, "trec"])
            for query in self.queries[: self.repeats]
        ]
        times = {name: median(each[name] for each in singles) for name in self.names}
        yield _row("The search command, one query", self.label, times)

        for format, k in [*((format, 100) for format in FRAME_LINES), ("trec", 1000)]:
            times = self.race(
                [*search, "--queries", self.batch, "-k", k, "-f", format],
                ["batch", theirs, self.batch, k, format],
                FRAME_LINES[format],
            )
            yield _row("The search command, a batch", f"{self.label}, {format}, k={k}", times)

    def race(self, ours: list, theirs: list, frame: int = 0) -> dict[str, float]:
        times, lines = {}, {}
        for name, arguments in zip(self.names, (ours, theirs), strict=False):
            command = [sys.executable, *map(str, [*PROGRAMS[name], *arguments])]
            with (self.folder / "output").open("w+b") as output:
                start = perf_counter()
                done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE)
                times[name] = 1000 * (perf_counter() - start)
                output.seek(0)
                lines[name] = output.read().count(b"\n") - frame * (name == "termspace")
            if done.returncode:
                raise RuntimeError(f"{command} failed:\n{done.stderr.decode()}")
        if len(set(lines.values())) > 1:
            raise RuntimeError(f"the programs printed different numbers of hits: {lines}")
        return times


def _row(job: str, label: str, times: dict[str, float]) -> Row:
    return Row(job, label, times.pop("termspace"), times, "ms", higher_is_better=False)
