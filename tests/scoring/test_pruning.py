"""Pruned search equals exhaustive search to the bit, on corpora large enough to need pruning."""

import math
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_matches, weightings

import termspace as ts
from termspace.reference import ReferenceIndex
from termspace.scoring._queries import Queries
from termspace.search.restrictions import pack


def zipf_words(random, vocabulary, size):
    return [f"w{int(vocabulary**share)}" for share in random.random(size)]


@cache
def corpus(documents, vocabulary, longest, span):
    """`documents` texts, scattered in runs among empty ones up to `span`."""
    random = np.random.default_rng(documents)
    texts = [""] * span
    places = (random.integers(span, size=documents // 8 + 1)[:, None] + np.arange(8)).ravel() % span
    for place in places.tolist() if span > documents else range(span):
        texts[place] = " ".join(zipf_words(random, vocabulary, random.integers(1, longest + 1)))
    return texts


SHAPES = {
    "tiny": (20, 8, 6, 20),
    "ties": (5000, 6, 2, 5000),
    "passages": (20_000, 3000, 30, 20_000),
    "long documents": (600, 2000, 700, 600),
    "two windows": (60_000, 300, 6, 1_100_000),
}


@cache
def index_of(shape):
    texts = corpus(*SHAPES[shape])
    index = ts.Index(texts[: len(texts) * 9 // 10])
    index.add(texts[len(index) :])
    index.delete(range(0, len(texts), 17))
    return index


def random_queries(random, vocabulary):
    plain = [zipf_words(random, vocabulary, size) for size in (1, 2, 3, 5, 12, 40, 300, 3000)]
    signed = [
        {word: random.choice([-1, 0, 1e-9, 0.3, 1, 1e6]) for word in words} for words in plain[:6]
    ]
    return plain + signed


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=40)
@given(
    weighting=weightings,
    k=st.sampled_from([1, 2, 10, 32, 33, 100, 1000, 40_000]),
    passing=st.sampled_from([1, 1, 0.9, 0.1, 0.001]),
    min_score=st.sampled_from([-math.inf, -math.inf, -1.0, 0.0, 0.3, 5.0]),
    seed=st.integers(0, 1000),
)
def test_pruned_equals_exhaustive(shape, weighting, k, passing, min_score, seed):
    random, state = np.random.default_rng(seed), index_of(shape).searcher()
    scorer = state.scorer(weighting)
    queries = scorer.weigh(Queries(random_queries(random, SHAPES[shape][1]), str.split))
    allowed = None if passing == 1 else pack(random.random(state.snapshot.span) < passing)
    pruned, chosen, exhaustive = (
        [each.tobytes() for each in scorer.search(queries, k, allowed, min_score, prune)]
        for prune in (True, None, False)
    )
    assert pruned == exhaustive
    assert chosen == exhaustive


@pytest.mark.parametrize("weighting", ["tfidf", "bm25", "dirichlet", "bnn.bnn"])
def test_windows_of_accumulators_agree_with_the_reference(weighting):
    texts = corpus(9000, 200, 12, 140_000)
    index, reference = ts.Index(texts), ReferenceIndex(texts)
    for query in random_queries(np.random.default_rng(0), 200)[:8]:
        ranking = reference.rank(query, weighting)
        for k in (5, 200, 10**12):
            assert_matches(index.search(query, k, weighting=weighting), ranking, k)


class Signed(ts.Weighting):
    scale: float

    def query_weights(self, terms):
        return terms.tf * np.cos(terms.df)

    def document_weights(self, terms):
        return self.scale * np.sin(terms.tf + terms.length)

    def document_offsets(self, documents):
        return self.scale * np.cos(documents.distinct)


@pytest.mark.parametrize("scale", [1e-42, 1e-25, 1.0, 1e25])
def test_weights_and_offsets_of_either_sign_and_any_size(scale):
    scorer = index_of("passages").searcher().scorer(Signed(scale))
    queries = scorer.weigh(Queries(random_queries(np.random.default_rng(1), 3000), str.split))
    pruned, exhaustive = (scorer.search(queries, 10, prune=prune) for prune in (True, False))
    assert len(exhaustive.scores) > 100
    assert [each.tobytes() for each in pruned] == [each.tobytes() for each in exhaustive]


def test_a_score_that_could_overflow_is_refused():
    with pytest.raises(ValueError, match="overflow"):
        ts.Index(["a a a b"]).search({"a": 3e38, "b": 3e38}, weighting="nnn.nnn")
