"""Field weights at query time."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_identical, assert_matches, weightings
from random_queries import ANALYZERS, query_of, text_of

import termspace as ts
from termspace.reference import ReferenceIndex
from termspace.scoring._queries import Queries

SAVED = {"title": 3, "text": 1, "tags": 2}


class Own(ts.Weighting):
    """It reads every statistic."""

    def query_weights(self, terms):
        return terms.tf / terms.cf

    def document_weights(self, terms):
        means = [terms.collection.mean(name) for name in ("max_tf", "distinct", "size")]
        shares = terms.tf / terms.max_tf + terms.distinct / terms.size + terms.cf / sum(means)
        return shares / terms.norm(lambda each: each.tf * each.df / each.cf)


def changed_index(rng, analyzer, **options):
    """And its live documents."""
    documents = [
        {"title": text_of(rng, 0, 3), "text": text_of(rng, 0, 8), "tags": [text_of(rng, 0, 2)]}
        for _ in range(30)
    ]
    rows = [{"odd": n % 2, "stars": n % 5} for n in range(30)]
    index = ts.Index(documents[:24], metadata=rows[:24], analyzer=analyzer, fields=SAVED, **options)
    index.add(documents[24:], metadata=rows[24:])
    index.delete(rng.sample(range(30), 4))
    return index, [documents[id] for id in index]


def queries_of(rng):
    return [text_of(rng, 1, 4), {"a": 1.0, "run": -0.5}, query_of(rng, SAVED), query_of(rng, SAVED)]


seeds, analyzers = st.integers(0, 2**32), st.sampled_from(ANALYZERS)
models = weightings | st.sampled_from(["bm25", "bm25+", "pivoted"])


@settings(max_examples=120)
@given(seeds, models | st.just(Own()), analyzers, st.booleans())
def test_whole_weights_equal_an_index_built_with_them(seed, weighting, analyzer, is_own):
    rng = random.Random(seed)
    index, live = changed_index(rng, analyzer, weighting=weighting if is_own else None)
    fields = {name: rng.choice([1, 2, 7, 300]) for name in rng.sample(list(SAVED), 2)}
    ids, rows = list(index), [index.metadata(id) for id in index]
    built = ts.Index(live, ids=ids, metadata=rows, analyzer=analyzer, fields=SAVED | fields)
    choices = [{"where": {"odd": 1}}, {"boost": "stars"}, {"proximity": True}, {"sort": "odd"}]
    for query in queries_of(rng):
        options = {"weighting": weighting, **rng.choice([{}, *choices])}
        hits = index.search(query, 5, fields=fields, **options)
        assert_identical(hits, built.search(query, 5, **options))
        for id in hits.ids[:1].tolist():
            parts = index.explain(query, id, weighting=weighting, fields=fields)
            assert parts == built.explain(query, id, weighting=weighting)


@settings(max_examples=200)
@given(seeds, models, analyzers, st.booleans())
def test_real_weights_equal_the_reference(seed, weighting, analyzer, is_own):
    rng = random.Random(seed)
    index, live = changed_index(rng, analyzer, weighting=weighting if is_own else None)
    fields = {name: rng.choice([0, 0, 0.1, 0.7, 2.5, weight]) for name, weight in SAVED.items()}
    fields[rng.choice(list(SAVED))] = rng.choice([0.3, 1, 2.5])
    reference = ReferenceIndex(live, list(index), analyzer, fields)
    fresh = ts.Index(live, ids=list(index), analyzer=analyzer, fields=SAVED)
    options, queries = {"weighting": weighting, "fields": fields}, queries_of(rng)
    k = rng.choice([1, 3, 50])
    batch = [*index.search_batch(queries[:2], k, **options)]
    batch += [index.search(query, k, **options) for query in queries[2:]]
    for query, hits in zip(queries, batch, strict=True):
        ranking = reference.rank(query, weighting)
        assert_matches(hits, ranking, k)
        assert_identical(hits, fresh.search(query, k, **options))
        assert hits.total == len(ranking)
        assert index.score(query, hits.ids, **options).tobytes() == hits.scores.tobytes()


@pytest.fixture(scope="module")
def large():
    """Over one window of documents, with every kind of list."""
    rng = random.Random(0)

    def words(least, most):
        return " ".join(f"w{int(3000 ** rng.random())}" for _ in range(rng.randint(least, most)))

    return [{"title": words(0, 2), "text": words(0, 7), "tags": words(0, 1)} for _ in range(68_000)]


@pytest.mark.parametrize("weighting", ["bm25", "pivoted"])
def test_pruning_changes_no_bit(large, weighting):
    rng = random.Random(1)
    index = ts.Index(large, fields=SAVED, weighting=weighting, positions=False)
    index.delete(range(0, len(large), 17))
    for _ in range(12):
        fields = {name: rng.choice([0, 0.2, weight, weight, 9]) for name, weight in SAVED.items()}
        fields[rng.choice(list(SAVED))] = rng.choice([0.5, 1, 4])
        scorer = index.searcher().request(0, fields=fields).scorer
        texts = [" ".join(rng.choice(large).values()) for _ in range(25)]
        queries = scorer.weigh(Queries(texts, index.analyzer))
        pruned, exhaustive = (scorer.search(queries, 10, prune=each) for each in (True, False))
        assert all(map(np.array_equal, pruned, exhaustive))


def test_every_kind_of_list_gives_the_bits_of_an_index_built_so(large):
    index, fields = ts.Index(large, fields=SAVED, positions=False), SAVED | {"title": 20, "text": 2}
    texts = [" ".join(document.values()) for document in large[:100]]
    built = ts.Index(large, fields=fields, positions=False)
    assert index.search_batch(texts, 30, fields=fields) == built.search_batch(texts, 30)


def test_a_snippet_is_not_from_a_field_that_is_left_out():
    document = {"title": "red apple", "text": "an apple a day"}
    index = ts.Index([document], fields={"title": 1, "text": 1}, store=True)
    assert index.search("red apple")[0].snippet().text == "red apple"
    assert index.search("red apple", fields={"title": 0})[0].snippet().text == "an apple a day"
    assert not index.search("red", fields={"title": 0})


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        (["title"], TypeError, "must map names to weights"),
        ({"body": 1}, ValueError, "no field 'body'"),
        ({"title": -1}, ValueError, "weight of the field 'title'"),
        ({"title": float("nan")}, ValueError, "weight of the field 'title'"),
        ({"title": 1e7}, ValueError, "weight of the field 'title'"),
        ({"title": 1e-9}, ValueError, "0 or at least"),
        ({"title": "2"}, TypeError, "weight of the field 'title'"),
        (dict.fromkeys(SAVED, 0), ValueError, "every field"),
    ],
)
@pytest.mark.parametrize("documents", [[], [{"title": "a"}]])
def test_bad_weights_are_refused_with_their_cause(documents, fields, error, message):
    with pytest.raises(error, match=message):
        ts.Index(documents, fields=SAVED).search("a", fields=fields)


def test_what_has_no_field_weights_says_so():
    with pytest.raises(ValueError, match="the index has none"):
        ts.Index(["a"]).search("a", fields={"title": 2})
    with pytest.raises(TypeError, match="without fields"):
        ts.Index([{"title": "a"}], fields=SAVED).similar(0, fields={"title": 2})
    assert not ts.Index(fields=SAVED).search("a", fields={"title": 2})
