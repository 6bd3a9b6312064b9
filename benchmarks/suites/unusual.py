"""Inputs that nothing was tuned to, on a tenth of the corpus. First passes; k=10 unless said.

The peers are handed termspace's terms for documents and queries, so only termspace pays for
analysis. They always search a fresh index of the live documents. bm25q stands in for bm25s, of
which it is a faster fork. Titles are a passage's first four words; `benchmarks.texts` makes the
Cyrillic and the Chinese, and `benchmarks.learned` the weights.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

import termspace as ts
from benchmarks import exhaustive, learned
from benchmarks.collection import CHECKED_QUERIES, Collection
from benchmarks.contests import checked_contest, contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import adapter
from benchmarks.engines.termspace import Adapter, new_index
from benchmarks.results import Row
from benchmarks.texts import chinese, cyrillic, titles
from benchmarks.timing import rate

K = 10


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    tenth, queries, draw = corpus.tenth, corpus.mixed.timed, random.Random(0)

    def rows(
        job: str, input: str, of: Collection, queries: list = queries, k: int = K
    ) -> list[Row]:
        return checked_contest(of, input, {job: of.ours}, queries, k, without="bm25s")

    words = " ".join(queries + corpus.mixed.others).split()
    long = [" ".join([*dict.fromkeys(draw.sample(words, len(words)))][:500]) for _ in range(20)]
    single = draw.sample(sorted(set(words)), min(len(queries), len(set(words))))
    yield from rows("Unusual queries", "one term", tenth, single)
    yield from rows("Unusual queries", "500 terms", tenth, long)
    yield from rows("Unusual queries", "the best hit only", tenth, k=1)
    yield from rows("Unusual queries", "the best 10,000", tenth, queries[:200], k=10_000)
    for name, collection in _histories(tenth):
        yield from rows("Segments and deletions", name, collection)
    for name, collection, script in _corpora(tenth):
        yield from rows("Unusual corpora", name, collection, list(map(script, queries)))
    if context.wants(job := "Learned sparse weights", label := "synthetic vectors"):
        yield from _learned(job, label, tenth, queries)


def _pieces(texts: list[str], count: int) -> list[list[str]]:
    return [texts[a:b] for a, b in pairwise(n * len(texts) // count for n in range(count + 1))]


def _added(texts: list[str], **options: Any) -> ts.Index:
    index = new_index(**options)
    for piece in _pieces(texts, 1000):
        index.add(piece)
    return index


def _combined(texts: list[str], **options: Any) -> ts.Index:
    indexes = [new_index(piece, **options) for piece in _pieces(texts, 100)]
    return ts.Index.combine(indexes, renumber=True)


def _histories(tenth: Collection) -> Iterator[tuple[str, Collection]]:
    def thinned(share: float) -> Collection:
        doomed = np.random.default_rng(0).random(len(tenth.texts)) < share

        def index(_: list[str], **options: Any) -> ts.Index:
            index = new_index(tenth.texts, **options)
            index.delete(np.flatnonzero(doomed))
            return index

        survivors = [tenth.texts[number] for number in np.flatnonzero(~doomed)]
        return replace(tenth, make_texts=lambda: survivors, make_index=index)

    yield "made by 1,000 adds", replace(tenth, make_index=_added)
    yield "100 small indexes combined", replace(tenth, make_index=_combined)
    yield "24% deleted, just short of a merge", thinned(0.24)
    yield "90% deleted", thinned(0.9)


def _corpora(tenth: Collection) -> Iterator[tuple[str, Collection, Any]]:
    """Each with what turns a query into its script."""
    texts, of = tenth.texts, partial(replace, tenth)
    yield "a tenth, as it is", tenth, str
    yield "shuffled", of(make_texts=lambda: random.Random(0).sample(texts, len(texts))), str
    yield "stemmed and stopped", of(analyzer=ts.Analyzer("english", "english")), str
    short = of(make_texts=lambda: titles(texts))
    yield "titles", short, str
    yield "titles as trigrams", replace(short, analyzer=ts.Analyzer(char_ngrams=3)), str
    for name, script in {"Cyrillic": cyrillic, "Chinese": chinese}.items():
        yield name, of(make_texts=partial(list, map(script, texts)), analyzer=ts.Analyzer()), script


def _learned(job: str, label: str, tenth: Collection, texts: list[str]) -> list[Row]:
    context, count = tenth.context, len(tenth.texts)
    vectors = learned.encode(tenth.texts + texts)
    documents, queries = vectors[:count], learned.mappings(vectors[count:])
    ours, product = Adapter(context.new_folder()), learned.Product(documents)
    ts.Index.from_vectors(documents, terms=learned.TERMS).save(ours.folder / "index")
    for query in queries[:CHECKED_QUERIES]:
        if not exhaustive.is_exact(*ours.open().search(query, K), product.scores(query), K):
            raise AssertionError(f"wrong results for {query}")
    peers = [product] if "sklearn" in context.peers else []
    if "pisa" in context.peers:
        key, make = f"{tenth.key}-learned-{vectors.nnz}", partial(learned.mappings, documents)
        peers.append(context.kept(key, adapter("pisa"), make, weights=True))
    jobs = {job: {"termspace": lambda: rate(ours.open(), queries, K)}}
    return contest(context, label, jobs, peers, queries, K)
