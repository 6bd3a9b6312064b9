"""Sizes, and inputs that nothing was tuned to. One thread, k=10 and a batch unless a row says not.

The queries are up to 2,000 from all the logs, as typed, after a warm-up on as many others; 200 at
k=10,000, and 20 of 500 terms. Cold rows use the whole corpus, and only the peers warm up. Other
rows that name no size use a tenth of it. The peers are handed termspace's terms for documents and
queries, so only termspace pays for analysis. They always search a fresh index of the live
documents. bm25q stands in for bm25s, of which it is a faster fork. Five queries of each row must
match the exhaustive scorer.

Long documents join 30 consecutive passages, from three tenths of the corpus. Titles are a passage's
first four words. Cyrillic replaces each letter. Chinese replaces each word with one to three of
5,000 Han characters, drawn by Zipf's law, and drops the spaces. Learned weights are synthetic:
words are hashed to 30,522 terms, each brings four related terms, and weights are noisy whole
numbers up to 255. In building, tantivy's n-gram tokenizer cuts Chinese into single characters and
pairs, as termspace does, and titles into trigrams, which in tantivy also span words. Its time
includes its commit to disk.

Growth is on an index with stored text: the first call after opening, then the mean of 100 calls
after 100 others. Work in proportion to the collection would grow by 10.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

import termspace as ts
from benchmarks import exhaustive, growth, learned
from benchmarks.context import Context
from benchmarks.corpus import Workload, resized
from benchmarks.engines import Engine, adapter
from benchmarks.engines.termspace import WEIGHTINGS
from benchmarks.results import Row
from benchmarks.timing import Runner, as_batch, as_loop, prefix_rate, rate, seconds
from benchmarks.variants import Variant, chinese, cyrillic, joined, title

K = 10
QUERIES = 2000
CHECKED_QUERIES = 5
# The corpora that are also built on the clock, with the lengths of tantivy's n-grams.
BUILT = {"long documents": None, "titles": None, "Chinese": (1, 2), "titles as trigrams": (3, 3)}


@dataclass(frozen=True)
class Case:
    job: str
    input: str
    variant: Variant
    workload: Workload
    k: int = K
    runner: Runner = as_batch
    cold: bool = False


def run(context: Context) -> Iterator[Row]:
    logs = _mixed(context)
    tenth = Variant(context, cache(lambda: resized(context.reduced, len(context.reduced) // 10)))
    corpora = _corpora(tenth)
    cases = [
        *_sizes(tenth, logs),
        *_queries(tenth, logs),
        *_histories(tenth, logs),
        *(Case("Unusual corpora", name, variant, logs) for name, variant in corpora.items()),
    ]
    for case in cases:
        if context.wants(case.job, case.input):
            yield _measure(case)
    if context.wants(job := "Learned sparse weights", label := "synthetic vectors"):
        yield Row(job, label, *_learned(tenth, logs))
    for name, ngrams in BUILT.items():
        if context.wants(job := "Building unusual corpora", name):
            yield Row(job, name, *_building(corpora[name], ngrams), "s", higher_is_better=False)
    yield from growth.rows(context, logs.timed)


def _mixed(context: Context) -> Workload:
    typed = [load for load in context.workloads if not load.stopped]
    logs = [load for load in typed if load.name != "passages"] or typed
    queries = sorted({query for load in logs for query in load.warm + load.timed})
    random.Random(0).shuffle(queries)
    return _halves(queries, QUERIES)


def _halves(queries: list[str], most: int) -> Workload:
    count = min(most, len(queries) // 2)
    return Workload("mixed", queries[:count], queries[count : 2 * count])


def _sizes(tenth: Variant, logs: Workload) -> Iterator[Case]:
    context, texts = tenth.context, tenth.context.reduced
    whole = Variant(context, lambda: texts)
    sizes = {1000: Variant(context, lambda: resized(texts, 1000))}
    sizes |= {len(texts) // 10: tenth, len(texts): whole}
    for job, runner in {"Sizes, a batch": as_batch, "Sizes, one at a time": as_loop}.items():
        for size, variant in sizes.items():
            yield Case(job, f"{size:,} documents", variant, logs, runner=runner)
    for count in (10, 100, 1000):
        first = replace(logs, timed=logs.timed[:count])
        yield Case("A cold cache", f"the first {count:,} queries", whole, first, cold=True)


def _queries(tenth: Variant, logs: Workload) -> Iterator[Case]:
    case, draw = partial(Case, "Unusual queries"), random.Random(0)
    typed = logs.warm + logs.timed
    words = sorted({word for query in typed for word in query.split()})
    yield case("one term", tenth, _halves(draw.sample(words, len(words)), QUERIES))
    long = [" ".join(draw.sample(typed, len(typed))).split() for _ in range(40)]
    yield case("500 terms", tenth, _halves([" ".join([*dict.fromkeys(q)][:500]) for q in long], 20))
    yield case("the best hit only", tenth, logs, k=1)
    yield case("the best 10,000", tenth, _halves(typed, 200), k=10_000)


def _histories(tenth: Variant, logs: Workload) -> Iterator[Case]:
    def pieces(count: int) -> list[list[str]]:
        texts = tenth.texts
        return [
            texts[n * len(texts) // count : (n + 1) * len(texts) // count] for n in range(count)
        ]

    def added() -> ts.Index:
        index = ts.Index()
        for piece in pieces(1000):
            index.add(piece)
        return index

    def combined() -> ts.Index:
        return ts.Index.combine(map(ts.Index, pieces(100)), renumber=True)

    def thinned(share: float) -> Variant:
        doomed = np.random.default_rng(0).random(len(tenth.context.reduced) // 10) < share

        def index() -> ts.Index:
            index = ts.Index(tenth.texts)
            index.delete(np.flatnonzero(doomed))
            return index

        def survivors() -> list[str]:
            return [tenth.texts[n] for n in np.flatnonzero(~doomed)]

        return Variant(tenth.context, survivors, make_index=index)

    variants = {
        "made by 1,000 adds": replace(tenth, make_index=added),
        "100 small indexes combined": replace(tenth, make_index=combined),
        "24% deleted, just short of a merge": thinned(0.24),
        "90% deleted": thinned(0.9),
    }
    return (Case("Segments and deletions", name, each, logs) for name, each in variants.items())


def _corpora(tenth: Variant) -> dict[str, Variant]:
    def of(make_texts: Callable[[], list[str]], **options: object) -> Variant:
        return replace(tenth, make_texts=make_texts, **options)

    def long() -> list[str]:
        return joined(resized(tenth.context.reduced, 3 * len(tenth.texts)), 30)

    def titles() -> list[str]:
        return [title(text) for text in tenth.texts]

    return {
        "long documents": of(long),
        "titles": of(titles),
        "shuffled": of(lambda: random.Random(0).sample(tenth.texts, len(tenth.texts))),
        "Cyrillic": replace(tenth, translate=cyrillic),
        "Chinese": replace(tenth, translate=chinese),
        "stemmed and stopped": replace(tenth, analyzer=ts.Analyzer("english", "english")),
        "titles as trigrams": of(titles, analyzer=ts.Analyzer(char_ngrams=3)),
    }


def _measure(case: Case) -> Row:
    variant, k = case.variant, case.k
    workload, analysed = variant.workloads(case.workload)
    if "sklearn" in variant.peers:  # this also keeps our first imports off the clock
        _check(case, workload, analysed)
    ours = {
        name: (_cold_rate if case.cold else rate)(variant.ours(weighting), workload, k, case.runner)
        for name, weighting in WEIGHTINGS.items()
    }
    theirs = {
        peer.label: prefix_rate(peer, analysed, k, case.runner) for peer in variant.peers.values()
    }
    return Row(case.job, case.input, ours, theirs)


def _cold_rate(engine: Engine, workload: Workload, k: int, runner: Runner) -> float:
    return len(workload.timed) / seconds(runner, engine, workload.timed, k)


def _check(case: Case, workload: Workload, analysed: Workload) -> None:
    scorer = case.variant.exhaustive
    for name, weighting in WEIGHTINGS.items():
        engine = case.variant.ours(weighting)
        batch = engine.search_batch(workload.timed[:CHECKED_QUERIES], case.k)
        for hits, terms in zip(batch, analysed.timed, strict=False):
            places = np.searchsorted(engine.index.ids, hits.ids)
            if not exhaustive.is_exact(places, hits.scores, scorer.scores(terms, name), case.k):
                raise AssertionError(f"{case.input}: wrong results for {terms!r} under {name}")


def _learned(tenth: Variant, logs: Workload) -> tuple[float, dict[str, float]]:
    context, count = tenth.context, len(tenth.texts)
    vectors = learned.encode(tenth.texts + logs.warm + logs.timed)
    documents, queries = vectors[:count], _halves(learned.mappings(vectors[count:]), QUERIES)
    engine = adapter("termspace")(context.new_folder(), weighting=None)
    engine.index = ts.Index.from_vectors(documents, terms=learned.TERMS)
    ours, product = rate(engine, queries, K), learned.Product(documents)
    for query in queries.timed[:CHECKED_QUERIES]:
        hits = engine.search(query, K)
        if not exhaustive.is_exact(hits.ids, hits.scores, product.scores(query), K):
            raise AssertionError(f"wrong results for {query}")
    peers = [product] if "sklearn" in context.peers else []
    if "pisa" in context.peers:
        label = f"{count}-learned-{documents.nnz}"
        peers.append(context.kept("pisa", label, lambda: learned.mappings(documents), weights=True))
    return ours, {peer.label: prefix_rate(peer, queries, K) for peer in peers}


def _building(variant: Variant, ngrams: tuple[int, int] | None) -> tuple[float, dict[str, float]]:
    context, texts, theirs = variant.context, variant.texts, {}
    build = partial(ts.Index, analyzer=variant.analyzer, threads=1)
    build(texts[:10])
    if "tantivy" in context.peers:
        tantivy = adapter("tantivy")(context.new_folder(), ngrams=ngrams)
        theirs[tantivy.label] = seconds(tantivy.build, texts)
    return seconds(build, texts), theirs
