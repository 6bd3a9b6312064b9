"""How often a search for an identifier gives chunks that hold it, in Python's standard library.

    python benchmarks/identifiers.py

A query can fill as many of the top five places as there are chunks that hold it.
"""

import random
import re
import sysconfig
import time
from pathlib import Path

import termspace as ts

LINES_IN_CHUNK = 40
QUERIES_OF_EACH_KIND = 100
KINDS = {
    "snake_case": r"\b[a-z]+(?:_[a-z]+)+\b",
    "CamelCase": r"\b(?:[A-Z][a-z]+){2,}\b",
    "dotted": r"\b[a-z_]{2,}(?:\.[A-Za-z_]{2,})+\b",
    "flag": r"(?<![\w-])--[a-z]+(?:-[a-z]+)*\b",
    "version": r"\b\d+(?:\.\d+){2,3}\b",
}


def read_chunks():
    root, chunks = Path(sysconfig.get_path("stdlib")), []
    for path in sorted(root.rglob("*.py")):
        if not {"site-packages", "test", "tests"} & set(path.relative_to(root).parts):
            lines = path.read_text("utf-8", "replace").splitlines(keepends=True)
            starts = range(0, len(lines), LINES_IN_CHUNK)
            chunks += ["".join(lines[at : at + LINES_IN_CHUNK]) for at in starts]
    return chunks


def sample(chunks, pattern):
    found = sorted({each for chunk in chunks for each in re.findall(pattern, chunk)})
    return random.Random(0).sample(found, min(QUERIES_OF_EACH_KIND, len(found)))


def main():
    chunks = read_chunks()
    queries = {kind: sample(chunks, pattern) for kind, pattern in KINDS.items()}
    print(f"{len(chunks)} chunks, {sum(map(len, queries.values()))} queries")
    for analyzer in (ts.Analyzer(), ts.Analyzer(tokenizer="code")):
        seconds = []
        for _ in range(5):
            started = time.process_time()
            index = ts.Index(chunks, analyzer=analyzer, threads=1)
            seconds.append(time.process_time() - started)
        print(f"{analyzer}: built in {min(seconds):.3f} s of CPU time")
        all_filled = all_places = 0
        for kind, names in queries.items():
            filled = sum(name in chunks[hit.id] for name in names for hit in index.search(name, 5))
            places = sum(min(5, sum(name in chunk for chunk in chunks)) for name in names)
            print(f"  {kind}: {filled} of {places}")
            all_filled, all_places = all_filled + filled, all_places + places
        hits = index.search("thread pool executor", 5)
        found = sum("ThreadPoolExecutor" in chunks[hit.id] for hit in hits)
        print(
            f"  all: {all_filled / all_places:.1%}; ThreadPoolExecutor by its words: {found} of 5"
        )


if __name__ == "__main__":
    main()
