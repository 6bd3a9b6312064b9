import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

import termspace as ts
from termspace.indexing import chunks
from termspace.integrations import counts
from termspace.integrations.sklearn import Vectorizer
from termspace.weighting.names import NAMED


def texts(seed, count, words):
    random = np.random.default_rng(seed)
    drawn = (random.zipf(1.3, random.integers(30)) % words for _ in range(count))
    return ["", *(" ".join(f"{'wéж'[n % 3]}{n}" for n in each) for each in drawn), "", ""]


TRAINING, UNSEEN = [*texts(0, 120, 200), "w0 " * 300], texts(1, 40, 400)


class OwnPivot(ts.Weighting):
    def query_weights(self, terms):
        return terms.tf / terms.collection.mean("max_tf")

    def document_weights(self, terms):
        linear = terms.collection.mean_norm(lambda t: t.tf, 1)
        return terms.tf * linear / terms.collection.mean_norm(lambda t: t.tf**2, 1)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 50)
    monkeypatch.setattr(counts, "SLICE", 40)


def assert_same(ours, theirs):
    assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
    np.testing.assert_allclose(ours.toarray(), theirs.toarray(), 100 * np.finfo(ours.dtype).eps)


@pytest.mark.parametrize(
    "model",
    [{}, {"sublinear_tf": True, "norm": "l1"}, {"binary": True, "smooth_idf": False, "norm": None}],
)
@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"min_df": 3, "max_df": 0.3},
        {"min_df": 0.02, "max_df": 20, "dtype": np.float32},
        {"max_features": 70},
        {"min_df": 2, "max_df": 0.5, "max_features": 25},
    ],
)
def test_it_gives_the_matrix_of_tfidf_vectorizer(model, limits):
    ours, theirs = (
        Vectorizer(ts.SklearnTfidf(**model), **limits),
        TfidfVectorizer(**model, **limits),
    )
    assert_same(ours.fit_transform(iter(TRAINING)), theirs.fit_transform(TRAINING))
    assert_same(ours.transform(UNSEEN), theirs.transform(UNSEEN))
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert ours.vocabulary_ == theirs.vocabulary_


@pytest.mark.parametrize(
    "weighting", [*NAMED, "Lnu.ltu", "atb.anb", "dpc.bpn:slope=0.3", OwnPivot()], ids=str
)
def test_every_weighting_agrees_with_an_index_after_pickling(weighting):
    index = ts.Index(TRAINING, weighting=weighting)
    vectorizer = pickle.loads(pickle.dumps(Vectorizer(weighting).fit(TRAINING)))
    expected = index.matrix().weights.toarray()
    # A few at a time, so that only the fitted statistics can give these weights.
    np.testing.assert_allclose(vectorizer.transform(TRAINING[5:9]).toarray(), expected[5:9])
    np.testing.assert_allclose(Vectorizer(weighting).fit_transform(TRAINING).toarray(), expected)
    names = vectorizer.get_feature_names_out()
    for query, row in zip(UNSEEN, vectorizer.transform_queries(UNSEEN), strict=True):
        found = dict(zip(names[row.indices], row.data, strict=True))
        assert found == pytest.approx(index.query_vector(query))


def test_the_index_s_default_weighting_is_not_the_vectorizer_s():
    theirs = TfidfVectorizer(analyzer=str.split).fit_transform(TRAINING)
    assert_same(Vectorizer().fit_transform(TRAINING), theirs)
    with pytest.raises(TypeError, match="a weighting is a name"):
        Vectorizer(None).fit(TRAINING)


def test_the_analyzer_and_refitting():
    vectorizer = Vectorizer(analyzer=ts.Analyzer("english", "english", ngrams=2))
    assert list(vectorizer.fit(["the running dogs"]).vocabulary_) == ["dog", "run", "run dog"]
    assert list(clone(vectorizer).fit(["cats"]).vocabulary_) == ["cat"]
    assert list(vectorizer.fit(["cats"]).vocabulary_) == ["cat"]
    assert vectorizer.transform([]).shape == (0, 1)
    assert vectorizer.transform(["dogs", ""]).nnz == 0


def test_the_training_texts_are_not_kept():
    sizes = [len(pickle.dumps(Vectorizer("default").fit(TRAINING * n))) for n in (1, 20)]
    assert sizes[1] < sizes[0] + 20


def test_grid_search_over_a_pipeline():
    documents = [f"{text} {['sour', 'sweet'][n % 2] * 2}" for n, text in enumerate(TRAINING)]
    grid = {"vectorizer__weighting": ["bm25", ts.Smart("ltc.ltc")], "vectorizer__min_df": [1, 2]}
    search = GridSearchCV(make_pipeline(Vectorizer(), LinearSVC()), grid, cv=2, error_score="raise")
    search.fit(documents, np.arange(len(documents)) % 2)
    assert search.predict(["soursour", "sweetsweet"]).tolist() == [0, 1]


# The rest of scikit-learn's checks feed an estimator numbers.
@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_estimator_tags_renamed",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
        "check_transformers_unfitted",
    ],
)
def test_estimator_checks(check):
    getattr(estimator_checks, check)("Vectorizer", Vectorizer())


@pytest.mark.parametrize(
    ("parameters", "documents", "error", "message"),
    [
        ({}, "one text", TypeError, "not one str"),
        ({}, ["a", None], TypeError, "document 1 "),
        ({}, [], ValueError, "empty vocabulary"),
        ({}, ["", "?"], ValueError, "empty vocabulary"),
        ({"min_df": 2}, ["a", "b"], ValueError, "lower min_df"),
        ({"max_df": 1.5}, ["a"], ValueError, r"max_df must be in \[0, 1\]"),
        ({"max_features": 0}, ["a"], ValueError, "max_features"),
        ({"dtype": int}, ["a"], ValueError, "dtype"),
        ({"analyzer": "word"}, ["a"], TypeError, "must be an Analyzer"),
    ],
)
def test_a_refused_fit_leaves_it_unfitted(parameters, documents, error, message):
    vectorizer = Vectorizer(**parameters)
    with pytest.raises(error, match=message):
        vectorizer.fit(documents)
    with pytest.raises(NotFittedError):
        vectorizer.transform(["a"])
