"""`termspace index` and `termspace search` as whole processes, beside a script on tantivy.

Each figure is the wall time from a process's start to its end, with its output going to a file
and every CPU allowed. Both read the reduced texts as JSON Lines, store them, and rank by BM25.
The script (`tantivy_commands.py`) parses JSON in Rust, keeps ids in a numeric column, searches on
threads, and escapes nothing. A batch is the first log's 1,000 queries. In TREC's format both must
print the same number of hits. One query is also set against `python -c "import numpy"`, by the
medians of nine runs of each in turn; it prints its table, with snippets.
"""

import compileall
import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import termspace
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.processes import python
from benchmarks.results import AS_MUCH, Row
from benchmarks.timing import seconds

OTHER_FORMATS = ("csv", "jsonl", "json", "table")
PAIRED_RUNS = 9
FILES = 10_000
PROGRAMS = {
    "termspace": ["-m", "termspace"],
    "tantivy": ["-P", Path(__file__).parents[1] / "tantivy_commands.py"],
}


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    compileall.compile_dir(termspace.__path__[0], quiet=1)  # as pip has done for the peer
    queries = corpus.logs[0].timed
    yield from _rows(context, corpus.sample(1000).texts, queries)
    yield from _rows(context, corpus.tenth.texts, queries, OTHER_FORMATS)
    yield from _rows(context, corpus.whole.texts, queries, OTHER_FORMATS)
    yield _sync_row(context, corpus.sample(FILES).texts)


def _over_numpy(*arguments: object) -> float:
    pairs = [
        (seconds(python, *PROGRAMS["termspace"], *arguments), seconds(python, "-c", "import numpy"))
        for _ in range(PAIRED_RUNS)
    ]
    ours, numpy = map(median, zip(*pairs, strict=True))
    return ours / numpy


def _sync_row(context: Context, texts: list[str]) -> Row:
    job, label = "The sync command", f"one of {len(texts):,} files changed"
    if not context.wants(job, label):
        return Row(job, label, "ms", {})
    folder = context.new_folder()
    files = [folder / "notes" / str(n // 100) / f"{n}.md" for n in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    python(*PROGRAMS["termspace"], "index", folder / "notes", "-o", folder / "index")

    def trial() -> float:
        (file := files.pop()).write_text("changed")
        taken = seconds(python, *PROGRAMS["termspace"], "sync", folder / "index")
        if termspace.Index.open(folder / "index")[f"{file.parent.name}/{file.name}"] != "changed":
            raise AssertionError("sync missed the change")
        return 1000 * taken

    return context.row(job, label, "ms", trial)


def _rows(
    context: Context, texts: list[str], queries: list[str], formats: tuple = ()
) -> Iterator[Row]:
    folder, size = context.new_folder(), f"{len(texts):,} documents"
    source, batch = folder / "corpus.jsonl", folder / "queries.txt"
    with source.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    batch.write_text("\n".join(queries), encoding="utf-8")

    def milliseconds(name: str, arguments: list) -> float:
        if arguments[0] == "index":
            shutil.rmtree(folder / name, ignore_errors=True)
        with (folder / f"{name}.out").open("wb") as output:
            return 1000 * seconds(python, *PROGRAMS[name], *arguments, output=output)

    def row(job: str, label: str, our_arguments: list, their_arguments: list) -> Row:
        trial, peer = partial(milliseconds, "termspace", our_arguments), {}
        if "tantivy" in context.peers:
            peer["tantivy"] = partial(milliseconds, "tantivy", their_arguments)
        # The search rows need the index, so --only is applied afterwards.
        row = replace(context, only="").row(job, label, "ms", trial, peer)
        lines = {path.read_bytes().count(b"\n") for path in folder.glob("*.out")}
        if "trec" in our_arguments and len(lines) > 1:
            raise AssertionError(f"the programs printed different numbers of hits: {lines}")
        return row

    def batch_row(job: str, format: str, k: int) -> Row:
        arguments = ["search", ours, "--queries", batch, "-k", k, "-f", format]
        return row(job, f"{size}, {format}, k={k}", arguments, ["batch", theirs, batch, k, format])

    ours, theirs, query = folder / "termspace", folder / "tantivy", queries[0]
    building = (
        ["index", source, "-o", ours, "-w", "bm25", "--no-positions"],
        ["index", source, theirs],
    )
    yield row("The index command", size, *building)
    searching = ["search", ours, query, "-f", "trec"], ["search", theirs, query, 10, "trec"]
    yield row("The search command, one query", size, *searching)
    for kind, typed in (("words", query), ("syntax", f"+{query}")):
        trial = partial(_over_numpy, "search", ours, typed)
        yield context.row(
            "One query's time over importing NumPy", f"{size}, {kind}", AS_MUCH, trial
        )
    for k in (100, 1000):
        yield batch_row("The search command, a batch", "trec", k)
    for format in formats:
        yield batch_row("The search command, other formats", format, 100)
    shutil.rmtree(folder)
