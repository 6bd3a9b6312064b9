import enum
import pickle
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termspace.columns.table import MAX_FIELDS, MetadataTable

TEXT = st.text("ab\0é\ud83d\ude00\uffff😀", max_size=3)
ZONES = st.sampled_from([None, UTC, timezone(timedelta(hours=-9, minutes=-30))])
FIELDS = {
    "string": TEXT,
    "number": st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False)
    | st.sampled_from([0, 0.0, -0.0, 1, 1.0]),
    "boolean": st.booleans(),
    "date": st.dates() | st.datetimes(timezones=ZONES),
    "list\ud83d\ude00": st.lists(TEXT, max_size=3),
}
ROWS = st.builds(
    lambda rows, padding: rows + [{}] * padding,
    st.lists(st.fixed_dictionaries({}, optional=FIELDS), max_size=8),
    st.sampled_from([0, 40]),
)


def exactly(rows):
    """Text that tells 1 from 1.0, and one time zone from another."""
    return [repr(sorted(row.items())).replace(", fold=1", "") for row in rows]


def rows_of(columns):
    return [columns.row(number) for number in range(columns.size)]


@given(ROWS)
def test_rows_come_back_exactly(rows):
    columns = MetadataTable.from_arrays(MetadataTable.build(rows, 0, {}).arrays(), len(rows))
    assert exactly(rows_of(pickle.loads(pickle.dumps(columns)))) == exactly(rows)


@given(st.lists(ROWS, max_size=3), st.integers(0, 99))
def test_concatenating_equals_building_afresh(batches, seed):
    random, parts, kept = np.random.default_rng(seed), [], []
    for rows in batches:
        keep = random.random(len(rows)) < random.choice([0.5, 1])
        parts.append((MetadataTable.build(rows, 0, {}), None if keep.all() else keep))
        kept += [row for row, stays in zip(rows, keep, strict=True) if stays]
    merged = MetadataTable.from_arrays(MetadataTable.concatenate(parts).arrays(), len(kept))
    fresh = MetadataTable.build(kept, 0, {})
    assert exactly(rows_of(merged)) == exactly(kept)
    assert merged.kinds == fresh.kinds
    for name, column in fresh.fields.items():
        assert len(merged.fields[name].dictionary) == len(column.dictionary)


def test_numpy_values_and_missing_ones():
    pairs = [
        (np.int8(3), 3),
        (np.float32(0.5), 0.5),
        (np.True_, True),
        (np.str_("a"), "a"),
        (enum.StrEnum("Colour", "red").red, "red"),
        (np.array(["b", "a"]), ["b", "a"]),
        ({"b", "a"}, ["a", "b"]),
        (np.datetime64("2020-03"), date(2020, 3, 1)),
        (np.datetime64("2020-03-01T05:00:00.000000001"), datetime(2020, 3, 1, 5)),
    ]
    missing = [None, {}, *({"x": gap} for gap in (None, np.nan, np.datetime64("NaT", "s")))]
    assert MetadataTable.build(missing, 0, {}).fields == {}
    for value, expected in pairs:
        columns = MetadataTable.build([*missing, {"x": value}], 0, {})
        assert exactly(rows_of(columns)) == exactly([{}] * 5 + [{"x": expected}])


def test_pandas_values():
    rows = [{"x": pd.Timestamp("2020-01-02 03:00")}, {"x": pd.NaT}, {"x": pd.NA}]
    assert rows_of(MetadataTable.build(rows, 0, {})) == [{"x": datetime(2020, 1, 2, 3)}, {}, {}]


@pytest.mark.parametrize(
    "value",
    ["1", True, b"1", {"a": 1}, [1], [[]], 2**63, np.uint64(2**63), 1j],
)
def test_a_bad_value_names_its_field_and_document(value):
    with pytest.raises((TypeError, ValueError), match="'year' of document 102"):
        MetadataTable.build([{"year": 1.5}, None, {"year": value}], 100, {})


def test_bad_rows_and_clashing_kinds():
    for row in ("text", {1: 2}, {"year": "1"}):
        with pytest.raises(TypeError, match="document 8"):
            MetadataTable.build([None, row], 7, {"year": "number"})
    parts = [(MetadataTable.build([{"x": value}], 0, {}), None) for value in (1, "1")]
    with pytest.raises(TypeError, match="'x' is both"):
        MetadataTable.concatenate(parts)


def test_sparse_fields_cost_little_and_are_limited():
    rows = [{f"f{number}": number} for number in range(MAX_FIELDS)]
    columns = MetadataTable.build(rows, 0, {})
    assert sum(array.nbytes for array in columns.arrays().values()) < 50 * MAX_FIELDS
    assert MetadataTable.build([{"f0": 1}], 0, columns.kinds).row(0) == {"f0": 1}
    with pytest.raises(ValueError, match=f"at most {MAX_FIELDS}"):
        MetadataTable.build([{"another": 1}], 0, columns.kinds)


def test_bad_structure_is_refused():
    arrays = MetadataTable.build([{"a": "x", "b": 1, "c": ["y"]}] * 2, 0, {}).arrays()
    for unset in (b"7", b"[7]", b"["):
        with pytest.raises(ValueError):
            MetadataTable.from_arrays(arrays | {"unset": np.frombuffer(unset, np.uint8)}, 2)
    for name, array in arrays.items():
        others = {key: value for key, value in arrays.items() if key != name}
        damaged = [array[:-1], array.astype(float)]
        if name.endswith(("codes", "offsets", "documents", "fields")):
            damaged.append(array + 2)
        for change in [{}, *({name: value} for value in damaged)]:
            with pytest.raises(ValueError):
                MetadataTable.from_arrays(others | change, 2)
