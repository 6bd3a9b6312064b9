"""Values as databases and data frames give them, through the whole index."""

import enum
import operator
import pickle
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from ipaddress import ip_address
from pathlib import PurePosixPath
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import termspace as ts

KEY, OTHER_KEY = UUID(int=1), UUID(int=2**127)
Colour = enum.Enum("Colour", {"RED": "red", "BLUE": 2})
NULLS = [None, np.nan, np.float32("nan"), pd.NA, pd.NaT]


def index_of(values):
    return ts.Index(["word"] * len(values), metadata=[{"x": value} for value in values])


def passing(index, test):
    return index.search("word", 1000, where={"x": test}).ids.tolist()


def reopened(index, folder):
    index.save(folder)
    return ts.Index.open(folder)


def test_iso_strings_are_compared_as_dates_and_come_back_as_given(tmp_path):
    given = ["2025-01-31T10:00:00Z", "2025-02-01T00:30:00+02:00", "2025-01-31 23:00-05:00"]
    index = reopened(index_of(given), tmp_path)
    for day in ("2025-01-31", date(2025, 1, 31)):
        assert passing(index, {"lte": day}) == passing(index, day) == [0, 1]
        assert passing(index, {"gt": day}) == passing(index, {"ne": day}) == [2]
    assert passing(index, datetime(2025, 1, 31, 10, tzinfo=UTC)) == [0]
    assert [index.metadata(id)["x"] for id in index] == given


def test_iso_strings_pass_the_filters_that_their_dates_pass():
    draw = random.Random(0)
    pool = [
        f"2025-01-{day}{clock}"
        for day in (29, 30, 31)
        for clock in ("", "T00:00:00", " 10:00", "T23:59:59.5Z", "T01:00+13:00", "T22:00:00-08:00")
    ]
    texts = draw.choices(pool, k=60)
    strings = index_of(texts[:50])
    strings.add(["word"] * 10, metadata=[{"x": text} for text in texts[50:]])
    dates = index_of([datetime.fromisoformat(text) for text in texts])
    for operand in pool:
        tests = [{name: operand} for name in ("eq", "ne", "gt", "gte", "lt", "lte")]
        for test in [*tests, {"in": [operand, draw.choice(pool)]}]:
            assert passing(strings, test) == passing(dates, test), test


def test_other_strings_beside_iso_ones():
    index = index_of(["2025-01-31T10:00Z", "", "tbd", "2024", "2025-03-01-notes", "2025-13-45"])
    assert passing(index, {"lte": "2025-01-31"}) == [0, 3]
    assert passing(index, {"gt": "2025-01-31"}) == [4, 5]
    assert passing(index, {"in": ["tbd", "2025-01-31", "2025-13-45"]}) == [0, 2, 5]
    assert passing(index, {"gte": "a"}) == [2]
    assert passing(index_of(["tbd"]), {"lte": "2025-01-31"}) == []


RATINGS = [None, 4.7, 0.1, 4.8]
NARROW_TABLES = {
    "numpy": lambda kind: [{"x": value} for value in np.array(RATINGS, kind)],
    "pandas": lambda kind: pd.DataFrame({"x": np.array(RATINGS, kind)}),
    "pandas nullable": lambda kind: pd.DataFrame({"x": pd.array(RATINGS, "Float32")}),
    "pandas categorical": lambda kind: pd.DataFrame({"x": RATINGS}, dtype="f4").astype("category"),
    "pandas on Arrow": lambda kind: arrow_ratings(kind).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda kind: pl.from_arrow(arrow_ratings(kind)),
    "arrow": lambda kind: arrow_ratings(kind),
}


def arrow_ratings(kind):
    return pa.table({"x": pa.array(np.array(RATINGS, kind), from_pandas=True)})


@pytest.mark.parametrize("kind", [np.float32, np.float16])
@pytest.mark.parametrize("make", NARROW_TABLES.values(), ids=NARROW_TABLES)
def test_a_narrow_float_is_the_number_that_it_prints(make, kind):
    index = ts.Index(["word"] * 4, metadata=make(kind))
    assert [index.metadata(id).get("x") for id in index] == RATINGS
    for name in ("eq", "gt", "ge", "lt", "le"):
        compare, test = getattr(operator, name), {"ge": "gte", "le": "lte"}.get(name, name)
        for bound in RATINGS[1:]:
            expected = np.flatnonzero(compare(np.array(RATINGS, kind), bound)).tolist()
            for operand in (bound, kind(bound), float(np.float32(bound))):
                assert passing(index, {test: operand}) == expected


def test_narrow_floats_in_lists():
    table = pa.table({"x": pa.array([[], None, [4.7, None, 1]], pa.list_(pa.float32()))})
    for frame in (table, table.to_pandas(), pl.from_arrow(table)):
        index = ts.Index(["word"] * 3, metadata=frame)
        assert [index.metadata(id).get("x") for id in index] == [[], None, [4.7, 1]]


def test_wide_floats_stay_exact():
    index = index_of([4.6999999, 4.7, float(np.float32(4.7)), 1234567.22, 1e300 / 3])
    assert passing(index, 4.7) == [1]
    assert passing(index, {"gte": 1234567.25}) == passing(index, 1e300 / 3) == [4]
    assert 2 in passing(index, np.float32(4.7))


@pytest.mark.parametrize("null", NULLS)
def test_a_field_that_has_only_held_nulls(tmp_path, null):
    index = index_of([null, null])
    index.add(["word"])
    index.compact()
    for each in (index, pickle.loads(pickle.dumps(index)), reopened(index, tmp_path)):
        assert passing(each, {"exists": False}) == passing(each, {"ne": 5}) == [0, 1, 2]
        assert passing(each, {"exists": True}) == passing(each, {"lt": "2025-01-01"}) == []
        assert each.metadata(0) == {}
        with pytest.raises(ValueError, match=r"no metadata field 'y'.*'x'"):
            each.search("word", where={"y": {"exists": False}})
    index.add(["word"], metadata=[{"x": date(2024, 1, 1)}])
    index.save()
    assert passing(ts.Index.open(tmp_path), {"lt": "2025-01-01"}) == [3]


def test_a_null_field_outlives_its_documents(tmp_path):
    index = ts.Index.build(tmp_path, ["word"], metadata=[{"x": None}])
    index.add(["word"])
    index.delete([0])
    index.save()
    assert passing(ts.Index.open(tmp_path), {"exists": False}) == [1]


def test_null_fields_count_towards_the_limit():
    index = ts.Index(["word"], metadata=[dict.fromkeys(map(str, range(4096)))])
    with pytest.raises(ValueError, match="at most 4096 metadata fields"):
        index.add(["word"], metadata=[{"x": None}])


def test_nulls_and_values_in_separate_indexes_combine():
    assert passing(ts.Index.combine([index_of([3]), index_of([None])], renumber=True), 3) == [0]
    combined = ts.Index.combine([index_of([None]), index_of([3])], renumber=True)
    assert (passing(combined, {"exists": False}), passing(combined, 3)) == ([0], [1])


@pytest.mark.parametrize(
    ("value", "held"),
    [
        (KEY, str(KEY)),
        (Decimal("19.99"), 19.99),
        (Decimal(2**62 + 1), 2**62 + 1),
        (Fraction(1, 4), 0.25),
        (Colour.RED, "red"),
        (Colour.BLUE, 2),
        (time(9, 30), "09:30:00"),
        (timedelta(minutes=1), 60.0),
        (np.timedelta64(1500, "ms"), 1.5),
        (pd.Timedelta(seconds=2), 2.0),
        (ip_address("10.0.0.1"), "10.0.0.1"),
        (PurePosixPath("a/b"), "a/b"),
        (
            datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
            datetime(2024, 10, 27, 1, 30, tzinfo=UTC),
        ),
        (
            pd.Timestamp("2024-10-27T01:30Z").tz_convert("Europe/Paris"),
            datetime(2024, 10, 27, 1, 30, tzinfo=UTC),
        ),
    ],
)
def test_a_value_from_a_database(tmp_path, value, held):
    index = reopened(index_of([Decimal("NaN"), value]), tmp_path)
    assert index.metadata(1) == {"x": held}
    assert passing(index, value) == passing(index, {"in": [held]}) == [1]


def test_lists_of_numbers_and_other_items(tmp_path):
    given = [[1, 20], (20, -3.5, None), np.array([1.0]), {KEY, 7}, ["1", "\ufdd07"]]
    index = index_of(given)
    index.add(["word"], metadata=[{"x": [Colour.RED, date(2024, 1, 2), Decimal(2**64)]}])
    index.compact()
    index = reopened(index, tmp_path)
    held = [[1, 20], [20, -3.5], [1], [7, str(KEY)], given[4], ["red", "2024-01-02", 2**64]]
    assert repr([index.metadata(id)["x"] for id in index]) == repr(held)
    assert passing(index, 1) == passing(index, "1") == passing(index, 1.0) == [0, 2, 4]
    assert passing(index, {"all": [1, 20]}) == [0]
    assert passing(index, {"in": [-3.5, KEY]}) == [1, 3]
    assert (passing(index, 7), passing(index, "\ufdd07"), passing(index, 2)) == ([3], [4], [])
    assert passing(index, date(2024, 1, 2)) == [5]


@pytest.mark.parametrize(
    ("ids", "held"),
    [([KEY, OTHER_KEY], [str(KEY), str(OTHER_KEY)]), ([Decimal("7.0"), Decimal(-1)], [7, -1])],
)
def test_ids_from_a_database(ids, held):
    index = ts.Index(["word", "word"], ids=ids, store=True)
    assert list(index) == held and ids[0] in index and index[ids[0]] == "word"
    assert index.search("word", ids=ids[1:]).ids.tolist() == held[1:]
    index.upsert(["new"], ids=ids[:1])
    index.delete(ids[1:])
    assert list(index) == held[:1] and ids[1] not in index


@pytest.mark.parametrize("id", ["1.5", "NaN", "Infinity", "1e999999999"])
def test_a_decimal_id_must_be_an_integer(id):
    with pytest.raises(TypeError, match="position 0"):
        ts.Index(["word"], ids=[Decimal(id)])


@pytest.mark.parametrize("dtype", [object, "string", "category", "string[pyarrow]"])
def test_the_advice_on_a_null_text_works(dtype):
    column = pd.Series(["pie", None, "tart"], dtype=dtype)
    index = ts.Index(column.astype(object).fillna(""))
    for call in (ts.Index, index.search_batch):
        with pytest.raises(TypeError, match=r' 1 .*missing.*column.astype\(object\).fillna\(""\)'):
            call(column)
    found = index.search_batch(column.astype(object).fillna(""))
    assert [hits.ids.tolist() for hits in found] == [[0], [], [2]]


def test_the_advice_on_a_null_id_works():
    frame = pd.DataFrame({"id": [5, None, 7], "text": ["a", "b", "c"]})
    with pytest.raises(TypeError, match=r"position 1 is missing.*dropna.*astype\(int\)"):
        ts.Index(frame.text, ids=frame.id)
    frame = frame.dropna(subset=["id"])
    assert list(ts.Index(frame.text, ids=frame.id.astype(int))) == [5, 7]


@pytest.mark.parametrize("null", NULLS)
def test_a_null_field_is_absent(null):
    documents = [{"title": null, "tags": np.array(["Pies", null], object)}]
    index = ts.Index(documents, fields={"title": 2, "tags": 1}, store=True)
    (hit,) = index.search("pies")
    assert (hit.text, hit.snippet().text) == ({"title": None, "tags": ["Pies"]}, "Pies")
