"""Where another library defines the same function, the scores are the same."""

import random
from itertools import product

import bm25s
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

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
    for *switches, norm in product(*[(False, True)] * 4, ("l1", "l2", None)):
        model = ts.SklearnTfidf(*switches, norm)
        vectorizer = TfidfVectorizer(analyzer=list, **vars(model))
        matrix = vectorizer.fit_transform(DOCUMENTS)
        agrees(model, (vectorizer.transform(QUERIES) @ matrix.T).toarray())


@pytest.mark.parametrize("variant", ["lucene", "robertson", "atire"])
@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (0.9, 0.4)])
def test_bm25s(agrees, variant, k1, b):
    peer = bm25s.BM25(k1, b, method=variant)
    peer.index(DOCUMENTS, show_progress=False)
    agrees(ts.BM25(k1, b, variant), [peer.get_scores(query) for query in QUERIES])


# gensim does not install on every Python, so its figures are kept: the sum of its scores for
# QUERIES, times MIX. They are from TfidfModel of gensim 4.4.0, whose letter for our t is f.
# The last two have pivot=7 and slope=0.3.
MIX = 1 + np.arange(600).reshape(12, 50) % 17
GENSIM = {
    "nnn.nnn": 54600, "nnc.nnc": 2322.686, "ntn.ntn": 14278.17, "ntc.ntc": 551.2034,
    "npn.npn": 6507.455, "npc.npc": 302.8467, "lnn.lnn": 33183.66, "lnc.lnc": 2139.428,
    "ltn.ltn": 13499.38, "ltc.ltc": 530.3265, "lpn.lpn": 6479.988, "lpc.lpc": 302.9521,
    "ann.ann": 7717.058, "anc.anc": 1815.995, "atn.atn": 5754.631, "atc.atc": 498.4883,
    "apn.apn": 2988.533, "apc.apc": 305.7858, "bnn.bnn": 10586, "bnc.bnc": 1539.459,
    "btn.btn": 10266.24, "btc.btc": 485.1308, "bpn.bpn": 5409.358, "bpc.bpc": 305.0604,
    "Lnn.Lnn": 14096.07, "Lnc.Lnc": 2139.428, "Ltn.Ltn": 6620.823, "Ltc.Ltc": 530.3265,
    "Lpn.Lpn": 3256.963, "Lpc.Lpc": 302.9521, "dnn.dnn": 27662.98, "dnc.dnc": 2029.079,
    "dtn.dtn": 13227.42, "dtc.dtc": 522.3828, "dpn.dpn": 6465.802, "dpc.dpc": 302.9604,
    "lnc.ltc": 795.634, "Lnu.ltc": 325.9418,
}  # fmt: skip


@pytest.mark.parametrize("scheme", GENSIM)
def test_gensim(scheme):
    pivoting = {} if scheme[:3] == scheme[4:] else {"pivot": 7, "slope": 0.3}
    index = ts.Index(DOCUMENTS, weighting=ts.Smart(scheme, log_base=2, **pivoting))
    scores = np.array([index.score(query, index.ids) for query in QUERIES], np.float64)
    assert (scores * MIX).sum() == pytest.approx(GENSIM[scheme], rel=2e-6)
