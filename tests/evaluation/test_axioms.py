import math
from collections import Counter

import numpy as np
import pytest

import termspace as ts
from termspace.evaluation import check_axioms, evaluate, grid


class Perverse(ts.Weighting):
    """Prefers long documents with few occurrences of common terms."""

    def query_weights(self, terms):
        return terms.df

    def document_weights(self, terms):
        return np.log1p(terms.length) / terms.tf


@pytest.fixture(scope="module")
def index(texts):
    return ts.Index(texts.values())


def violations(index, model):
    [found] = check_axioms(index, model, trials=2000).violations.values()
    return {name: violation for name, violation in found.items() if violation}


@pytest.mark.parametrize(
    ("model", "broken"),
    [
        ("pivoted", {"TDC", "LNC2", "TF-LNC"}),
        ("pivoted:slope=0", {"TDC"}),
        ("bm25", {"TDC"}),
        ("bm25:b=1", {"TDC", "TF-LNC"}),  # a document of nothing but the term gains nothing
        ("dirichlet", {"TDC", "LNC2"}),
        ("nnn.ntn", {"TFC2"}),
        ("bnn.bnn", {"TFC1", "TFC2", "TDC", "TF-LNC"}),
    ],
)
def test_the_search_finds_what_the_algebra_predicts(index, model, broken):
    assert set(violations(index, model)) == broken


def pivoted(tf, length, df, cf, collection):
    factor = 0.8 + 0.2 * length / collection.average_length
    idf = math.log((collection.documents + 1) / df)
    return tf and (1 + math.log(1 + math.log(tf))) / factor * idf


def bm25(tf, length, df, cf, collection):
    factor = 0.25 + 0.75 * length / collection.average_length
    return math.log((collection.documents + 1) / (df + 0.5)) * tf / (tf + 1.2 * factor)


def dirichlet(tf, length, df, cf, collection):
    return math.log(1 + tf * collection.tokens / (1000 * cf)) + math.log(1000 / (length + 1000))


def perverse(tf, length, df, cf, collection):
    return tf and df * math.log1p(length) / tf


def breaks(name, query, documents, scores):
    """The constraints again, stated on whole documents."""
    first, second = documents[:2]
    added, removed, term = second - first, first - second, query[0]
    match name:
        case "TFC1":
            return (
                added.keys() == {term}
                and added.total() == removed.total()
                and scores[1] <= scores[0]
            )
        case "TFC2":
            steps = [(each[term] - first[term], each.total()) for each in documents]
            in_steps = steps == [(step, first.total()) for step in range(3)]
            return in_steps and scores[2] - scores[1] >= scores[1] - scores[0]
        case "TDC":
            traded = added.keys() == {term} and removed == {query[1]: added[term]}
            return traded and scores[1] < scores[0]
        case "LNC1":
            return added.total() == 1 and not (removed or added[term]) and scores[1] > scores[0]
        case "LNC2":
            times = second[term] // first[term]
            return (
                second == {word: times * n for word, n in first.items()} and scores[1] < scores[0]
            )
        case "TF-LNC":
            return added.keys() == {term} and not removed and scores[1] <= scores[0]


@pytest.mark.parametrize(
    ("model", "formula", "count"),
    [
        ("pivoted", pivoted, 3),
        ("bm25", bm25, 1),
        ("dirichlet", dirichlet, 2),
        (Perverse(), perverse, 6),
    ],
)
def test_each_violation_is_real(index, model, formula, count):
    found, terms, whole = violations(index, model), index.term_statistics(), index.statistics()
    assert len(found) == count
    for name, violation in found.items():
        query, documents = list(violation.query), list(map(Counter, violation.documents))
        scores = [
            sum(formula(each[term], each.total(), *terms[term], whole) for term in query)
            for each in documents
        ]
        assert violation.scores == pytest.approx(scores, rel=1e-9)
        assert list(violation.query.values()) == sorted(terms[term].df for term in query)
        assert breaks(name, query, documents, scores), name


def test_a_sweep_shows_where_a_constraint_gives_way(dataset):
    index, queries, judgments = dataset
    models = grid("pivoted:slope=0/0.2/0.6")
    report = check_axioms(index, models, queries=queries, judgments=judgments, trials=500)
    none, some, more = (report.violations[model]["LNC2"] for model in models)
    assert none is None
    assert some.share < more.share
    assert list(report.mean_ap.values()) == evaluate(*dataset, models).means["AP"]


def test_small_collections():
    assert set(violations(ts.Index(["a b", "b c"]), "bm25")) == {"TDC"}
    for documents in ([], [""], ["a b"]):
        with pytest.raises(ValueError, match="at least 3 distinct terms"):
            check_axioms(ts.Index(documents))


def test_nan_is_an_error_and_no_verdict(index):
    class Broken(Perverse):
        def document_weights(self, terms):
            return terms.tf * np.nan

    with pytest.raises(ValueError, match=r"document_weights .* NaN"):
        check_axioms(index, Broken())
