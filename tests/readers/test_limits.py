"""Small files that would cost much. Where it saves time, a limit is lowered for the test."""

import gzip
import io
import json
import struct
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from termspace.errors import ReadError
from termspace.readers import limits, read_documents


def texts(source, **options):
    return [record.text for record in read_documents(source, **options)]


def refused(path, cause, **options):
    with pytest.raises(ReadError, match=f"{path.name}.*{cause}"):
        texts(path, **options)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    monkeypatch.setattr(limits, "RECORD_BYTES", 2_000_000)


def test_a_long_document_is_read(save):
    text = "leaf root " * 4_200_000 + "stem"
    assert texts(save("a.csv.gz", gzip.compress(f"id,text\n1,{text}".encode(), 1))) == [text]


def test_a_line_of_a_gigabyte_is_refused(save):
    refused(save("a.txt.gz", gzip.compress(b"a" * 10**7) * 100), "limit, 128 MB and 100 times")


@pytest.mark.parametrize("name", ["a.txt.zst", "a.json.zst", "a.html.zst", "a.parquet.zst"])
def test_unpacking_is_limited(save, low_limits, name):
    refused(save(name, zstandard.compress(b"leaf\n" * 10**6)), "unpacks to more than the limit")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.md", "a.trec"])
def test_a_record_s_size_is_limited(save, low_limits, name):
    refused(save(name, "leaf " * 10**6), "longer than the limit of 2 MB")


def test_a_line_of_json_may_hold_many_records(save, low_limits):
    assert len(texts(save("a.json", json.dumps(["leaf " * 1000] * 1000)))) == 1000


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("marks", [("[", "]"), ('{"a":', "}")])
def test_nesting_is_limited(save, name, marks):
    def nested(depth):
        return save(name, f'{{"text": {marks[0] * depth}"leaf"{marks[1] * depth}}}')

    if name == "a.jsonl":
        assert texts(nested(99), metadata=True) == ["leaf"]
    for depth in (100, 900, 200_000):
        refused(nested(depth), "nested deeper than the limit of 100", metadata=True)


def test_a_cell_of_brackets_is_a_string(save):
    cell = "[" * 900 + "]" * 900
    [record] = read_documents(save("a.csv", f"text,x\nleaf,{cell}\n"), metadata=True)
    assert record.metadata == {"x": cell}


def test_columns_and_nested_keys_are_limited(save):
    refused(save("a.csv", "text" + ",x" * 20_000), "limit of 16,384")
    keys = "".join(
        json.dumps({"text": "x" * 2000, **{f"{n}.{k}": 1 for k in range(500)}}) + "\n"
        for n in range(40)
    )
    refused(save("a.jsonl", keys), "limit of 16,384")
    deep = json.dumps({"text": "leaf", "k" * 2000: {"a": 1}})
    refused(save("b.jsonl", deep), "limit of 1,000 characters", metadata=True)


def test_input_that_tempts_a_parser_to_quadratic_time(save):
    assert texts(save("a.html", "<div>" * 80_000 + "leaf" + "<a " * 80_000)) == ["leaf"]
    assert texts(save("a.csv", "1" * 400_000 + "\nid,text\n1,leaf\n")) == ["leaf"]
    refused(save("b.csv", "1" * 400_000 + "\nleaf\n"), "no usual text column")


@pytest.mark.parametrize("cell", ["Z1048576", "XFD2000", "H3000"])
def test_a_sheet_s_extent_is_limited(tmp_path, cell):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active.append(["id", "text"])
    book.active.append([1, "leaf"])
    book.active["AA1000000"].font = openpyxl.styles.Font(bold=True)  # a style is no value
    book.active[cell] = " "
    book.save(path)
    if cell == "H3000":
        assert texts(path) == ["leaf"]
    else:
        refused(path, "past the limit of 4,000,000 cells")


def test_the_other_zipped_workbooks_are_measured_too(save):
    rows = (
        '<t><table:table-row table:number-rows-repeated="1048575"/><table:table-row>'
        '<table:table-cell table:number-columns-repeated="25"/>'
        '<table:table-cell office:value-type="string"/></table:table-row></t>'
    )
    records = struct.pack("<BBIBBIId", 0, 4, 1_048_575, 5, 16, 25, 0, 1.0)
    for name, members in [
        ("a.ods", {"content.xml": rows}),
        ("a.xlsb", {"xl/worksheets/sheet1.bin": records}),
    ]:
        refused(save(name, zipped(members)), "row 1,048,576 and column 26")


def test_a_workbook_s_unpacked_size_is_limited(save, low_limits):
    refused(save("a.xlsx", zipped({"a.xml": " " * 10**7})), "unpacks to more")
    members = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'a' * 30_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": "<row>" + '<c t="s"><v>0</v></c>' * 1000 + "</row>",
    }
    refused(save("b.xlsx", zipped(members)), "unpacks to more")


@pytest.mark.parametrize(
    "column",
    [
        lambda: pa.array(["a" * 10**7]),
        lambda: pa.nulls(10**6, pa.string()),
        lambda: pa.DictionaryArray.from_arrays([0] * 4000, ["a" * 100_000]),
        lambda: pa.array([["a" * 100_000] * 400]),
    ],
)
def test_parquet_s_unpacked_size_is_limited(tmp_path, low_limits, column):
    pq.write_table(pa.table({"text": column()}), tmp_path / "a.parquet", compression="zstd")
    refused(tmp_path / "a.parquet", "unpacks to more")
