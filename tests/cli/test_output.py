import csv
import io
import json
import re
from contextlib import redirect_stdout

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termspace._base._strings import Strings
from termspace._base.plain_text import width
from termspace.cli import aligned, output

ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]")
TEXTS = st.lists(
    st.text("a1 =+-@,;\"'\\%\t\r\n\x00\x1b\x9b\u202e\ud800é北", max_size=6), min_size=1
)


def written(table, format):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")) as stream:
        output.write_table(table, format)
    stream.flush()
    return stream.buffer.getvalue().decode()


@given(TEXTS)
def test_json_is_lossless_and_inert(texts):
    table = {texts[0] + "x": texts, "mixed": [None, *texts[1:]]}
    rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    assert json.loads(written(table, "json")) == rows
    assert list(map(json.loads, written(table, "jsonl").splitlines())) == rows
    assert not ACTIVE.search(written(table, "json"))


@given(TEXTS)
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_takes(texts):
    text = written({"n": list(range(len(texts))), "text": texts}, "csv")
    assert not ACTIVE.search(text)
    assert [len(row) for row in csv.reader(io.StringIO(text))] == [2] * (len(texts) + 1)
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            for cell in row:
                assert not re.match(r"\s*[-=+@]", cell) or re.fullmatch(r"-1+", cell)


def test_csv_leaves_plain_text_alone():
    texts = ["007", "-5", 'say "hi", é', "two\nlines", "a=b", "x@example.org", "C:\\a"]
    rows = csv.DictReader(io.StringIO(written({"text": [*texts, "=1+1"]}, "csv")))
    assert [row["text"] for row in rows] == [*texts, "'=1+1"]


@given(TEXTS)
def test_a_table_is_aligned_and_inert(texts):
    lines = written({"text": texts, "n": [1] * len(texts)}, "table").splitlines()
    assert len(lines) == len(texts) + 1
    assert all(line.isprintable() for line in lines)
    assert len(set(map(width, lines))) == 1


@pytest.mark.parametrize("id", ["", "a b", "a\tb", "a\nb", "a\xa0b", "a\x1bb"])
def test_a_run_refuses_ids_that_would_break_it(id):
    with pytest.raises(ValueError, match="TREC run cannot hold"):
        written({"query": ["1"], "id": [id], "rank": [1], "score": [0.5]}, "trec")


def test_numbers_come_back_exactly():
    rng = np.random.default_rng(0)
    any_bits = rng.integers(0, 2**32, 20_000, dtype=np.uint32).view(np.float32)
    usual = 10 ** rng.uniform(-5, 9, 20_000) * rng.choice([-1, 1], 20_000)
    edges = [0, 1, -1, 0.1, 10, 1e-4, 1e8, 99_999_992, 0.99999994]
    floats = np.concatenate([any_bits[np.isfinite(any_bits)], usual, edges], dtype=np.float32)
    integers = rng.integers(-(2**63), 2**63, len(floats)) >> rng.integers(0, 64, len(floats))
    integers[:3] = -(2**63), 2**63 - 1, 0
    rows = json.loads(written({"float": floats, "integer": integers}, "json"))
    assert np.array_equal(np.float32([row["float"] for row in rows]), floats)
    assert [row["integer"] for row in rows] == integers.tolist()


def test_a_table_of_numbers():
    table = {"n": [5, -120], "score": [-10.5, 0.25], "tiny": [1e-7, 0.0], "id": ["a%s", "b"]}
    assert written(table, "table").splitlines() == [
        "   n     score      tiny  id",
        "   5  -10.5000  1.00e-07  a%s",
        "-120    0.2500    0.0000  b",
    ]


def test_missing_values_and_no_rows():
    table = {"a": np.float32([np.nan, 1]), "b": [None, np.int64(2)]}
    assert json.loads(written(table, "json")) == [{"a": None, "b": None}, {"a": 1, "b": 2}]
    assert written(table, "csv") == "a,b\n,\n1.0,2\n"
    assert json.loads(written({"a": []}, "json")) == []
    assert written({"a": []}, "csv") == "a\n"


@given(st.data(), st.integers(1, 5), st.booleans())
def test_the_compiled_table_is_the_general_one(data, rows, header):
    def column(values):
        return data.draw(st.lists(values, min_size=rows, max_size=rows))

    halves = st.integers(1, 999).map(lambda n: n / 32)  # odd ones tie at the fifth decimal
    sizes = st.floats(2**-14, 2**46, width=32) | halves
    table = {
        "名": Strings.encode(column(st.text("a1 %", min_size=1, max_size=6))),
        "n": np.array(column(st.integers(-(2**63), 2**63 - 1))),
        "score": np.float32(column(sizes | sizes.map(float.__neg__))),
    }
    assert aligned._compiled(table, header) == aligned._general(table, header)


def test_a_long_table_has_one_header_and_every_row():
    count = 40_000
    ids = ["é", *map(str, range(1, count))]
    header, *rows = written(
        {"id": Strings.encode(ids), "n": np.arange(count)}, "table"
    ).splitlines()
    assert header.split() == ["id", "n"]
    assert [row.split() for row in rows] == [[id, str(n)] for n, id in enumerate(ids)]
