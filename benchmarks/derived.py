"""A corpus many times the size of the given one, and indexes built from it as a stream.

The first round is the corpus itself. In each later round, every passage keeps its first half and
takes the second half of another, by a seeded shuffle, so that passages do not tie. Each word that
occurs only once in the corpus gets the round's number as a suffix, so the vocabulary keeps growing.

Run as a module, this builds one index in a process of its own and saves what that cost. Linux only.
"""

import json
import random
import resource
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from time import perf_counter

from benchmarks.build_process import resident_megabytes
from benchmarks.engines import adapter
from termspace import Index

ROUNDS = 10
COSTS = "costs.json"
_MARK = "#"  # reduced text has none
_BLOCK = 50_000


def derive(texts: Sequence[str], rounds: int = ROUNDS) -> Iterator[str]:
    """Blocks of lines, a passage on each."""
    counts = Counter(chain.from_iterable(map(str.split, texts)))
    marked = {word: word + _MARK for word, count in counts.items() if count == 1}
    heads, tails = [], []
    for words in map(str.split, texts):
        words = list(map(marked.get, words, words))
        heads.append(" ".join(words[: len(words) // 2]))
        tails.append(" ".join(words[len(words) // 2 :]))
    for number in range(rounds):
        lines = map("{} {}\n".format, heads, tails)
        while block := "".join(islice(lines, _BLOCK)):
            yield block.replace(_MARK, f"x{number}" if number else "")
        random.Random(number).shuffle(tails)


def write(texts: Sequence[str], path: Path) -> None:
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.writelines(derive(texts))
    Path(file.name).replace(path)


def build(name: str, source: Path, size: int, home: Path) -> None:
    """Index the first lines of a file on one thread. Only a whole index gets the name `home`."""
    staging = home.with_name(home.name + ".partial")
    shutil.rmtree(staging, ignore_errors=True)
    folder = staging / "engine"
    folder.mkdir(parents=True)
    engine = adapter(name)(folder)
    start, cpu = perf_counter(), _cpu_seconds()
    with source.open(encoding="ascii") as lines:
        texts = map(str.strip, islice(lines, size))
        if name == "termspace":
            index = Index.build(folder / "index", texts, threads=1, progress=False)
        else:
            engine.build(texts)
    costs = {
        "wall": perf_counter() - start,
        "cpu": _cpu_seconds() - cpu,
        "memory": resident_megabytes("VmHWM"),
        "size": engine.size() / 1e6,
    }
    if name == "termspace":
        costs["postings"] = int(index._state.collection.total("distinct"))
        costs["terms"] = len(index._state.snapshot.vocabulary.terms)
    (staging / COSTS).write_text(json.dumps(costs))
    staging.rename(home)


def _cpu_seconds() -> float:
    uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(use.ru_utime + use.ru_stime for use in uses)


if __name__ == "__main__":
    build(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
