import math
from collections import Counter

import numpy as np
import pytest

import termspace as ts
from termspace.readers import read_documents, read_judgments, read_queries

FIVE = ["red apple pie", "green apple tart", "blue sky above", "deep blue sea", "pie and tart"]
METHODS = ["rocchio", "rm3"]


def random_texts(seed, count, longest=15):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, longest, size=count)
    return [[f"w{n}" for n in random.zipf(1.3, size) % 200] for size in sizes]


def norm(vector, order):
    return np.linalg.norm(list(vector.values()), order)


def plain_feedback(texts, query, shares, method, terms, weight=1.0, idf_in_query=True):
    """The textbook formulas, scaled so that the query keeps its own weights."""
    df = Counter(term for text in texts for term in set(text))
    idf = {term: math.log(len(texts) / count) for term, count in df.items()}
    move = Counter()
    for id, share in shares.items():
        counts = Counter(texts[id])
        if method == "rocchio":
            vector = {term: (1 + math.log(tf)) * idf[term] for term, tf in counts.items()}
            divisor = norm(vector, 2)
        else:
            vector, divisor = {term: tf * idf[term] for term, tf in counts.items()}, len(texts[id])
        for term, value in vector.items():
            move[term] += share * value / divisor
    new = sorted((t for t in move if move[t] > 0 and t not in query), key=lambda t: (-move[t], t))
    move = {t: move[t] / (1 if idf_in_query else idf[t]) for t in [*query, *new[:terms]]}
    scale = weight * (norm(query, 2) if method == "rocchio" else norm(query, 1) / norm(move, 1))
    total = {term: query.get(term, 0) + scale * value for term, value in move.items()}
    return {term: value for term, value in total.items() if value > 0}


@pytest.mark.parametrize("terms", [0, 4, 10**30])
@pytest.mark.parametrize(
    ("method", "weighting", "weight"),
    [
        ("rocchio", "lnc.ltc", 2.0),
        ("rocchio", "Lnu.ltu", 2.0),
        ("rm3", "lnc.ltc", 1.0),
        ("rm3", ts.BM25(variant="atire"), 1.0),
        ("rm3", "dirichlet", 1.0),
    ],
)
def test_pseudo_feedback_follows_the_formulas(method, weighting, weight, terms):
    texts = random_texts(0, 80)
    index = ts.Index(texts, weighting=weighting)
    for query in (text[:3] for text in texts[:15]):
        points = {hit.id: 1 / rank for rank, hit in enumerate(index.search(query), 1)}
        shares = {id: value / sum(points.values()) for id, value in points.items()}
        own, with_idf = index.query_vector(query), weighting != "dirichlet"
        found = index.expand(query, method, terms=terms)
        wanted = plain_feedback(texts, own, shares, method, terms, weight, with_idf)
        assert found == pytest.approx(wanted)
        assert list(found.values()) == sorted(found.values(), reverse=True)


@pytest.mark.parametrize("penalty", [0.15, 20])
def test_rocchio_from_judgments_follows_the_formula(penalty):
    texts = random_texts(1, 60)
    index, query = ts.Index(texts, weighting="tfidf"), texts[5]
    shares = {1: 0.375, 9: 0.375} | dict.fromkeys([4, 5, 6], -penalty / 3)
    found = index.expand(query, relevant=[9, 1, 9], nonrelevant=[4, 5, 6], penalty=penalty)
    wanted = plain_feedback(texts, index.query_vector(query), shares, "rocchio", 50)
    assert found == pytest.approx(wanted)


@pytest.mark.parametrize("method", METHODS)
def test_batches_threads_and_history_change_nothing(method):
    texts = random_texts(2, 420)
    queries = [*random_texts(3, 270, 4), "", ["unknown"], {"w1": 2.0, "w2": -1.0}]
    index = ts.Index(texts[:400], ids=range(400))
    index.add(texts[400:], ids=range(400, 420))
    index.delete(range(0, 420, 13))
    fresh = ts.Index([texts[id] for id in index], ids=list(index))
    batch = index.expand_batch(iter(queries), method, threads=3)
    assert batch == fresh.expand_batch(queries, method, threads=1)
    assert batch[-40:] == [index.expand(query, method) for query in queries[-40:]]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("weighting", ["tfidf", "bm25", "dirichlet", ts.SklearnTfidf()], ids=str)
def test_five_documents_are_enough(method, weighting):
    index = ts.Index(FIVE, weighting=weighting)
    expanded = index.expand("apple", method)
    assert set(expanded) == {"apple", "red", "pie", "green", "tart"}
    assert sorted(index.search(expanded).ids) == [0, 1, 4]


@pytest.mark.parametrize("method", METHODS)
def test_nothing_to_learn_from_leaves_the_query(method):
    index = ts.Index(FIVE)
    assert index.expand("zebra", method) == ts.Index().expand("apple", method) == {}
    assert index.expand("apple", method, documents=0) == index.query_vector("apple")
    assert index.expand("apple", method, relevant=[]) == index.query_vector("apple")
    assert ts.Index(["only one"], weighting="tfidf").expand("one", method) == {"one": 0.0}
    assert index.expand_batch([], method) == []


def test_documents_alone_make_a_query():
    assert list(ts.Index(FIVE).expand("", relevant=[0])) == ["red", "apple", "pie"]


def test_a_filter_limits_the_feedback_documents():
    assert set(ts.Index(FIVE).expand("apple", exclude="red")) == {"apple", "green", "tart"}


def test_given_weights_get_no_idf():
    index = ts.Index.from_vectors([{"a": 3, "b": 4}, {"b": 1, "c": 1}])
    assert index.expand({"a": 2}, weight=1) == pytest.approx({"a": 3.2, "b": 1.6})


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "bo1"}, ValueError, "'rocchio' or 'rm3'"),
        ({"relevant": [99]}, ts.UnknownIdError, "99"),
        ({"relevant": "0"}, TypeError, "relevant must be a list"),
        ({"relevant": [1], "nonrelevant": [1]}, ValueError, "id 1 is given as both"),
        ({"method": "rm3", "nonrelevant": [1]}, ValueError, "non-relevant"),
        ({"terms": -1}, ValueError, "terms"),
        ({"documents": 1.5}, TypeError, "documents"),
        ({"weight": math.nan}, ValueError, "weight"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        ts.Index(FIVE).expand("apple", **options)


def average_precision(ids, grades):
    relevant = {id for id, grade in grades.items() if grade > 0}
    ranks = np.flatnonzero([id in relevant for id in ids]) + 1
    return (np.arange(1, len(ranks) + 1) / ranks).sum() / len(relevant)


def test_the_defaults_lift_mean_map_as_documented(shared_data):
    totals = np.zeros(3)
    for name in ("cranfield", "cisi", "med", "vaswani", "scifact"):
        records = list(read_documents(shared_data / name / "corpus.jsonl"))
        texts, ids = [each.text for each in records], [str(each.id) for each in records]
        index = ts.Index(texts, ids=ids, analyzer=ts.Analyzer(stemmer="english"))
        judged = read_judgments(shared_data / name)
        asked = dict(read_queries(shared_data / name / "queries.jsonl"))
        plain = [asked[query] for query in judged]
        for at, queries in enumerate([plain, *(index.expand_batch(plain, m) for m in METHODS)]):
            found = (hits.ids for hits in index.search_batch(queries, 1000))
            totals[at] += np.mean(list(map(average_precision, found, judged.values())))
    assert (totals[1:] / totals[0] >= [1.095, 1.085]).all()
