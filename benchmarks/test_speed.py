"""Quick timings on seeded synthetic text, for comparing two commits: `pytest benchmarks`."""

import numpy as np
import pytest

import termspace as ts

pytest.importorskip("pytest_benchmark")

DOCUMENTS = 50_000
VOCABULARY = 50_000


def zipf_texts(count, length, seed):
    chances = 1 / np.arange(1, VOCABULARY + 1)
    words = np.array([f"w{rank}" for rank in range(VOCABULARY)], dtype=object)
    drawn = np.random.default_rng(seed).choice(words, (count, length), p=chances / chances.sum())
    return [" ".join(row) for row in drawn]


@pytest.fixture(scope="module")
def texts():
    return zipf_texts(DOCUMENTS, 30, seed=0)


@pytest.fixture(scope="module")
def index(texts):
    return ts.Index(texts)


@pytest.mark.parametrize("threads", [1, 2])
def test_build(benchmark, texts, threads):
    assert len(benchmark(ts.Index, texts, threads=threads)) == DOCUMENTS


@pytest.mark.parametrize("k", [10, 1000])
@pytest.mark.parametrize("weighting", ["bm25", "lnc.ltc"])
def test_batch_with_a_warm_cache(benchmark, index, weighting, k):
    queries = zipf_texts(500, 5, seed=1)
    batch = benchmark(index.search_batch, queries, k, weighting=weighting, threads=1)
    assert max(len(hits) for hits in batch) == k


def test_one_query_with_a_warm_cache(benchmark, index):
    assert len(benchmark(index.search, "w3 w40 w500 w6000", 10)) == 10


def test_open_and_search(benchmark, index, tmp_path):
    index.save(tmp_path / "index")
    hits = benchmark(lambda: ts.Index.open(tmp_path / "index").search("w40 w500", 10))
    assert hits.ids.tolist() == index.search("w40 w500", 10).ids.tolist()
