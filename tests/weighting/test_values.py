"""Worked examples, most of them from Introduction to Information Retrieval, chapter 6."""

from types import SimpleNamespace

import numpy as np
import pytest

import termspace as ts
from termspace.weighting.views import VectorTerms


def terms(tf, df, documents=1_000_000, **statistics):
    """One vector, in a collection of which only these statistics are known."""
    collection = SimpleNamespace(documents=documents, **statistics)
    tf, df = np.array(tf, float), np.array(df, float)
    view = VectorTerms(collection, np.array([0, len(tf)]), tf, df, df, np.ones(len(tf)))
    view.collection = collection
    return view


def test_idf_and_lt_weights():
    weigh = ts.Smart("ltn.nnn", log_base=10).document_weights
    assert weigh(terms([1, 1, 1], [990_000, 1000, 100])) == pytest.approx(
        [0.004365, 3, 4], abs=1e-6
    )
    assert weigh(terms([4, 400], [1000, 990_000])) == pytest.approx([4.806180, 0.015722], abs=1e-6)


@pytest.mark.parametrize(("scheme", "score"), [("lnc.ltc", 0.801416), ("lnc.ltn", 3.071911)])
def test_best_car_insurance(scheme, score):
    others = ["auto"] * 4 + ["best"] * 50 + ["car"] * 9 + ["other"] * 936
    index = ts.Index(["car insurance auto insurance", *others])
    hits = index.search("best car insurance", 1, weighting=ts.Smart(scheme, log_base=10))
    assert hits[0] == (0, pytest.approx(score, abs=1e-6))


def test_the_cosines_of_three_novels():
    counts = [(115, 10, 2, 0), (58, 7, 0, 0), (20, 11, 6, 38)]
    novels = [np.repeat(list("wxyz"), each).tolist() for each in counts]
    index = ts.Index(novels, weighting="lnc.lnc:log_base=10")
    cosines = [*index.score(novels[0], [1, 2]), *index.score(novels[1], [2])]
    assert cosines == pytest.approx([0.942083, 0.788682, 0.694003], abs=1e-6)


@pytest.mark.parametrize(
    ("letters", "text", "alike"),
    [(letters, "a a a b", True) for letters in ("nnc", "ntc", "anc", "bnc")]
    + [("lnc", "a a a b", False), ("lnc", "a a b b", True)],
)
def test_a_document_twice_over(letters, text, alike):
    index = ts.Index([text, f"{text} {text}", "c"], weighting=f"{letters}.nnn")
    once, twice = index.score("a", [0, 1])
    assert (once == pytest.approx(twice)) == alike


@pytest.mark.parametrize(
    ("tf", "length", "weight"),
    [(10, 100, 2.1947), (20, 200, 1.9877), (50, 100, 2.59169), (51, 101, 2.59053)],
)
def test_pivoted_weights(tf, length, weight):
    vector = terms([tf, length - tf], [1, 1], average_length=100)
    assert ts.Pivoted().document_weights(vector)[0] == pytest.approx(weight, abs=5e-5)


def test_dirichlet_is_not_clamped():
    """Both terms have p = 0.001. An engine that clamps each term's part reverses this order."""
    documents = [["a"] + ["x"] * 99, ["a"] * 8 + ["x"] * 1992, ["b"] * 9 + ["x"] * 6891]
    scores = ts.Index(documents).score("a b", [0, 1], weighting="dirichlet:mu=2000")
    assert scores == pytest.approx([0.307885, 0.223144], abs=1e-6)


@pytest.mark.parametrize("mu", [1e6, 1e15])
def test_dirichlet_keeps_its_digits_under_heavy_smoothing(mu):
    [weight] = ts.Dirichlet(mu).document_weights(terms([1], [10], tokens=30))
    assert weight == pytest.approx(np.log1p(3 / mu), rel=1e-9, abs=0)
