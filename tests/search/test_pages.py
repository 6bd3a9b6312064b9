"""Every option of a page, alone and combined, against plain Python."""

import pickle
import random
from datetime import date

import numpy as np
import pytest
from plain_pages import catalogue, check_page, random_search

import termspace as ts


@pytest.mark.parametrize(("seed", "size"), [*enumerate([1, 5, 17, 64, 90, 300, 1500, 5000])])
def test_pages_equal_plain_python(seed, size):
    rng = random.Random(seed)
    texts, rows = catalogue(rng, size)
    index = ts.Index(texts, metadata=rows, store=True)
    for _ in range(3):
        for _ in range(50 if size < 1000 else 20):
            query, k, options = random_search(rng)
            check_page(index.search(query, k, **options), index, texts, rows, query, k, options)
        more_texts, more_rows = catalogue(rng, size // 3 + 1)
        index.add(more_texts, metadata=more_rows)
        texts, rows = texts + more_texts, rows + more_rows
        index.delete(rng.sample(list(index), size // 10))


def test_batches_and_streams_take_the_same_options():
    texts, rows = catalogue(rng := random.Random(1), 200)
    index, queries = ts.Index(texts, metadata=rows, store=True), ["a", "b c", "zebra"]
    for _ in range(20):
        _, k, options = random_search(rng)
        streamed = [hits for batch in index.search_stream(queries, k, **options) for hits in batch]
        for batch in (index.search_batch(queries, k, **options), streamed):
            for query, hits in zip(queries, batch, strict=True):
                check_page(hits, index, texts, rows, query, k, options)


@pytest.mark.parametrize("weighting", ["bm25", "dirichlet", "ltc.ltc"])
@pytest.mark.parametrize("scale", [1, 1e-42, 1e12])
def test_pruning_under_a_boost_is_exact(weighting, scale):
    rng = random.Random(0)
    texts, _ = catalogue(rng, 6000)
    boosts = np.array([rng.paretovariate(1) * scale * (n % 50 > 0) for n in range(len(texts))])
    index = ts.Index(texts, metadata=[{"b": each} for each in boosts], weighting=weighting)
    for query in ["a", "a b c", "b h", {"a": 1, "b": -2}]:
        plain = index.search(query, len(index))
        scores = plain.scores * boosts.astype(np.float32)[plain.ids]
        order = np.lexsort((plain.ids, -scores))
        for k in (1, 10, 100):
            assert index.search(query, k, boost="b") == list(
                zip(plain.ids[order[:k]], scores[order[:k]], strict=True)
            )


@pytest.fixture
def index():
    rows = [
        {"n": 2, "tags": ["x"], "id": "p", "day": date(2024, 1, 2), "big": 2**62, "ok": True},
        {"n": -1, "tags": [], "id": "q"},
    ]
    return ts.Index(["a b", "a"], metadata=rows, store=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sort": "-m"}, "no metadata field 'm'"),
        ({"facets": ["m"]}, "no metadata field 'm'"),
        ({"group_by": "m"}, "no metadata field 'm'"),
        ({"boost": "m"}, "no metadata field 'm'"),
        ({"sort": ["n", "tags"]}, "'tags': it holds lists"),
        ({"group_by": "tags"}, "'tags': it holds lists"),
        ({"group_by": ["n"]}, "group_by takes"),
        ({"sort": [1]}, "sort takes"),
        ({"sort": {"n", "id"}}, "cannot be a set"),
        ({"boost": "n"}, "'n' holds -1"),
        ({"boost": "id"}, "'id' is a string"),
        ({"offset": -1}, "offset must be at least 0"),
        ({"group_by": "n", "per_group": 0}, "per_group must be at least 1"),
        ({"per_group": 2}, "needs group_by"),
    ],
)
def test_bad_options_are_named(index, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        index.search("a", **options)


def test_an_empty_index_gives_an_empty_page():
    page = ts.Index().search(None, sort="n", facets="m", group_by="g", boost="b")
    assert (len(page), page.total, page.facets) == (0, 0, {"m": {}})


def test_a_page_keeps_its_moment_and_its_counts(index):
    plain, page = index.search("a", 1), index.search("a", 1, facets="n", offset=1)
    index.delete([0])
    assert plain.total == plain[:0].total == 2
    copy = pickle.loads(pickle.dumps(page[:1]))
    assert (copy.total, copy.facets) == (2, {"n": {-1: 1, 2: 1}})
    assert page.to_pandas()["rank"].tolist() == [2]


def test_columns_have_the_plainest_type_that_loses_nothing(index):
    columns = {name: index.column(name) for name in ("n", "tags", "day", "big", "ok")}
    assert columns["n"].dtype == np.int64 and columns["day"].dtype == "M8[D]"
    assert {name: values.tolist() for name, values in columns.items()} == {
        name: [index.metadata(id).get(name) for id in index] for name in columns
    }
    index.add(["c"])
    assert np.array_equal(index.column("n"), [2, -1, np.nan], equal_nan=True)
    assert index.texts() == ["a b", "a", "c"]


def test_frames_take_columns_and_texts(index):
    hits, batch = index.search(None), index.search_batch(["b", "zebra", "a"])
    for frame in (hits.to_pandas, hits.to_polars):
        made = frame(["n", "id", "tags", "day"], text=True)
        assert list(made.columns)[3:] == ["text", "n", "metadata.id", "tags", "day"]
        assert list(made["text"]) == ["a b", "a"] and list(made["metadata.id"]) == ["p", "q"]
    for frame in (batch.to_pandas, batch.to_polars):
        assert list(frame(columns="n")["n"]) == [2, -1, 2]
    fielded = ts.Index([{"title": "a"}, {"body": "a"}], fields={"title": 1, "body": 1}, store=True)
    assert fielded.search(None).to_polars(text=True)["body"].to_list() == [None, "a"]


@pytest.mark.parametrize("weighting", ["tfidf", "dirichlet", "npn.npn"])
@pytest.mark.parametrize("query", ["a", "a b", ["b"], {"a": 0}, {"b": -1, "c": 1}])
def test_a_match_counts_whatever_it_scores(weighting, query):
    index = ts.Index(["a b", "a", "a c"], weighting=weighting)
    hits = index.search(query)
    assert hits.total == len(hits)


def test_a_batch_of_pages_is_the_same_on_threads(monkeypatch):
    monkeypatch.setattr("termspace.search.pager._THREADED_FROM", 0)
    index = ts.Index(["a b", "b c", "c a", "a"], metadata=[{"n": n % 3} for n in range(4)])
    queries, options = ["a", "b", "c", "a c"] * 20, {"sort": "-n", "facets": "n"}
    pages = index.search_batch(queries, threads=2, **options)
    singly = [index.search(query, **options) for query in queries]
    assert [(list(p), p.facets) for p in pages] == [(list(p), p.facets) for p in singly]


@pytest.mark.parametrize("copies", [1, 200])
@pytest.mark.parametrize(
    ("numbers", "dtype"),
    [
        ([3, 2.5], float),
        ([1e300, 1, -1e300], float),
        ([2**53 + 1, 0.5, 1e300], object),
        ([0.5, -(2**53) - 1], object),
    ],
)
def test_integers_beside_floats_are_floats_unless_that_rounds_them(numbers, dtype, copies):
    numbers = numbers * copies
    column = ts.Index(["a"] * len(numbers), metadata=[{"n": n} for n in numbers]).column("n")
    assert column.dtype == dtype and column.tolist() == numbers


def test_a_total_is_under_the_field_weights_of_its_search():
    index, fields = ts.Index([{"t": "a"}, {"b": "a"}], fields={"t": 2, "b": 1}), {"t": 0}
    found = [index.search("a", fields=fields), index.search("a", fields=fields, offset=0)]
    found += index.search_batch(["a"], fields=fields)
    stream = index.search_stream(["a"], fields=fields)
    fields["t"] = 1
    assert [hits.total for hits in (*found, *next(stream))] == [1] * 4


@pytest.mark.parametrize(
    "where",
    [
        {},
        {"$and": []},
        {"$and": [{}]},
        {"$or": [{"n": 2}, {}]},
        {"$not": {"$or": []}},
        {"tags": {"all": []}},
    ],
)
def test_a_filter_with_no_condition_deletes_nothing(index, where):
    with pytest.raises(ValueError, match="would delete every document"):
        index.delete(where=where)
    index.delete(where={"$not": where})
    assert len(index) == 2
    index.delete(where={"$and": [where, {"n": 2}]})
    assert list(index) == [1]


def test_every_page_s_frame_has_the_same_columns_and_types():
    documents = [{"title": "apple", "body": "pie"}, {"title": "pear"}]
    metadata = [{"shelf": "top", "ripe": True, "picked": date(2024, 1, 1)}, {}]
    index = ts.Index(documents, fields={"title": 2, "body": 1}, store=True, metadata=metadata)
    full, bare, empty = (
        index.search(word).to_polars(list(metadata[0]), text=True).schema
        for word in ("apple", "pear", "plum")
    )
    assert bare == full
    assert empty == full
