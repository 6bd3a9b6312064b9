import io
import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

import termspace as ts
from termspace.indexing import chunks
from termspace.integrations import counts, features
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
    monkeypatch.setattr(features, "RUN_FEATURES", 500)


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


def assert_alike(ours, theirs, training, unseen):
    assert_same(ours.fit_transform(training), theirs.fit_transform(training))
    assert_same(ours.transform(unseen), matrix := theirs.transform(unseen))
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.fixed_vocabulary_ == theirs.fixed_vocabulary_
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert hasattr(ours, "idf_") == theirs.use_idf
    if theirs.use_idf:
        assert ours.idf_.dtype == theirs.idf_.dtype
        np.testing.assert_allclose(ours.idf_, theirs.idf_, 1e-6)
    found, expected = (
        ours.inverse_transform(ours.transform(unseen)),
        theirs.inverse_transform(matrix),
    )
    assert list(map(sorted, found)) == list(map(sorted, expected))


PIECES = [
    *("the", "The", "of", "aa", "ab", "Ab", "a", "7", "42", "_", "x_y", "internationalisation"),
    *("É", "é", "e\u0301", "İ", "ΟΔΟΣ", "ß", "ﬁ", "²", "中文", "𝐀𝐁", "🔴", "\ud800", "\0"),
    *(" ", " ", " ", " ", "  ", "\t", "\n\n", "\x1c", "\xa0", "\u2003", "-", "'", "."),
]
CORPORA = st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), min_size=1)
GRID = {
    "analyzer": ["word", "word", "char", "char_wb", str.split],
    "ngram_range": [(1, 1), (1, 2), (2, 2), (1, 3), (3, 5), (6, 9), (0, 2)],
    "lowercase": [True, False],
    "strip_accents": [None, "ascii", "unicode", str.swapcase],
    "preprocessor": [None, None, str.upper],
    "tokenizer": [None, None, None, str.split],
    "token_pattern": [*features._SHORTEST_WORDS, r"\S+", r"[a-z]*", r"(\w)\w", r"\w+ \w+"],
    "stop_words": [None, "english", ["aa", "é", "", "aa ab"]],
    "min_df": [1, 2, 0.3],
    "max_df": [1.0, 0.8, 3],
    "max_features": [None, 1, 7],
    "vocabulary": [None, None, None, ["the", "aa", "ab aa", " a"], {"ab": 1, "a": 0}, {"é", "42"}],
    "binary": [False, True],
    "dtype": [np.float64, np.float32, np.int64],
    "norm": ["l2", "l1", None],
    "use_idf": [True, False],
    "smooth_idf": [True, False],
    "sublinear_tf": [False, True],
}


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.fixed_dictionaries({}, optional={name: st.sampled_from(GRID[name]) for name in GRID}),
    CORPORA,
    CORPORA,
)
def test_it_equals_tfidf_vectorizer_over_its_parameters(parameters, training, unseen):
    if parameters.get("vocabulary"):
        parameters["smooth_idf"] = True  # or an absent term's idf is infinite
    if parameters.get("max_features") and parameters.get("dtype") is np.int64:
        del parameters["dtype"]
    ours, theirs = Vectorizer(**parameters), TfidfVectorizer(**parameters)
    try:
        clone(theirs).fit(training)
    except ValueError:
        with pytest.raises(ValueError, match=r"empty vocabulary|lower min_df"):
            ours.fit(training)
    else:
        assert_alike(ours, theirs, training, unseen)


def test_it_has_the_same_parameters_and_defaults():
    assert Vectorizer().get_params() == {"weighting": "sklearn", **TfidfVectorizer().get_params()}
    assert set(GRID) | {"input", "encoding", "decode_error"} == set(TfidfVectorizer().get_params())


@pytest.mark.parametrize("parameters", [{}, {"analyzer": "char_wb", "ngram_range": (4, 4)}])
def test_every_character_is_a_letter_or_a_space_as_in_scikit_learn(parameters):
    codes = [*range(0x3100), *range(0x3100, sys.maxunicode, 97)]
    documents = [" ".join(f"a{chr(code)}b" for code in codes)]
    ours, theirs = Vectorizer(**parameters), TfidfVectorizer(**parameters)
    assert ours.fit(documents).vocabulary_ == theirs.fit(documents).vocabulary_


@pytest.mark.parametrize("analyzer", ["word", str.split, ts.Analyzer()])
def test_bytes_files_and_their_names(analyzer, tmp_path):
    contents = [b"caf\xe9 noir", b"th\xe9 noir \x81"]
    paths = [tmp_path / "0", tmp_path / "1"]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    given = {"analyzer": analyzer, "encoding": "cp1252", "decode_error": "ignore"}
    expected = TfidfVectorizer(**given).fit_transform(contents)
    sources = {"content": contents, "filename": paths, "file": map(io.BytesIO, contents)}
    for input, documents in sources.items():
        ours = Vectorizer(input=input, **given)
        assert_same(ours.fit_transform(documents), expected)
        assert_same(ours.set_params(input="content").transform(contents), expected)


@pytest.mark.parametrize(
    ("parameters", "documents"),
    [
        ({"analyzer": list}, [[10, 9, 9], [2, 10]]),
        ({"analyzer": dict.items}, [{"a": 1, "b": 2}, {"a": 1}]),
        ({"preprocessor": lambda row: row["text"]}, [{"text": "Aa bb"}, {"text": "bb"}]),
        ({"preprocessor": str}, [None, 1.5, 100]),
        ({"tokenizer": list, "lowercase": False, "token_pattern": None}, [["A b", "c"], ["c"]]),
    ],
)
def test_documents_and_features_that_are_not_texts(parameters, documents):
    ours, theirs = Vectorizer(**parameters), TfidfVectorizer(**parameters)
    assert_same(ours.fit_transform(documents), theirs.fit_transform(documents))
    assert_same(ours.transform(documents[1:]), theirs.transform(documents[1:]))
    assert ours.vocabulary_ == theirs.vocabulary_


@pytest.mark.parametrize("hook", ["build_analyzer", "build_tokenizer", "build_preprocessor"])
def test_a_subclass_s_hooks_are_used(hook):
    def shortening(base):
        def build(self):
            inherited = getattr(base, hook)(self)
            return lambda text: inherited(text)[:5]

        return type("Shortening", (base,), {hook: build})(ngram_range=(1, 2))

    assert_alike(shortening(Vectorizer), shortening(TfidfVectorizer), TRAINING, UNSEEN)


def test_a_few_terms_and_many_find_the_same_columns_in_a_replaced_vocabulary():
    ours, theirs = Vectorizer().fit(TRAINING), TfidfVectorizer().fit(TRAINING)
    for _ in range(2):
        for documents in (["w3 w0 absent"], UNSEEN):
            assert_same(ours.transform(documents), theirs.transform(documents))
        backwards = {term: at for at, term in enumerate(sorted(ours.vocabulary_, reverse=True))}
        ours.vocabulary_ = theirs.vocabulary_ = backwards


def test_a_vocabulary_and_idf_stand_in_for_fitting():
    theirs = TfidfVectorizer(sublinear_tf=True).fit(TRAINING)
    theirs.idf_ = theirs.idf_[::-1]
    ours = Vectorizer(sublinear_tf=True, vocabulary=theirs.vocabulary_)
    with pytest.raises(ValueError, match="one for each term"):
        ours.idf_ = [1.0]
    ours.idf_ = theirs.idf_
    assert_same(ours.transform(UNSEEN), theirs.transform(UNSEEN))
    with pytest.raises(ValueError, match="cannot be set under the weighting bm25"):
        Vectorizer("bm25").idf_ = [1.0]


@pytest.mark.parametrize("weighting", ["ltc.ltc", "bm25", "dirichlet", "sklearn:smooth_idf=false"])
def test_a_given_term_that_training_lacked_is_dropped(weighting):
    names = ["w0", "absent", "w3"]
    ours, expected = (
        Vectorizer(weighting, vocabulary=each).fit(TRAINING).transform(["w0 absent w3 w3"])
        for each in (names, names[::2])
    )
    assert ours.nnz == 2
    assert_same(ours[:, ::2], expected)


def test_another_weighting_has_its_own_idf_and_parameters():
    with pytest.warns(UserWarning, match="norm will not be used, since the weighting is bm25"):
        vectorizer = Vectorizer("bm25", norm="l1").fit(["aa bb", "aa", "aa"])
    np.testing.assert_allclose(vectorizer.idf_, np.log([4 / 3.5, 4 / 1.5]))
    assert not hasattr(Vectorizer("dirichlet").fit(TRAINING), "idf_")


@pytest.mark.parametrize("analyzer", ["word", None, list])
def test_token_lists_are_taken_as_they_are(analyzer):
    lists = [["A", "é b", "A"], [], ["c", "A"]]
    expected = ts.Index(lists, weighting="nnb.nnn").matrix()
    vectorizer = Vectorizer("nnb.nnn", analyzer=analyzer, min_df=0)
    np.testing.assert_allclose(
        vectorizer.fit_transform(lists).toarray(), expected.weights.toarray()
    )
    assert list(vectorizer.vocabulary_) == expected.terms


def test_no_analyzer_stands_for_the_default_one():
    text = "A ﬁne Straße"
    assert list(Vectorizer(analyzer=None).fit([text]).vocabulary_) == sorted(ts.Analyzer()(text))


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


@pytest.mark.parametrize("shape", [{}, {"ngrams": 2}, {"char_ngrams": 3}, {"fold_accents": True}])
def test_a_pickle_finds_its_own_words_under_another_stemmer(monkeypatch, shape):
    training = ["International trade of the Cafés", "running dogs trade", "ﬁnal runs", "dog"]
    fitted = Vectorizer(analyzer=ts.Analyzer("english", "english", **shape))
    expected, saved = fitted.fit_transform(training), pickle.dumps(fitted)

    upgraded = SimpleNamespace(stemWord=lambda word: word[:3])
    monkeypatch.setattr(Stemmer, "Stemmer", lambda *_: upgraded)
    loaded = pickle.loads(saved)
    assert loaded.analyzer("international") != fitted.analyzer("international")
    assert_same(loaded.transform(training), expected)
    assert_same(loaded.transform(["dogged"]), expected[3])  # a new word gets the new stem
    assert clone(loaded).fit(training).vocabulary_ != loaded.vocabulary_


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
        ({"min_df": 2}, ["aa", "bb"], ValueError, "lower min_df"),
        ({"max_df": 1.5}, ["a"], ValueError, r"max_df must be in \[0, 1\]"),
        ({"max_features": 0}, ["a"], ValueError, "max_features"),
        ({"analyzer": "words"}, ["a"], ValueError, "'analyzer' parameter"),
        ({"ngram_range": (2, 1)}, ["a"], ValueError, "ngram_range"),
        ({"token_pattern": "(a)(b)"}, ["a"], ValueError, "capturing group"),
        ({"vocabulary": ["aa", "aa"]}, ["aa"], ValueError, "Duplicate term"),
        ({"vocabulary": ["aa"]}, [], ValueError, "no documents"),
        ({}, ["aa", 7], TypeError, "document 1 must be a str"),
        ({}, [["aa", 7]], TypeError, "tokens of document 0"),
        ({}, [b"\xff"], UnicodeDecodeError, "utf-8"),
    ],
)
def test_a_refused_fit_leaves_it_unfitted(parameters, documents, error, message):
    vectorizer = Vectorizer(**parameters)
    with pytest.raises(error, match=message):
        vectorizer.fit(documents)
    with pytest.raises(NotFittedError):
        vectorizer.transform(["a"])
