"""Pruned search equals exhaustive search to the bit, on corpora large enough to need pruning."""

import math
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_matches, weightings

import termspace as ts
from termspace.reference import ReferenceIndex
from termspace.scoring._queries import Queries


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
    "a full segment": (60_000, 300, 6, 1_100_000),
}


@cache
def index_of(shape, own="bm25"):
    """The statistics drift after its first segment is written, so its levels must stretch."""
    texts = corpus(*SHAPES[shape])
    index = ts.Index(texts[: len(texts) * 24 // 25], weighting=own)
    index.add(f"{text} {text} {text}" for text in texts[len(index) :])
    index.delete(range(0, len(texts), 17))
    return index


def random_queries(random, vocabulary):
    plain = [zipf_words(random, vocabulary, size) for size in (1, 2, 3, 5, 12, 40, 300, 3000)]
    signed = [
        {word: random.choice([-1, 0, 1e-9, 0.3, 1, 1e6]) for word in words} for words in plain[:6]
    ]
    return plain + signed


def assert_every_way_agrees(scorer, *arguments):
    exhaustive = scorer.search(*arguments, prune=False)
    for prune, sweep in ((True, False), (True, True), (None, None)):
        found = scorer.search(*arguments, prune=prune, sweep=sweep)
        assert [each.tobytes() for each in found] == [each.tobytes() for each in exhaustive]
    return exhaustive


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=40)
@given(
    own=st.sampled_from(["bm25", "tfidf"]),
    weighting=st.sampled_from([None, "bm25:k1=2,b=0.7", "bm25+"]) | weightings,
    k=st.sampled_from([1, 2, 10, 32, 33, 100, 1000, 40_000]),
    passing=st.sampled_from([1, 1, 0.9, 0.1, 0.001]),
    min_score=st.sampled_from([-math.inf, -math.inf, -1.0, 0.0, 0.3, 5.0]),
    seed=st.integers(0, 1000),
)
def test_pruned_equals_exhaustive(shape, own, weighting, k, passing, min_score, seed):
    random, state = np.random.default_rng(seed), index_of(shape, own).searcher()
    scorer = state.scorer(weighting)
    queries = scorer.weigh(Queries(random_queries(random, SHAPES[shape][1]), str.split))
    allowed = (
        None
        if passing == 1
        else state.snapshot.packed(random.random(state.snapshot.span) < passing)
    )
    assert_every_way_agrees(scorer, queries, k, allowed, min_score)


@cache
def index_with_fields_and_boosts():
    random, bodies = np.random.default_rng(0), corpus(*SHAPES["passages"])
    documents = [{"title": " ".join(zipf_words(random, 3000, 2)), "body": each} for each in bodies]
    factors = random.choice([0, 0.01, 1, 1.5, 3], len(bodies), p=[0.1, 0.5, 0.3, 0.09, 0.01])
    metadata = [{"factor": each} for each in factors.tolist()]
    fields = {"title": 2, "body": 1}
    index = ts.Index(documents[:19_000], metadata=metadata[:19_000], fields=fields, positions=False)
    index.add(documents[19_000:], metadata=metadata[19_000:])
    index.delete(range(0, len(bodies), 17))
    return index


@pytest.mark.parametrize("weighting", ["bm25", "tfidf", "dirichlet"])
@pytest.mark.parametrize("fields", [None, {"title": 7}, {"title": 0}, {"body": 0.1}], ids=str)
@pytest.mark.parametrize("boost", [None, "factor"])
def test_field_weights_and_boosts_prune_exactly(weighting, fields, boost):
    searcher = index_with_fields_and_boosts().searcher()
    scorer = searcher.request(0, weighting=weighting, fields=fields, boost=boost).scorer
    queries = scorer.weigh(Queries(random_queries(np.random.default_rng(2), 3000), str.split))
    for k in (3, 200):
        assert len(assert_every_way_agrees(scorer, queries, k).scores) > k


@pytest.mark.parametrize("terms", [1, 2, 64, 127, 128, 129, 700, 4096, 4097])
@pytest.mark.parametrize("k", [1, 33])
def test_a_document_with_every_term_at_its_highest_does_not_overflow_its_bound(terms, k):
    words = [f"w{n}" for n in range(terms)]
    documents = [words[n % 2 :: 2] for n in range(140)] + [words]
    scorer = ts.Index(documents, positions=False).searcher().scorer("bnn.bnn")
    found = assert_every_way_agrees(scorer, scorer.weigh(Queries([words], str.split)), k)
    assert found.scores[0] == terms


@pytest.mark.parametrize("weighting", ["tfidf", "bm25", "dirichlet", "bnn.bnn"])
def test_several_windows_agree_with_the_reference(weighting):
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
    assert len(assert_every_way_agrees(scorer, queries, 10).scores) > 100


def test_rounding_never_lifts_a_pruned_document_into_the_top():
    class Coarse(ts.Weighting):
        """Beside 1e7, float32 rounds a score to a whole number."""

        def query_weights(self, terms):
            return terms.tf

        def document_weights(self, terms):
            return 3 * terms.tf / (terms.tf + terms.length / 10)

        def document_offsets(self, documents):
            return np.full(len(documents.length), 1e7)

    scorer, random = index_of("passages").searcher().scorer(Coarse()), np.random.default_rng(0)
    queries = scorer.weigh(Queries([zipf_words(random, 3000, 3) for _ in range(100)], str.split))
    assert_every_way_agrees(scorer, queries, 10)


@pytest.mark.parametrize(("own", "array"), [("bm25", "length"), ("tfidf", "norm_codes")])
def test_no_way_of_scoring_uses_a_damaged_measure(tmp_path, own, array):
    counts = np.random.default_rng(0).integers(1, 9, 70_000).tolist()
    texts = ["a " * count + "b" * (30_000 <= at < 30_100) for at, count in enumerate(counts)]
    index = ts.Index(texts, weighting=own)
    index.save(tmp_path)
    (path,), (part,) = tmp_path.glob("*.tsbundle"), index.searcher().snapshot.parts
    measures, data = part.segment.bundle.arrays[f"documents.{array}"], bytearray(path.read_bytes())
    data[data.index(measures.tobytes()) + 30_050 * measures.itemsize] ^= 1
    path.unlink()
    path.write_bytes(data)
    # "b" has its few documents' measures verified singly, and "a" has them all verified.
    for query, (prune, sweep) in product("ab", [(False, None), (True, False), (True, True)]):
        scorer = ts.Index.open(tmp_path).searcher().scorer(None)
        queries = scorer.weigh(Queries([query], str.split))
        with pytest.raises(ts.CorruptIndexError, match="checksum"):
            scorer.search(queries, 10_000, prune=prune, sweep=sweep)


def work_of(index, query, k=10, **options):
    request = index.searcher().request(k, **options)
    queries = Queries([query], str.split)
    assert len(request.run(queries).scores) == k
    return queries.work


@pytest.mark.parametrize("weighting", ["bm25", "tfidf", "dirichlet"])
def test_a_search_weighs_few_of_its_postings(weighting):
    index, query = index_of("passages"), "w1 w2 w3 w40 w300"
    postings = sum(each.df for each in index.term_statistics(query).values())
    work = work_of(index, query, weighting=weighting)
    assert work["exhaustive_segments"] == 0
    assert 0 < work["postings_weighed"] < postings / 10
    assert 0 < work["blocks_scored"] < len(index) / 16 / 2


def test_a_long_query_scores_few_documents_for_each_hit():
    query = " ".join(zipf_words(np.random.default_rng(0), 3000, 40))
    work = work_of(index_of("passages"), query, 20)
    assert work["swept_segments"]
    assert 0 < work["postings_weighed"] < 40 * 20 * 3


def test_a_sweep_bounds_a_block_by_the_documents_that_pass_the_filter():
    documents = ["a b c d", "a x y z", *["z"] * 14] * 500 + ["a b y z"]
    searcher = ts.Index(documents).searcher()
    request = searcher.request(1, exclude="d")
    queries = request.scorer.weigh(Queries(["a b c d"], str.split))
    least = float(searcher.score("a b c d", [8000])[0])
    found = request.scorer.search(queries, 33, request.allowed, least, prune=True, sweep=True)
    assert (found.documents.tolist(), queries.work["blocks_scored"]) == ([8000], 1)


def test_a_filter_rules_blocks_out_before_they_are_scored():
    index = index_of("passages")
    assert 0 < work_of(index, "w1 w2", ids=range(1, 160))["blocks_scored"] <= 10


def test_a_few_postings_are_scored_without_pruning():
    work = work_of(ts.Index(["a b"] * 20), "a b")
    assert work == {
        "postings_weighed": 40,
        "blocks_scored": 0,
        "exhaustive_segments": 1,
        "swept_segments": 0,
    }


def test_given_weights_are_pruned_by_their_own_levels():
    random = np.random.default_rng(0)
    vectors = [{w: random.exponential() for w in zipf_words(random, 500, 12)} for _ in range(9000)]
    scorer = ts.Index.from_vectors(vectors).searcher().scorer(None)
    queries = scorer.weigh(Queries(vectors[:50], str.split))
    exhaustive = scorer.search(queries, 10, prune=False), queries.work
    pruned = scorer.search(queries, 10), queries.work
    assert [each.tobytes() for each in pruned[0]] == [each.tobytes() for each in exhaustive[0]]
    assert pruned[1]["postings_weighed"] < exhaustive[1]["postings_weighed"] / 5


def test_a_score_that_could_overflow_is_refused():
    with pytest.raises(ValueError, match="overflow"):
        ts.Index(["a a a b"]).search({"a": 3e38, "b": 3e38}, weighting="nnn.nnn")
