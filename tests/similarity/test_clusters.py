import numpy as np
import pytest
from sklearn import metrics

import termspace as ts
from termspace.readers import read_documents
from termspace.similarity import kmeans


def topical_texts(seed, count):
    random = np.random.default_rng(seed)
    return [
        [f"w{n}" for n in (random.zipf(1.4, random.integers(2, 14)) + 30 * (at % 5)) % 400]
        for at in range(count)
    ]


@pytest.mark.parametrize("n", [1, 5, 37])
def test_no_single_move_would_improve_the_result(n, monkeypatch):
    monkeypatch.setattr(kmeans, "TOLERANCE", 0)
    index = ts.Index(topical_texts(n, 200))
    clusters = index.cluster(n, restarts=1, terms=3)
    weights, terms, _ = index.matrix("ltc.ltc")
    vectors, labels = weights.toarray(), clusters.labels
    sums = np.eye(n)[labels].T @ vectors
    norms = np.linalg.norm(sums, axis=1)
    gains = np.linalg.norm(sums + vectors[:, None], axis=2) - norms
    gains[np.arange(200), labels] = 0
    losses = norms[labels] - np.linalg.norm(sums[labels] - vectors, axis=1)
    assert (gains.max(axis=1) <= losses + 1e-5).all()
    cosines = (vectors * sums[labels]).sum(axis=1) / norms[labels]
    assert clusters.cosines == pytest.approx(cosines, abs=1e-5)
    for total, top in zip(sums, clusters.terms, strict=True):
        assert total[[terms.index(term) for term in top]] == pytest.approx(-np.sort(-total)[:3])
    assert clusters.sizes.tolist() == sorted(clusters.sizes, reverse=True)
    assert (np.diff(clusters.cosines[clusters.members(0)]) <= 0).all()


@pytest.mark.parametrize("restarts", [1, 3])
def test_threads_and_history_change_nothing(restarts, monkeypatch):
    monkeypatch.setattr(kmeans, "BLOCK", 64)
    texts = topical_texts(0, 520)
    index = ts.Index(texts[:500], ids=range(500))
    index.add(texts[500:], ids=range(500, 520))
    index.delete(range(0, 520, 17))
    fresh = ts.Index([texts[id] for id in index], ids=list(index))
    one = fresh.cluster(20, seed=4, restarts=restarts, threads=1)
    many = index.cluster(20, seed=4, restarts=restarts, threads=4)
    assert one.terms == many.terms
    for name in ("ids", "labels", "cosines"):
        assert np.array_equal(getattr(one, name), getattr(many, name))
    assert not np.array_equal(one.labels, fresh.cluster(20, seed=5, restarts=restarts).labels)


def test_restarts_keep_the_best():
    index = ts.Index(topical_texts(1, 200))
    totals = [index.cluster(12, restarts=count).cosines.sum() for count in (1, 4, 16)]
    assert totals == sorted(totals)
    assert totals[0] < totals[-1]


@pytest.mark.parametrize(
    "texts",
    [["same"] * 9, [""] * 9, ["a b", "c", ""] * 3, list("abcdefghi"), ["a b"] * 8 + ["c"]],
)
@pytest.mark.parametrize("weighting", [None, "bm25", "nnn.nnn"])
def test_no_cluster_is_empty(texts, weighting):
    for n in range(1, 10):
        clusters = ts.Index(texts).cluster(n, weighting=weighting, restarts=2)
        assert set(clusters.labels) == set(range(n))
        assert len(clusters) == n
        assert np.isfinite(clusters.cosines).all()


@pytest.mark.parametrize(
    ("n", "options", "message"),
    [(3, {}, "3 clusters of 2 documents"), (0, {}, "n must"), (1, {"restarts": 0}, "restarts")],
)
def test_bad_arguments(n, options, message):
    with pytest.raises(ValueError, match=message):
        ts.Index(["a", "b"]).cluster(n, **options)


def test_classic3_falls_into_its_three_sources(shared_data):
    sources, texts = [], []
    for name in ("cranfield", "cisi", "med"):
        texts += [record.text for record in read_documents(shared_data / name / "corpus.jsonl")]
        sources += [name] * (len(texts) - len(sources))
    index = ts.Index(texts)
    for seed in range(10):
        labels = index.cluster(3, seed=seed).labels
        assert metrics.normalized_mutual_info_score(sources, labels) >= 0.90
