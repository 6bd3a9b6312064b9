import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import termspace as ts
from termspace.integrations.joining import neighbours, one_to_one

both = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])

TEXTS = st.lists(st.sampled_from("abcdef"), max_size=4).map(" ".join) | st.none()
TABLES = st.lists(st.tuples(TEXTS, st.sampled_from([0, 0, 0, 1, 2, None])), max_size=30)
PIECES = st.fixed_dictionaries(
    {
        "SMALL_PAIRS": st.sampled_from([0, 20, 1000]),
        "GROUP_ROWS": st.sampled_from([1, 20, 1000]),
        "CHUNK_PAIRS": st.sampled_from([10, 1000]),
    }
)


def table(frame, rows):
    texts, blocks = [row[0] for row in rows], [row[1] for row in rows]
    return frame({"row": list(range(len(rows))), "text": texts, "block": blocks})


def triples(joined):
    return list(
        zip(*(joined[name].to_list() for name in ("row", "row_right", "score")), strict=True)
    )


def cosines(left, right, blocked):
    """Each pair that shares a word and a block, by scikit-learn."""
    vectorizer = TfidfVectorizer(analyzer=str.split, sublinear_tf=True, vocabulary=list("abcdef"))
    if not left or not right:
        return {}
    vectors = vectorizer.fit_transform([text or "" for text, _ in left + right]).toarray()
    return {
        (i, j): cosine
        for (i, j), cosine in np.ndenumerate(vectors[: len(left)] @ vectors[len(left) :].T)
        if cosine and (not blocked or left[i][1] == right[j][1] is not None)
    }


@both
@settings(max_examples=120, derandomize=True, deadline=None)
@given(TABLES, TABLES, st.booleans(), st.sampled_from([0, 0.55, 1]), st.integers(1, 3), PIECES)
def test_it_equals_a_pass_over_all_pairs(frame, left, right, blocked, least, k, pieces):
    def join(**options):
        block, tables = "block" if blocked else None, (table(frame, left), table(frame, right))
        options |= {"block": block, "min_score": least, "analyzer": ts.Analyzer()}
        return triples(ts.fuzzy_join(*tables, "text", **options))

    with pytest.MonkeyPatch.context() as patch:
        for name, value in pieces.items():
            patch.setattr(neighbours, name, value)
        patch.setattr(one_to_one, "FIRST_DEPTH", k)
        patch.setattr(one_to_one, "GROWTH", 2)
        every, best, matched = join(k=100), join(k=k), join(one_to_one=True)

    expected = {pair: x for pair, x in cosines(left, right, blocked).items() if x >= least - 1e-6}
    assert {(i, j): score for i, j, score in every} == pytest.approx(expected, abs=1e-6)
    assert [i for i, _, _ in every] == sorted(i for i, _ in expected)
    assert best == [x for i in range(len(left)) for x in [y for y in every if y[0] == i][:k]]
    for i, _, score in best:
        assert sum(x > score + 1e-6 for (row, _), x in expected.items() if row == i) < k

    # A matching is the greedy one if no pair is better than what both of its rows have.
    lefts, rights = {i: x for i, _, x in matched}, {j: x for _, j, x in matched}
    assert len(lefts) == len(rights) == len(matched)
    assert all(expected[i, j] == pytest.approx(x, abs=1e-6) for i, j, x in matched)
    for (i, j), cosine in expected.items():
        assert max(lefts.get(i, 0), rights.get(j, 0)) >= cosine - 1e-6


@pytest.mark.parametrize("sizes", [(40, 50), (300, 400), (400, 300)])
def test_equal_rows_pair_off_in_order(sizes):
    left, right = (table(pd.DataFrame, [("unknown", 0)] * size) for size in sizes)
    found = triples(ts.fuzzy_join(left, right, "text", one_to_one=True, min_score=1))
    assert found == [(row, row, pytest.approx(1)) for row in range(min(sizes))]


def test_long_equal_texts_match_at_one(monkeypatch):
    monkeypatch.setattr(neighbours, "SMALL_PAIRS", 0)
    rows = [(" ".join(f"w{row}x{n}" for n in range(500 * row + 500)), 0) for row in range(11)]
    tables = [table(pl.DataFrame, rows)] * 2
    found = triples(ts.fuzzy_join(*tables, "text", min_score=1, analyzer=ts.Analyzer()))
    assert found == [(row, row, pytest.approx(1, abs=1e-3)) for row in range(11)]


def test_many_blocks_share_one_product(monkeypatch):
    products, made = [], neighbours.Multiplied.__init__
    monkeypatch.setattr(neighbours.Multiplied, "__init__", lambda *a: products.append(made(*a)))
    left = table(pl.DataFrame, [("acme", block) for block in range(20_000)])
    joined = ts.fuzzy_join(left, left.reverse(), "text", block="block")
    assert joined["row_right"].to_list() == list(range(20_000))
    assert len(products) == 5


@both
def test_several_columns_with_other_names(frame):
    left = frame({"first": ["Ann", None], "last": ["Lee", "Lee"], "a": [1, 1], "b": ["x", "y"]})
    right = frame(
        {
            "given": ["Bob", "Anne", "Ann", "Ann"],
            "family": ["Lee", "Lee", "Lee", "Lee"],
            "a": [1.0, 1.0, 2.0, 1.0],
            "c": ["x", "x", "x", "y"],
        }
    )
    on, block = {"first": "given", "last": "family"}, {"a": "a", "b": "c"}
    joined = ts.fuzzy_join(left, right, on, block=block, suffix="2", score="cosine")
    assert type(joined) is frame
    assert list(joined.columns) == [*left.columns, "given", "family", "a2", "c", "cosine"]
    assert joined["given"].to_list() == ["Anne", "Ann"]
    assert joined["c"].to_list() == ["x", "y"]


@both
@pytest.mark.parametrize("right_rows", [0, 1])
def test_a_left_join_keeps_every_row_and_long_ids(frame, right_rows):
    left = frame({"name": ["zzz", "acme", None]})
    right = frame({"name": ["acme"], "id": [2**62 + 1], "open": [True]})[:right_rows]
    joined = ts.fuzzy_join(left, right, "name", how="left")
    assert joined["name"].to_list()[:2] == ["zzz", "acme"]
    for name, value in (("id", 2**62 + 1), ("open", True), ("score", pytest.approx(1))):
        cells = [None if pd.isna(cell) else cell for cell in joined[name].to_list()]
        assert cells == [None, value if right_rows else None, None]


def test_pandas_labels_survive_and_the_frames_are_left_alone():
    left = pd.DataFrame({"name": ["oak", "elm", "zzz"]}, index=[9, 9, 4], dtype="category")
    right = pd.DataFrame(
        {"name": ["elm", "oak"], 0: [1, 2]}, index=pd.Index(["e", "o"], name="sku")
    )
    before = left.copy(), right.copy()
    joined = ts.fuzzy_join(left, right, "name", how="left")
    assert joined.index.tolist() == [9, 9, 4]
    assert joined[["sku", 0]].to_numpy().tolist()[:2] == [["o", 2], ["e", 1]]
    assert ts.fuzzy_join(right, right, "name").reset_index()["sku_right"].tolist() == ["e", "o"]
    assert left.equals(before[0]) and right.equals(before[1])


@both
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"on": "nam"}, ValueError, "left has no column named 'nam'; its columns are 'name'"),
        ({"on": {"name": "nam"}}, ValueError, "right has no column"),
        ({"on": []}, ValueError, "at least one column"),
        ({"on": "zip"}, TypeError, "row 0 of left's column 'zip' is int"),
        ({"block": "zip"}, TypeError, "cast them to one type"),
        ({"block": "tags"}, TypeError, "cannot block by the column 'tags'"),
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": 2, "one_to_one": True}, ValueError, "k must be 1"),
        ({"one_to_one": "no"}, TypeError, "True or False"),
        ({"min_score": 80}, ValueError, r"min_score must be in \[0, 1\]"),
        ({"how": "outer"}, ValueError, "how must be"),
        ({"weighting": "bm25"}, ValueError, "not a cosine"),
        ({"score": "zip"}, ValueError, "another score="),
        ({"suffix": ""}, ValueError, "another suffix="),
        ({"right": {"name": ["a"]}}, TypeError, "both be pandas or both Polars"),
    ],
)
def test_bad_arguments_are_named(frame, options, error, message):
    left, right = (frame({"name": ["a"], "zip": [zip], "tags": [["t"]]}) for zip in (1, "1"))
    with pytest.raises(error, match=message):
        ts.fuzzy_join(**{"left": left, "right": right, "on": "name", **options})


@pytest.mark.parametrize(("matching", "accuracy"), [(True, 0.949), (False, 0.875)])
def test_abt_buy(shared_data, matching, accuracy):
    abt, buy, truth = (
        pd.read_csv(shared_data / "abt-buy" / f"{name}.csv", encoding="latin-1")
        for name in ("abt", "buy", "abt_buy_perfect_mapping")
    )
    joined = ts.fuzzy_join(abt, buy, on="name", one_to_one=matching)
    right = joined.merge(truth, left_on=["id", "id_right"], right_on=["idAbt", "idBuy"])
    assert len(right) / len(abt) == pytest.approx(accuracy, abs=0.002)
