from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import termspace as ts
from termspace._base import batches
from termspace.integrations.frames import to_pandas, to_polars

TEXTS = ["red apple pie", "green apple tart", "blue sky", "deep blue sea", "red apple pie"]
IDS = ["007", "columns", "to_pylist", "é", "x"]
QUERIES = ["apple", "zebra", "blue sea"]

COLUMNS = {
    "numpy": np.array,
    "numpy objects": lambda values: np.array(values, object),
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas, reversed index": lambda values: pd.Series(values, range(len(values))[::-1]),
    "pandas, labels": lambda values: pd.Series(values, IDS[: len(values)]),
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "pandas on Arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
    "pandas index": pd.Index,
    "pandas array": pd.array,
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([values[:1], [], values[1:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}
STRING_COLUMNS = COLUMNS | {
    "numpy strings": lambda values: np.array(values, np.dtypes.StringDType()),
    "polars categorical": lambda values: pl.Series(values, dtype=pl.Categorical),
    "arrow large": lambda values: pa.array(values, pa.large_string()),
}
TABLES = {
    "pandas": lambda columns: pd.DataFrame(columns, index=[9, 3, 3]),
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas from Arrow": lambda columns: pa.table(columns).to_pandas(),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "arrow batch": pa.RecordBatch.from_pydict,
}


def each(makers):
    return pytest.mark.parametrize("make", makers.values(), ids=makers)


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(batches, "_SLICE_ROWS", 2)


@each(STRING_COLUMNS)
def test_a_column_is_as_good_as_a_list(make):
    index, expected = ts.Index(make(TEXTS), ids=make(IDS)), ts.Index(TEXTS, ids=IDS)
    assert index.search_batch(make(QUERIES)) == expected.search_batch(QUERIES)
    index.delete(make(IDS[:2]))
    assert list(index) == IDS[2:]


@each(COLUMNS)
def test_integer_ids_are_exact(make):
    ids = [2**62 + 1, -5, 0, 7, 3]
    assert list(ts.Index(TEXTS, ids=make(ids))) == ids


@each(COLUMNS)
def test_a_null_is_named_by_its_position(make):
    with pytest.raises(TypeError, match="document 2 "):
        ts.Index(make(["a", "b", None]))
    with pytest.raises(TypeError, match="position 2 "):
        ts.Index(TEXTS[:3], ids=make(["a", "b", None]))
    with pytest.raises(TypeError, match="query 2 "):
        ts.Index(TEXTS).search_batch(make(["a", "b", None]))


@each(TABLES)
def test_a_column_of_token_lists(make):
    tokens = [["a", "B"], [], ["B"]]
    index = ts.Index(make({"tokens": tokens})["tokens"])
    assert index.search(["B"]) == ts.Index(tokens).search(["B"])


@each(TABLES)
def test_tables_as_fields_and_metadata(make):
    fields = {"title": ["apple", None, "sea"], "text": ["pie", "apple tart", None]}
    day = datetime(2020, 1, 2)
    metadata = {"year": [1, None, 3], "at": [day, None, day], "tags": [["a", "b"], None, ["c"]]}
    weights = {"title": 3, "text": 1}
    index = ts.Index(make(fields), metadata=make(metadata), fields=weights, store=True)
    rows = pa.table(fields).to_pylist()
    assert index.search("apple sea") == ts.Index(rows, fields=weights).search("apple sea")
    assert index[1] == rows[1]
    assert index.metadata(0) == {"year": 1, "at": day, "tags": ["a", "b"]}
    assert index.metadata(1) == {}


@each(TABLES)
def test_a_table_is_not_a_column(make):
    table = make({"text": TEXTS[:3]})
    with pytest.raises(TypeError, match="queries must be"):
        ts.Index(TEXTS).search_batch(table)
    with pytest.raises(TypeError, match="document 0 must be a str"):
        ts.Index(table)


def test_shapes_that_would_be_misread():
    with pytest.raises(TypeError, match=r"shape \(5, 1\)"):
        ts.Index(np.array(TEXTS)[:, None])
    with pytest.raises(TypeError, match="not one str"):
        ts.Index(np.array(TEXTS)[0])
    with pytest.raises(ValueError, match="'a' is repeated"):
        ts.Index(["x"], metadata=pd.DataFrame([[1, 2]], columns=["a", "a"]))


def rows_of(frame):
    return frame.rows() if hasattr(frame, "rows") else list(frame.itertuples(False, None))


@pytest.mark.parametrize("convert", [to_pandas, to_polars])
@pytest.mark.parametrize("ids", [None, IDS])
def test_results_as_frames(convert, ids):
    index = ts.Index(TEXTS, ids=ids)
    batch = index.search_batch(QUERIES)
    rows = [(at, rank, *hit) for at, hits in enumerate(batch) for rank, hit in enumerate(hits, 1)]
    assert list(convert(batch).columns) == ["query", "rank", "id", "score"]
    assert rows_of(convert(batch)) == rows
    assert rows_of(convert(batch, QUERIES)) == [(QUERIES[at], *rest) for at, *rest in rows]
    assert rows_of(convert(batch[0])) == [row[1:] for row in rows if row[0] == 0]
    assert getattr(batch, convert.__name__)(QUERIES).equals(convert(batch, QUERIES))
    assert getattr(batch[0], convert.__name__)().equals(convert(batch[0]))
    assert convert(batch[1]).shape == (0, 3)
    assert convert(index.search_batch([]), []).shape == (0, 4)
    with pytest.raises(ValueError, match="1 query_ids for 3 queries"):
        convert(batch, ["q"])
    with pytest.raises(TypeError, match="Hits"):
        convert(list(batch[0]))
