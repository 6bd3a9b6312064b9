"""Where another library defines the same function, the scores are the same."""

import random
from itertools import product

import numpy as np
import pytest

import termspace as ts

RNG, WORDS = random.Random(0), [f"w{rank}" for rank in range(1, 61)]
WEIGHTS = [1 / rank for rank in range(1, 61)]
DOCUMENTS = [RNG.choices(WORDS, WEIGHTS, k=RNG.randint(1, 50)) for _ in range(50)]
QUERIES = [RNG.choices(RNG.choice(DOCUMENTS), k=RNG.randint(1, 6)) for _ in range(12)]


@pytest.fixture(scope="module")
def agrees():
    index = ts.Index(DOCUMENTS)

    def check(model, theirs):
        ours = [index.score(query, index.ids, weighting=model) for query in QUERIES]
        assert np.any(ours)
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-7, err_msg=str(model))

    return check


def test_scikit_learn(agrees):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    for *switches, norm in product(*[(False, True)] * 4, ("l1", "l2", None)):
        model = ts.SklearnTfidf(*switches, norm)
        vectorizer = text.TfidfVectorizer(analyzer=list, **vars(model))
        matrix = vectorizer.fit_transform(DOCUMENTS)
        agrees(model, (vectorizer.transform(QUERIES) @ matrix.T).toarray())


@pytest.mark.parametrize("variant", ["lucene", "robertson", "atire"])
@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (0.9, 0.4)])
def test_bm25s(agrees, variant, k1, b):
    peer = pytest.importorskip("bm25s").BM25(k1, b, method=variant)
    peer.index(DOCUMENTS, show_progress=False)
    agrees(ts.BM25(k1, b, variant), [peer.get_scores(query) for query in QUERIES])


@pytest.fixture(scope="module")
def gensim_weights():
    gensim = pytest.importorskip("gensim")
    words = gensim.corpora.Dictionary(DOCUMENTS)

    def weights(texts, letters, **pivoting):
        bags = [words.doc2bow(text) for text in DOCUMENTS]
        model = gensim.models.TfidfModel(bags, smartirs=letters.replace("t", "f"), **pivoting)
        vectors = [model[words.doc2bow(text)] for text in texts]
        return gensim.matutils.corpus2dense(vectors, len(words), dtype=np.float64).T

    return weights


@pytest.mark.parametrize("letters", list(map("".join, product("nlabLd", "ntp", "nc"))))
def test_gensim(agrees, gensim_weights, letters):
    theirs = gensim_weights(QUERIES, letters) @ gensim_weights(DOCUMENTS, letters).T
    agrees(ts.Smart(f"{letters}.{letters}", log_base=2), theirs)


@pytest.mark.parametrize("letters", ["lnc", "Lnu"])
def test_gensim_pivoted(agrees, gensim_weights, letters):
    documents = gensim_weights(DOCUMENTS, letters, pivot=7.0, slope=0.3)
    model = ts.Smart(f"{letters}.ltc", pivot=7, slope=0.3, log_base=2)
    agrees(model, gensim_weights(QUERIES, "ltc") @ documents.T)
