"""The compiled search beside the textbook's, in plain Python, on a tenth of the corpus. k=10."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from operator import itemgetter

from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import K1, B
from benchmarks.results import Row
from benchmarks.timing import as_loop, rate

K = 10
QUERIES = 50


class PlainIndex:
    """BM25 a term at a time, from weights worked out beforehand."""

    def __init__(self, texts: list[str]) -> None:
        mean = sum(len(text.split()) for text in texts) / len(texts)
        self.size, self.postings = len(texts), defaultdict(list)
        for id, words in enumerate(map(str.split, texts)):
            damping = K1 * (1 - B + B * len(words) / mean)
            for term, tf in Counter(words).items():
                self.postings[term].append((id, tf / (tf + damping)))

    def search(self, query: str, k: int) -> list[tuple[int, float]]:
        scores: dict[int, float] = defaultdict(float)
        for postings in (self.postings[term] for term in query.split()):
            idf = math.log((self.size + 1) / (len(postings) + 0.5))
            for id, weight in postings:
                scores[id] += idf * weight
        return heapq.nlargest(k, scores.items(), key=itemgetter(1))


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    tenth = corpus.tenth
    plain = PlainIndex(tenth.texts)
    for log in corpus.logs:
        peers = {"plain Python": partial(rate, plain, log.timed[:QUERIES], K, as_loop)}
        ours, note = tenth.under_each(rate, log.timed, K), f"peer: the first {QUERIES} queries"
        yield context.row("Against plain Python", log.name, "queries/s", ours, peers, note)
