"""A corpus many times the size of the given one, as a stream, and the cost of indexing it.

The first round is the corpus itself. In each later round, every passage keeps its first half and
takes the second half of another, by a seeded shuffle, so that passages do not tie. Each word that
occurs only once in the corpus gets the round's number as a suffix, so the vocabulary keeps growing.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.engines.termspace import SETTINGS, Adapter
from benchmarks.processes import megabytes
from benchmarks.timing import cpu_seconds
from termspace import Index

_MARK = "#"  # reduced text has none


def enlarged(texts: Sequence[str], rounds: int) -> Iterator[str]:
    """The texts are cut in two at once, so that reading the stream costs little."""
    counts = Counter(chain.from_iterable(map(str.split, texts)))
    marked = {word: word + _MARK for word, count in counts.items() if count == 1}
    heads, tails = [], np.empty(len(texts), object)
    for number, words in enumerate(map(str.split, texts)):
        words = list(map(marked.get, words, words))
        heads.append(" ".join(words[: len(words) // 2]))
        tails[number] = " ".join(words[len(words) // 2 :])

    def one_round(number: int) -> Iterator[str]:
        suffix = f"x{number}" if number else ""
        ends = np.random.default_rng(number).permutation(tails) if number else tails
        return (f"{a} {b}".replace(_MARK, suffix) for a, b in zip(heads, ends, strict=True))

    return chain.from_iterable(map(one_round, range(rounds)))


def _costs(work: Callable[[], object]) -> dict[str, float]:
    """CPU seconds, and the peak of private memory. The system keeps none, so it is sampled."""
    before = peak = megabytes("RssAnon")
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(cpu_seconds, work)
        while wait([working], timeout=0.02).not_done:
            peak = max(peak, megabytes("RssAnon"))
    return {"time": working.result(), "memory": max(peak, megabytes("RssAnon")) - before}


def build(texts: Sequence[str], rounds: int, folder: Path) -> dict[str, float]:
    """For a process of its own."""
    stream = enlarged(texts, rounds)
    costs = _costs(partial(Index.build, folder / "index", stream, **SETTINGS, progress=False))
    parts = Index.open(folder / "index").searcher().snapshot.parts
    return costs | {"postings": sum(part.segment.postings for part in parts) / 1e6}


def searching_memory(folder: Path, queries: Sequence[str], depths: Sequence[int]) -> float:
    """For a process of its own."""
    engine = Adapter(folder)
    return _costs(lambda: [engine.open().search_batch(queries, k) for k in depths])["memory"]
