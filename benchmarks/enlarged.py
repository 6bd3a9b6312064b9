"""A corpus many times the size of the given one, as a stream, and the cost of indexing it.

The first round is the corpus itself. In each later round, every passage keeps its first half and
takes the second half of another, by a seeded shuffle, so that passages do not tie. Each word that
occurs only once in the corpus gets the round's number as a suffix, so the vocabulary keeps growing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.engines.termspace import SETTINGS
from benchmarks.processes import megabytes
from benchmarks.timing import timed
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


def build(texts: Sequence[str], rounds: int, folder: Path) -> dict[str, float]:
    """For a process of its own. The system keeps no peak of private memory, so it is sampled."""
    stream, options = enlarged(texts, rounds), {**SETTINGS, "progress": False}
    before = peak = megabytes("RssAnon")
    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(timed, Index.build, folder / "index", stream, **options)
        while wait([building], timeout=0.05).not_done:
            peak = max(peak, megabytes("RssAnon"))
    took, index = building.result()
    return {"time": took, "memory": peak - before, "postings": index.statistics().postings / 1e6}
