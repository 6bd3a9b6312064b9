"""`Index.combine` against one index of the same documents."""

import pickle
from itertools import chain, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_identical, corpora, queries, weightings

import termspace as ts
from termspace.indexing import combining


@pytest.fixture(scope="module", autouse=True, params=["shared", "merged"])
def small_segments(request):
    """Every segment here is small, and would otherwise never be treated as a large one is."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "shared":
            patch.setattr(combining, "SMALL_POSTINGS", 0)
        yield


@settings(max_examples=75)
@given(corpora, st.lists(st.integers(0, 25), max_size=7), weightings, queries, st.booleans())
def test_any_split_scores_as_one_index(texts, cuts, weighting, query, renumber):
    ids = None if renumber else [f"d{n}" for n in range(len(texts))]
    spans = [slice(*pair) for pair in pairwise([0, *sorted(cuts), 25])]
    shards = [ts.Index(texts[span], ids=ids and ids[span]) for span in spans]
    indexes = ts.Index.combine(shards, renumber=renumber), ts.Index(texts, ids=ids)
    assert_identical(*(index.search(query, 9, weighting=weighting) for index in indexes))


def test_a_combined_index_is_saved_and_changed_apart_from_its_sources(tmp_path):
    ts.Index(["a b", "b c"], metadata=[{"x": 1}, {"x": 2}], store=True).save(tmp_path / "one")
    first = ts.Index.open(tmp_path / "one")
    second = ts.Index(["c d", "b", "d"], metadata=[{"y": "u"}] * 3, store=True)
    second.delete([2])
    both = ts.Index.combine([first, second, first], renumber=True)
    both.add(["b e"])
    both.save(tmp_path / "both")
    opened = ts.Index.open(tmp_path / "both")
    assert (list(opened), len(first), len(second)) == ([0, 1, 2, 3, 5, 6, 7], 2, 2)
    assert [hit.text for hit in opened.search("b", where={"y": "u"})] == ["b"]
    assert opened.search("b", where={"x": 2}).ids.tolist() == [1, 6]


def test_only_small_neighbours_merge(monkeypatch):
    monkeypatch.setattr(combining, "SMALL_POSTINGS", 10)
    each = [["a"], ["a b"], ["a b c"] * 5, ["c"], ["b c"] * 5, ["a c"], ["b"], ["c c"]]
    both = ts.Index.combine(map(ts.Index, each), renumber=True)
    assert [len(part) for part in both.searcher().snapshot.parts] == [2, 5, 1, 5, 3]
    assert_identical(both.search("a b c", 99), ts.Index(chain(*each)).search("a b c", 99))


@pytest.mark.parametrize("positions", [(True, True), (True, False), (False, True)])
def test_fields_stems_and_metadata_outlive_a_merge(tmp_path, positions):
    documents = [{"title": "red skies", "body": "foxes ran"}, {"body": "red foxes"}, {"title": "x"}]
    metadata = [{"n": 1, "tags": ["a"]}, {"n": 2.5, "tags": None, "s": "u"}, {}]
    options = {"fields": {"title": 2, "body": 1}, "analyzer": ts.Analyzer("english"), "store": True}
    parts = [
        ts.Index(documents[span], metadata=metadata[span], positions=has, **options)
        for span, has in zip((slice(1), slice(1, 3)), positions, strict=True)
    ]
    ts.Index.combine(parts, renumber=True).save(tmp_path)
    both, whole = ts.Index.open(tmp_path), ts.Index(documents, metadata=metadata, **options)
    assert both.positions == all(positions)
    assert [(both[id], both.metadata(id)) for id in both] == [
        (whole[id], whole.metadata(id)) for id in whole
    ]
    queries = ["red fox", ts.parse("title:red foxe*"), ts.parse('"red fox"')]
    for query in queries[: 2 + both.positions]:
        assert_identical(*(each.search(query, fields={"title": 5}) for each in (both, whole)))


@pytest.mark.parametrize("order", ["zyx", "yzx"])
def test_fields_given_in_another_order_keep_their_names(tmp_path, order):
    weights, english = {"x": 3, "y": 2, "z": 1}, ts.Analyzer("english")
    documents = [{"x": "red foxes", "y": "blue", "z": "green green red"}] * 2
    whole = ts.Index(documents, fields=weights, analyzer=english)
    for name, names in (("first", "xyz"), ("second", order)):
        fields = {each: weights[each] for each in names}
        ts.Index(documents[:1], fields=fields, analyzer=english).save(tmp_path / name)
    both = ts.Index.combine(
        [ts.Index.open(tmp_path / n) for n in ("first", "second")], renumber=True
    )
    both.save(tmp_path / "both")
    for index in (both, ts.Index.open(tmp_path / "both")):
        for query in map(ts.parse, ['x:"red fox"', "x:foxe*", "y:blue", "z:green", "red"]):
            found = [each.search(query, fields={"z": 9}) for each in (index, whole)]
            assert len(found[0]) == 2
            assert_identical(*found)


def test_an_id_in_two_indexes_is_named():
    index = ts.Index(["a", "b"], ids=["x", "y"])
    for twin in (index, pickle.loads(pickle.dumps(index))):
        with pytest.raises(ValueError, match=r"id '[xy]' is in both index 0 and index 2$"):
            ts.Index.combine([index, ts.Index(), twin])
    with pytest.raises(ValueError, match=r"id 0 is in both .* renumber=True"):
        ts.Index.combine([ts.Index(["a"]), ts.Index(["b"])])
    with pytest.raises(ValueError, match="ids of your own"):
        ts.Index.combine([index], renumber=True)


def test_copies_that_kept_different_documents_combine(tmp_path):
    texts = [f"a w{n}" for n in range(9)]
    ts.Index(texts).save(tmp_path / "all")
    first, second = ts.Index.open(tmp_path / "all"), ts.Index.open(tmp_path / "all")
    first.delete([7, 8])
    second.delete(range(7))
    ts.Index.combine([first, second]).save(tmp_path / "both")
    both = ts.Index.open(tmp_path / "both")
    both.add(["a"])
    assert_identical(both.search("a w8"), ts.Index([*texts, "a"]).search("a w8"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"analyzer": ts.Analyzer(stemmer="english")}, "analyzers: .*stemmer='english'"),
        ({"fields": {"text": 2}, "documents": [{"text": "b"}]}, "fields"),
        ({"store": True}, "store texts"),
        ({"metadata": [{"year": "MMXX"}]}, "metadata field 'year'"),
        ({"ids": ["x"]}, "kinds of ids: 'int' and 'str'"),
        ({"ids": None}, "kinds of ids: 'int' and 'default'"),
    ],
)
def test_indexes_that_differ_are_refused(change, message):
    first = ts.Index(["a"], ids=[5], metadata=[{"year": 2020}])
    second = ts.Index(**{"documents": ["b"], "ids": [6]} | change)
    with pytest.raises(ValueError, match=f"index 0 and index 1 differ in .*{message}"):
        ts.Index.combine([first, second])


def test_bad_arguments():
    with pytest.raises(ValueError, match="at least one"):
        ts.Index.combine([])
    with pytest.raises(TypeError, match="not one Index"):
        ts.Index.combine(ts.Index(["a"]))
    with pytest.raises(TypeError, match="index 1 is str"):
        ts.Index.combine([ts.Index(), "folder"])
