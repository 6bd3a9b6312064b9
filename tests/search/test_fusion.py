import math

import numpy as np
import pytest

import termspace as ts
from termspace.search.fusion import fuse_ranks, fuse_scores


@pytest.mark.parametrize(
    "other", [["c", "a"], np.array(["c", "a"]), [("c", 9), ("a", 1)], {"a": 1, "c": 9}]
)
def test_reciprocal_ranks_of_any_kind_of_ranking(other):
    hits = ts.Index(["x", "x y", "z"], ids=["a", "b", "c"]).search("x")
    fused = fuse_ranks([hits, other], weights=[1, 2])
    assert fused.ids.tolist() == ["a", "c", "b"]
    assert fused.scores == pytest.approx([1 / 61 + 2 / 62, 2 / 61, 1 / 62])


def test_of_equals_the_first_met_wins():
    assert fuse_ranks([[3, 1, 2], [1, 2, 3], [2, 3, 1]], k=2).ids.tolist() == [3, 1]


def test_scores_are_stretched_to_one_range():
    rankings = [{1: 30, 2: 20, 3: 10}, {2: -1, 4: -5}, {3: 7}]
    assert fuse_scores(rankings, weights=[1, 2, 0.25]) == [(2, 2.5), (1, 1), (3, 0.25), (4, 0)]
    assert fuse_scores(rankings, normalize=False) == [(1, 30), (2, 19), (3, 17), (4, -5)]


@pytest.mark.parametrize("fuse", [fuse_ranks, fuse_scores])
def test_empty_rankings(fuse):
    assert fuse([]) == fuse([[], {}]) == fuse([{"a": 1}], k=0) == []
    assert fuse([ts.Index().search("x"), {"a": 1}]).ids.tolist() == ["a"]


@pytest.mark.parametrize(
    ("rankings", "options", "error", "message"),
    [
        ([{1: 1}, {"1": 1}], {}, TypeError, "ranking 1: .* ids are all int"),
        ([[(1, 2), (1, 1)]], {}, ValueError, "ranking 0: the id 1 is repeated"),
        ([{1: math.nan}], {}, ValueError, "the score of 1"),
        (["abc"], {}, TypeError, "not one str"),
        ([[1, 2]], {}, TypeError, "no scores"),
        ([{1: 1}], {"weights": [1, 2]}, ValueError, "2 weights"),
        ([{1: 1}], {"weights": [-1]}, ValueError, "weight"),
    ],
)
def test_bad_arguments(rankings, options, error, message):
    with pytest.raises(error, match=message):
        fuse_scores(rankings, **options)


@pytest.mark.parametrize("fuse", [ts.fuse_ranks, ts.fuse_scores])
def test_fused_hits_keep_their_text_metadata_and_snippets(fuse):
    rows = [{"n": 1}, {"n": 2}]
    index = ts.Index(["red apple", "a pear"], ids=["a", "p"], metadata=rows, store=True)
    fused = fuse([{"p": 3, "gone": 2}, index.search("apple")], weights=[1, 2])
    index.delete(["a", "p"])
    for hits in (fused, fuse([fused])):
        assert [hit.text for hit in hits[:2]] == ["red apple", "a pear"]
        assert hits[0].snippet().html() == "red <mark>apple</mark>"
        assert hits[1].metadata == {"n": 2}
        assert hits.texts() == ["red apple", "a pear", None]
        assert hits.to_polars("n")["n"].to_list() == [1, 2, None]
        with pytest.raises(ValueError, match="not tied"):
            hits[2].text  # noqa: B018
