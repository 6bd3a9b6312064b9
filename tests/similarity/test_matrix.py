import numpy as np
import pytest
from sklearn.feature_extraction import text

import termspace as ts
from termspace.similarity.matrix import document_vectors, weighted_rows
from termspace.weighting import resolve

WEIGHTINGS = [
    "ltc.ltc",
    "Lnu.ltc",
    "atb.ntn",
    "bm25",
    ts.Dirichlet(),
    ts.Smart("lnc.ltc", slope=0.7),
]


def changed_and_fresh(seed):
    """An index of several segments with deletions, and a fresh one of its live documents."""
    random = np.random.default_rng(seed)
    texts = [[f"w{n}" for n in random.zipf(1.4, random.integers(12))] for _ in range(330)]
    texts[7] = ["w1"] * 70_000
    index = ts.Index(texts[:300], ids=range(300))
    index.add(texts[300:], ids=range(300, 330))
    index.delete(random.choice(range(8, 330), 20, replace=False))
    return index, ts.Index([texts[id] for id in index], ids=list(index))


@pytest.mark.parametrize("weighting", WEIGHTINGS, ids=str)
def test_a_few_rows_equal_those_of_the_whole_matrix(weighting):
    index, _ = changed_and_fresh(0)
    collection, model = index.searcher().collection, resolve(weighting)
    live, names = collection.snapshot.live, collection.snapshot.vocabulary.terms.tolist()
    every = weighted_rows(collection, model).mappings(names)
    for chosen in ([305, 2, 7, 2, 100], [3], []):
        wanted = [every[at] for at in chosen]
        assert document_vectors(collection, model, live[chosen]) == wanted
        assert weighted_rows(collection, model, live[chosen]).mappings(names) == wanted


@pytest.mark.parametrize("weighting", WEIGHTINGS, ids=str)
def test_history_does_not_show_in_the_matrix(weighting):
    changed, fresh = (index.matrix(weighting) for index in changed_and_fresh(1))
    assert changed.terms == fresh.terms
    assert changed.ids.tolist() == fresh.ids.tolist()
    assert (changed.weights != fresh.weights).nnz == 0


@pytest.mark.parametrize("weighting", [w for w in WEIGHTINGS if w != ts.Dirichlet()], ids=str)
def test_a_column_holds_the_scores_of_its_term(weighting):
    index, _ = changed_and_fresh(2)
    weights, terms, ids = index.matrix(weighting)
    column = dict(zip(ids.tolist(), weights.toarray()[:, terms.index("w1")], strict=True))
    hits = index.search({"w1": 1.0}, 1000, weighting=weighting)
    assert dict(hits) == pytest.approx({id: value for id, value in column.items() if value})


def test_it_is_scikit_learns_matrix():
    texts = ["the red apple pie pie", "", "the green apple tart", "the blue sky"]
    weights, terms, _ = ts.Index(texts).matrix(ts.SklearnTfidf())
    theirs = text.TfidfVectorizer()
    assert weights.toarray() == pytest.approx(theirs.fit_transform(texts).toarray())
    assert terms == theirs.get_feature_names_out().tolist()


@pytest.mark.parametrize("texts", [[], ["", ""]])
def test_an_index_without_terms_has_no_columns(texts):
    assert ts.Index(texts).matrix().weights.shape == (len(texts), 0)
