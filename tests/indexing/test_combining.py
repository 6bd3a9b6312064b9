"""`Index.combine` against one index of the same documents."""

import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_identical, corpora, queries, weightings

import termspace as ts


@settings(max_examples=150)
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
