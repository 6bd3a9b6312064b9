import csv
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import corpora, texts
from scipy.sparse import csgraph
from sklearn.feature_extraction import text

import termspace as ts
from termspace import TooManyPairsError
from termspace.errors import UnknownIdError
from termspace.similarity import self_join

ROUNDING = 3e-7
D = ["the red apple pie", "the green apple tart", "the blue sky above", "the deep blue sea"]
seeds = st.integers(0, 2**32)
thresholds = st.sampled_from([1e-9, 0.05, 0.3, 0.5, 0.7, 0.9, 0.99, 1.0])


def corpus(seed, size=None):
    """Zipfian words, with copies, edited copies and empty documents."""
    rng = random.Random(seed)
    words = [f"w{n}" for n in range(rng.choice([3, 30, 400]))]
    odds, longest = [1 / (n + 1) for n in range(len(words))], rng.choice([3, 12, 80])
    texts = [["w0"]]
    for _ in range(size or rng.choice([1, 10, 150])):
        if rng.random() < 0.4:
            base = rng.choice(texts)[rng.randrange(2) :]
            texts.append(base + rng.choices(words, k=rng.randrange(2)))
        else:
            texts.append(rng.choices(words, odds, k=rng.randrange(longest)))
    return [" ".join(each) for each in texts]


def cosines(texts, others=None):
    """SciPy's brute force. The vocabulary takes in `others`, whose new terms have df 0."""
    vocabulary = sorted({word for each in [*texts, *(others or ())] for word in each.split()})
    model = text.TfidfVectorizer(sublinear_tf=True, vocabulary=vocabulary).fit(texts)
    return (model.transform(others or texts) @ model.transform(texts).T).toarray()


def assert_pairs(pairs, expected, threshold):
    found = np.zeros(expected.shape, bool)
    found[pairs.left, pairs.right] = True
    assert found.sum() == len(pairs)
    assert (pairs.left < pairs.right).all()
    upper, least = np.triu(expected, 1), max(threshold - 1e-6, 0)
    assert found[upper > least + ROUNDING].all()
    assert (upper[found] > max(least - ROUNDING, 0)).all()
    np.testing.assert_allclose(pairs.scores, expected[pairs.left, pairs.right], atol=ROUNDING)
    assert pairs.scores.max(initial=0) <= 1
    assert list(pairs) == sorted(pairs, key=lambda pair: (-pair[2], pair[0], pair[1]))


def components(pairs, size):
    graph = np.zeros((size, size), bool)
    graph[pairs.left, pairs.right] = True
    labels = csgraph.connected_components(graph, directed=False)[1]
    groups = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
    return sorted(group for group in groups if len(group) > 1)


@given(seeds, thresholds)
def test_pairs_equal_brute_force(seed, threshold):
    texts = corpus(seed)
    assert_pairs(ts.Index(texts).near_duplicates(threshold), cosines(texts), threshold)


@settings(max_examples=40)
@given(seeds, thresholds, st.sampled_from(["ltc.ltc", "nnc.nnc", "apc.apc", "Lnc.Lnc", "sklearn"]))
def test_other_cosines_agree_with_search(seed, threshold, weighting):
    texts = corpus(seed, 30)
    index = ts.Index(texts)
    expected = np.zeros((len(texts), len(texts)))
    for number, hits in enumerate(index.search_batch(texts, len(texts), weighting=weighting)):
        expected[number, hits.ids] = hits.scores
    joined = index.join(texts, len(texts), weighting=weighting)
    np.testing.assert_allclose(joined.scores, expected[joined.left, joined.right], atol=1e-6)
    pairs = index.near_duplicates(threshold, weighting=weighting)
    np.testing.assert_allclose(pairs.scores, expected[pairs.left, pairs.right], atol=1e-6)
    assert len(pairs) >= np.count_nonzero(np.triu(expected, 1) >= threshold)


@settings(max_examples=40)
@given(seeds, thresholds, st.sampled_from(self_join.DEPTHS), st.integers(1, 3))
def test_depth_threads_and_streaming_change_no_bit(seed, threshold, depth, threads):
    texts = corpus(seed, 120)
    index = ts.Index(texts)
    expected = index.near_duplicates(threshold, threads=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(self_join, "DEPTHS", (depth,))
        patch.setattr(self_join, "JOB_POSTINGS", 1024)
        patch.setattr(self_join, "FILLED_TOGETHER", 50)
        assert list(index.near_duplicates(threshold, threads=threads)) == list(expected)
        batches = index.iter_near_duplicates(threshold, threads=threads)
        assert sorted(pair for batch in batches for pair in batch) == sorted(expected)
        groups = index.duplicate_groups(threshold, threads=threads)
    assert groups == components(expected, len(texts))


@settings(max_examples=30)
@given(seeds, st.sampled_from([0.6, 0.75, 0.85, 0.95]), st.integers(1, 3))
def test_large_groups_that_touch(seed, threshold, threads):
    rng = random.Random(seed)
    words = [f"w{n}" for n in range(30)]
    templates = [rng.sample(words, 10) for _ in range(5)]
    texts = [
        " ".join(rng.choice(templates)[rng.randrange(2) :] + rng.sample(words, rng.randrange(4)))
        for _ in range(700)
    ]
    index = ts.Index(texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(self_join, "JOB_POSTINGS", 4096)
        groups = index.duplicate_groups(threshold, threads=threads)
    assert groups == components(index.near_duplicates(threshold), len(texts))


@settings(max_examples=30)
@given(seeds, thresholds)
def test_history_is_invisible(seed, threshold):
    texts = {f"d{n}": each for n, each in enumerate(corpus(seed, 60))}
    index, ids = ts.Index(), list(texts)
    for some in (ids[:45], ids[45:55], ids[55:]):
        index.add([texts[each] for each in some], ids=some)
    gone = random.Random(seed).sample(ids[1:], 8)
    index.delete(gone)
    kept = [each for each in ids if each not in gone]
    fresh = ts.Index([texts[each] for each in kept], ids=kept)
    assert list(index.near_duplicates(threshold)) == list(fresh.near_duplicates(threshold))
    assert index.duplicate_groups(threshold) == fresh.duplicate_groups(threshold)
    assert index.join(texts.values(), 3) == fresh.join(texts.values(), 3)
    assert index.similar(kept[-1]) == fresh.similar(kept[-1])


def assert_nearest(hits, expected, k, least=0.0):
    best = np.sort(expected[(expected > 0) & (expected >= least - 1e-6)])[::-1][:k]
    np.testing.assert_allclose(hits.scores, best, atol=1e-6)
    np.testing.assert_allclose(hits.scores, expected[hits.ids], atol=1e-6)
    assert list(hits) == sorted(hits, key=lambda hit: (-hit.score, hit.id))
    assert hits.scores.max(initial=0) <= 1


@settings(max_examples=40)
@given(seeds, st.sampled_from([1, 3, 10**12]), st.sampled_from([None, 0.43, 1.0]))
def test_joins_and_similar_equal_brute_force(seed, k, least):
    texts = corpus(seed, 40)
    others = [*corpus(seed + 1, 40), *texts[:5]]
    index = ts.Index(texts)
    matches = index.join(iter(others), k, min_score=least, threads=1)
    for hits, expected in zip(matches, cosines(texts, others), strict=True):
        assert_nearest(hits, expected, k, least or 0)
    assert matches == index.join(others, k, min_score=least, threads=3)
    flat = [(n, *hit) for n, hits in enumerate(matches) for hit in hits]
    assert list(zip(matches.left, matches.right, matches.scores, strict=True)) == flat
    expected = cosines(texts)
    np.fill_diagonal(expected, 0)
    for number in range(0, len(texts), 7):
        assert_nearest(index.similar(number, k, min_score=least), expected[number], k, least or 0)


def test_two_identical_documents():
    index = ts.Index(["sony tv stand"] * 2, ids=["a", "b"])
    pairs = index.near_duplicates(1.0)
    assert list(pairs) == [("a", "b", pytest.approx(1))]
    assert list(pickle.loads(pickle.dumps(pairs))) == list(pairs)
    assert index.similar("b", min_score=1.0).ids.tolist() == ["a"]


def test_long_identical_documents_pair_at_one():
    """Their float32 cosines miss 1 by more than the tolerance."""
    rng = random.Random(0)
    texts = [[f"w{rng.randrange(4000)}" for _ in range(4000)] for _ in range(8)]
    index = ts.Index([*texts, *texts, texts[0][:-9]])
    expected = [[n, n + 8] for n in range(8)]
    assert sorted([*pair[:2]] for pair in index.near_duplicates(1.0)) == expected
    assert [index.similar(n, min_score=1.0).ids.tolist() for n in range(8)] == [
        pair[1:] for pair in expected
    ]
    assert [hits.ids.tolist() for hits in index.join(texts, 5, min_score=1.0)] == expected


@pytest.mark.parametrize("texts", [[], [""], ["", "", "?"], ["one", "two"]])
def test_nothing_to_pair(texts):
    index = ts.Index(texts)
    assert len(index.near_duplicates(1e-9)) == 0
    assert list(index.iter_near_duplicates(0.5)) == index.duplicate_groups(1e-9) == []
    assert [len(hits) for hits in index.join(["zebra", ""], 3)] == [0, 0]
    assert all(len(index.similar(number)) == 0 for number in range(len(texts)))


def test_empty_joins():
    for matches in (ts.Index(D).join(D, 0), ts.Index(D).join([]), ts.Index(D).join(["zebra"])):
        assert len(matches.left) == len(matches.right) == len(matches.scores) == 0
    assert len(ts.Index(D).similar(0, 0)) == 0


@pytest.mark.parametrize("weighting", [None, "ltc.ltc", ts.SklearnTfidf(smooth_idf=False)])
def test_unknown_terms_lower_a_join(weighting):
    index = ts.Index(["sony", "bose"])
    matches = index.join(["sony xk900 speaker", ["sony"]], weighting=weighting)
    assert 0.3 < matches.scores[0] < 0.6
    assert matches.scores[1] == pytest.approx(1)


def test_filters():
    index = ts.Index(D, metadata=[{"n": n} for n in range(4)])
    assert index.similar(0, where={"n": {"gte": 2}}).ids.tolist() == [2, 3]
    assert index.join(["apple pie"], 3, ids=[1, 2]).right.tolist() == [1]


def test_given_weights_are_compared_by_their_cosine():
    index = ts.Index.from_vectors([{"a": 3, "b": 4}, {"a": 0.6, "b": 0.8}, {"a": 9}])
    assert index.near_duplicates(0.5).scores == pytest.approx([1, 0.6, 0.6])
    assert index.similar(2).scores == pytest.approx([0.6, 0.6])
    assert index.join([{"a": 3, "z": 4}]).scores == pytest.approx([0.6])
    with pytest.raises(ValueError, match=r"nnc\.nnc"):
        index.similar(0, weighting="ltc.ltc")
    with pytest.raises(TypeError, match="give a mapping"):
        index.join(["a"])


def test_repeated_strings_are_grouped_without_their_pairs():
    index = ts.Index(["acme corp", "acme inc", "zenith ltd"] * 10_000)
    assert index.duplicate_groups(0.9) == [list(range(n, 30_000, 3)) for n in range(3)]
    with pytest.raises(TooManyPairsError, match=r"about 1[3-6]0,000,000 .* iter_near_duplicates"):
        index.near_duplicates(0.9, max_pairs=10**7)
    assert 0 < len(next(index.iter_near_duplicates(0.9))) < 2 * self_join.JOB_POSTINGS


def test_nearly_equal_documents_are_grouped_without_their_pairs():
    template = " ".join(f"w{n}" for n in range(300))
    index = ts.Index(f"{template} a{n % 70} b{n // 70}" for n in range(5000))
    assert index.duplicate_groups(0.8) == [list(range(5000))]


def test_max_pairs_is_exact():
    index = ts.Index(["same"] * 5)
    assert len(index.near_duplicates(1, max_pairs=10)) == 10
    with pytest.raises(TooManyPairsError, match="at least 10 pairs"):
        index.near_duplicates(1, max_pairs=9)


@pytest.mark.parametrize("call", ["near_duplicates", "iter_near_duplicates", "duplicate_groups"])
@pytest.mark.parametrize("threshold", [0, -0.1, 1.01, 80, float("nan")])
def test_threshold_out_of_range(call, threshold):
    with pytest.raises(ValueError, match=r"threshold must be in \(0, 1\]"):
        getattr(ts.Index(D), call)(threshold)


@pytest.mark.parametrize(
    "weighting",
    ["bm25", "lnc.ltc", "ltn.ltn", ts.Smart("ltc.ltc", slope=0.5), ts.SklearnTfidf(norm="l1")],
)
def test_only_cosines(weighting):
    index = ts.Index(D)
    for call, first in ((index.similar, 0), (index.join, D), (index.near_duplicates, 0.5)):
        with pytest.raises(ValueError, match=r"not a cosine.*'ltc\.ltc'"):
            call(first, weighting=weighting)


def test_bad_arguments():
    index = ts.Index(D)
    with pytest.raises(UnknownIdError, match="9"):
        index.similar(9)
    with pytest.raises(TypeError, match="texts must be a list"):
        index.join("apple")
    with pytest.raises(TypeError, match="text 300 is float"):
        index.join(["apple"] * 300 + [float("nan")])
    with pytest.raises(ValueError, match="k must be at least 0"):
        index.join(D, -1)
    with pytest.raises(ValueError, match=r"min_score must be in \[0, 1\]"):
        index.join(D, min_score=80)


@pytest.mark.parametrize(("weighting", "accuracy"), [("ltc.ltc", 0.890), (None, 0.870)])
def test_abt_buy(shared_data, weighting, accuracy):
    def rows(name):
        with (shared_data / "abt-buy" / name).open(encoding="latin-1", newline="") as file:
            return list(csv.DictReader(file))

    abt, buy = rows("abt.csv"), rows("buy.csv")
    truth = {tuple(row.values()) for row in rows("abt_buy_perfect_mapping.csv")}
    index = ts.Index(
        [row["name"] for row in buy],
        ids=[row["id"] for row in buy],
        analyzer=ts.Analyzer(char_ngrams=3),
    )
    matches = index.join([row["name"] for row in abt], weighting=weighting)
    found = {
        (abt[left]["id"], right) for left, right in zip(matches.left, matches.right, strict=True)
    }
    assert len(found & truth) / len(abt) == pytest.approx(accuracy, abs=0.002)


@settings(max_examples=60)
@given(corpora, st.lists(texts | st.just("zebra yak yak a"), min_size=1), st.data())
def test_a_join_by_one_product_has_the_bits_of_one_by_searches(documents, queries, data):
    index = ts.Index([*documents, "a b", "apple"])
    index.add(documents[:3])
    index.delete([0])
    k = data.draw(st.sampled_from([0, 1, 3, 40]))
    options = {
        "weighting": data.draw(st.sampled_from([None, "ltc.ltc", "anc.anc", "Lpc.Lpc"])),
        "min_score": data.draw(st.sampled_from([None, 0.3, 1])),
    }
    # An iterator has no length, so each of its texts is searched for.
    searched = index.join((query for query in queries), k, **options)
    assert index.join(queries, k, **options) == searched
