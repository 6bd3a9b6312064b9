import errno
import os
import pickle
import tempfile
from datetime import date, datetime

import pytest

from termspace.errors import ReadError
from termspace.readers import read_documents


@pytest.fixture
def column(save):
    def read(cells, name="x", separator="\t", **options):
        text = "".join(f"t{separator}{cell}\n" for cell in cells)
        path = save("a.csv", f"text{separator}{name}\n{text}")
        documents = read_documents(path, metadata=True, **options)
        return [record.metadata.get(name) for record in documents], documents

    return read


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["2020", "-1.5", "", "n/a", "#DIV/0!"], "number", [2020, -1.5, None, None, None]),
        (["TRUE", "no"], "boolean", [True, False]),
        (["2020/1/2", "14 Mar 2019"], "date", [date(2020, 1, 2), date(2019, 3, 14)]),
        (["2020-01-02 03:04"], "date", [datetime(2020, 1, 2, 3, 4)]),
        (['["a", "b"]', "['c']", "[]"], "list", [["a", "b"], ["c"], []]),
        (["NA", "EU"], "string", ["NA", "EU"]),
    ],
)
def test_kinds(column, cells, kind, expected):
    values, documents = column(cells)
    assert (values, documents.kinds, documents.notes) == (expected, {"x": kind}, [])


@pytest.mark.parametrize("odd", ["007", "+44", "12E3", "1,234", "$5", str(2**60), "01/02/2024"])
def test_one_late_value_keeps_the_field_as_typed_and_is_noted(column, odd):
    cells = ["12"] * 1200 + [odd]
    values, documents = column(cells)
    assert values == cells
    assert f"line 1202: {odd!r}" in documents.notes[0]


@pytest.mark.parametrize("name", ["zip", "Postal Code", "authorId"])
def test_codes_are_not_numbers(column, name):
    assert column(["90210"], name)[0] == ["90210"]


def test_options_settle_what_is_ambiguous(column):
    assert column(["1.234"], separator=";")[0] == ["1.234"]
    assert column(["1.234", "1 234,5"], separator=";", decimal=",")[0] == [1234, 1234.5]
    assert column(["$1,299.00"], decimal=".", kinds={"x": "number"})[0] == [1299]
    assert column(["01/02/2024"], date_format="%d/%m/%Y")[0] == [date(2024, 2, 1)]
    assert column(["a; b"], kinds={"x": "list"})[0] == [["a", "b"]]
    assert column(["5"], kinds={"x": "string"})[0] == ["5"]
    with pytest.raises(ReadError, match="line 3: 'many' in 'x' is not a number"):
        column(["1", "many"], kinds={"x": "number"})
    with pytest.raises(ReadError, match="no metadata field 'y'"):
        column(["1"], kinds={"y": "number"})


def test_json_keeps_its_own_types_and_reconciles_mixed_ones(save):
    path = save(
        "a.jsonl",
        '{"text": "t", "s": "12", "n": 1, "l": "a", "m": true, "o": {"k": 2}}\n'
        '{"text": "t", "s": "13", "n": "2", "l": ["b"], "m": 1}\n',
    )
    assert [record.metadata for record in read_documents(path, metadata=True)] == [
        {"s": "12", "n": 1, "l": ["a"], "m": "true", "o.k": 2},
        {"s": "13", "n": 2, "l": ["b"], "m": "1"},
    ]


def test_a_spreadsheet_s_day_numbers_are_noted_and_can_be_declared(save):
    path = save("a.csv", "text,published,views\nleaf,43538,43538\nroot,43538.5,43539\n")
    documents = read_documents(path, metadata=True)
    assert next(iter(documents)).metadata == {"published": 43538, "views": 43538}
    [note] = documents.notes
    assert "line 2: 43538 in 'published' may be a spreadsheet's date" in note
    documents = read_documents(path, kinds={"published": "date"})
    days = [str(record.metadata["published"]) for record in documents]
    assert (days, documents.notes) == (["2019-03-14", "2019-03-14 12:00:00"], [])
    with pytest.raises(ReadError, match="not a date"):
        list(read_documents(save("b.csv", "text,day\nleaf,2019\n"), kinds={"day": "date"}))


def test_a_full_temporary_folder_is_named(save, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(pickle, "dump", full)
    with pytest.raises(OSError, match="No space") as raised:
        list(read_documents(save("a.csv", "text,year\nleaf,2024\n"), metadata=True))
    assert raised.value.filename == tempfile.gettempdir()
