import csv
import datetime
import gzip
import io
import json
import random
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from termspace.errors import MissingExtraError, ReadError
from termspace.readers import read_documents

CLEAN = [("007", "café leaf"), ("a2", "root")]
CSV = "id,text\n007,café leaf\na2,root\n"
JSONL = '{"id": "007", "text": "café leaf"}\n{"id": "a2", "text": "root"}\n'
ARRAY = json.dumps([{"id": id, "text": text} for id, text in CLEAN], indent=1)


def pairs(source, **options):
    return [(record.id, record.text) for record in read_documents(source, **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("A.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", "sep=;\n" + CSV.replace(",", ";")),
        ("a.csv", CSV.replace(",", "\t")),
        ("a.csv", CSV.replace("\n", ",,\n,,,\n\n")),
        ("a.csv", "Plants, by name\nExported,today\n\n" + CSV),
        ("a.csv", ' Doc ID , TEXT \n007 , "café leaf"\na2,root'),
        ("a.csv", "id,text\n007,café leaf\nid,text\na2,root\n"),
        ("a.csv", "id,blurb\n007,café leaf\na2,root\n"),
        ("a.csv", "id,text,remark\n007,café leaf\na2,root,ok\n"),
        ("a.tsv", "007\tcafé leaf\t\na2\troot\t\n"),
        ("a.tsv", '"007"\t"café leaf"\n"a2"\t"root"\n'),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.jsonl", JSONL),
        ("a.ndjson", "\ufeff" + JSONL.replace("\n", "\r\n\r\n")),
        ("a.json", JSONL),
        ("a.json", ARRAY),
        ("a.json", f'{{"name": "plants", "data": {ARRAY}}}'),
        ("a.json", json.dumps(dict(CLEAN))),
        (
            "a.trec",
            "<DOC>\n<DOCNO> 007 </DOCNO>\n<TEXT>caf&eacute; leaf</TEXT></DOC>\n"
            "<doc><docno>a2</docno>root</doc>",
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(save, name, content):
    assert pairs(save(name, content)) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV.encode("cp1252"), "a.csv: not utf-8.*--encoding"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,b,c\n', "line 4: 3 cells"),
        ("a.csv", "id,text\n1,first\nsecond\n", "line 3: one cell"),
        ("a.csv", 'id,text\n1,"open\n2,b\n', "line 2: .*--no-quoting"),
        ("a.csv", "id,text\n1,a\n,b\n", "line 3: no id"),
        ("a.csv", CSV + "007,again\n", "line 4: the id '007' was already used at .*line 2"),
        ("a.csv", "id,text,text\n1,a,b\n", "line 1: 2 columns are named 'text'"),
        ("a.csv", "sku,kind,blurb\n1,document,x\n2,b,y\n", "'blurb'; name one with --text"),
        ("a.jsonl", JSONL + '\n{"id": 3,\n', "line 4: invalid JSON"),
        ("a.jsonl", JSONL + '{"id": 3}\n', "line 3: no 'text'"),
        ("a.jsonl", JSONL + "7\n", "line 3: not a JSON object"),
        ("a.jsonl", '{"text": "a"}\n' * 9000 + JSONL, "line 1: no id"),
        ("a.jsonl", ARRAY, "--input-format json"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-9], "a.jsonl.gz: .*ended"),
        ("a.json", '{"id": [1], "text": ["a"]}', "kept by column"),
        ("a.trec", "\n<DOC>\n<DOCNO>1</DOCNO>\ncut", "line 2: <DOC> is not closed"),
        ("a.trec", "<DOC><DOCNO>1</DOCNO>\n</DOC>\n<DOC></DOC>", "line 3: .*no <DOCNO>"),
        ("a.epub", "", "--input-format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named(save, name, content, message):
    with pytest.raises(ReadError, match=message):
        pairs(save(name, content))


@pytest.mark.parametrize("format", [",", ";", "\t", "jsonl"])
def test_random_records_survive_with_their_lines(save, format):
    rng = random.Random(1)
    texts = ["x" + "".join(rng.choices('ab ,;\t"\n\u2028é\0', k=40)) for _ in range(3000)]
    texts[700] = "long " * 100_000
    out, expected, line = io.StringIO(), [], 1
    if format != "jsonl":
        out.write(f"id{format}text\n")
        line += 1
    for number, text in enumerate(texts):
        expected.append((f"{number:05}", text, line))
        if format == "jsonl":
            print(json.dumps({"id": f"{number:05}", "text": text}, ensure_ascii=False), file=out)
            line += 1
        else:
            csv.writer(out, delimiter=format).writerow([f"{number:05}", text])
            line += 1 + text.count("\n")
    path = save("a.jsonl" if format == "jsonl" else "a.csv", out.getvalue())
    documents = read_documents(path, quoting=True)
    assert [(r.id, r.text, r.place.number) for r in documents] == expected


def test_columns_by_name(save):
    path = save("a.csv", "SKU,Title,Blurb\n1,Leaf,green\n2,,brown\n")
    first, second = read_documents(path, id="sku", text=["title", "blurb"])
    assert (first.text, first.fields) == ("Leaf\ngreen", {"title": "Leaf", "blurb": "green"})
    assert second.text == "brown"
    for options in ({"id": "nope"}, {"text": ["title", "nope"]}, {"metadata": "nope"}):
        with pytest.raises(ReadError, match="no column 'nope'"):
            pairs(path, **options)


def test_default_ids_and_empty_texts(save):
    assert pairs(save("a.csv", "text\na, b\n\nc\n")) == [("1", "a, b"), ("2", "c")]
    assert pairs(save("a.txt", "a\n\nc\n")) == [("1", "a"), ("3", "c")]
    documents = read_documents(save("b.csv", CSV + "Total,\n"))
    assert len(list(documents)) == 3
    assert documents.notes[0].endswith("line 4: no text")


def test_quotes_as_text(save):
    expected = [("1", '"So" he said')]
    assert pairs(save("a.tsv", '1\t"So" he said\n')) == expected
    assert pairs(save("b.tsv", 'id\ttext\n1\t"So" he said\n'), quoting=False) == expected


def test_nested_json(save):
    path = save("a.jsonl", '{"_id": {"$oid": "f"}, "body": {"en": "x"}, "by": [{"name": "n"}]}')
    assert pairs(path) == pairs(path, metadata=True) == pairs(path, text="body.en") == [("f", "x")]


def test_standard_input_with_an_encoding(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode("utf-16"))))
    assert pairs("-", format="csv", encoding="utf-16", metadata=True) == CLEAN
    assert not sys.stdin.closed


def test_a_folder_of_pages(save, tmp_path):
    save("b/c.md", "# Root\n\n[deep](http://example.org/x)")
    save("a.html", "<title>Leaf</title><script>no</script><p><b>G</b>reen</p>&amp;<br>flat")
    for name in ("d.txt", "e.png", ".git/f.txt"):
        save(name, "stem")
    documents = read_documents(tmp_path)
    assert [(record.id, record.text) for record in documents] == [
        ("a.html", "Leaf\nGreen & flat"),
        ("b/c.md", "Root\ndeep"),
        ("d.txt", "stem"),
    ]
    assert [skip.reason for skip in documents.skipped] == ["hidden", "unknown format"]


def test_folders_of_records(save, tmp_path):
    save("shards/a.jsonl", '{"text": "x"}')
    save("shards/b.jsonl", '{"text": "y"}')
    assert pairs(tmp_path / "shards") == [("a.jsonl:1", "x"), ("b.jsonl:1", "y")]
    save("beir/corpus.jsonl", JSONL)
    save("beir/queries.jsonl", JSONL)
    assert pairs(tmp_path / "beir") == CLEAN


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet, day = book.create_sheet("Plants"), datetime.date(2020, 1, 2)
    for row in (["Plants"], [], ["ID", "Text", "day"], [7.0, "leaf", day], [], ["007", 12]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    documents = read_documents(tmp_path / "a.xlsx", metadata=True)
    assert [(r.id, r.text, r.metadata, r.place.number) for r in documents] == [
        ("7", "leaf", {"day": day}, 4),
        ("007", "12", {}, 6),
    ]
    assert len(documents.skipped) == 1


def test_parquet(tmp_path):
    columns = {"id": [2**62, 1], "text": ["leaf", None], "more": [{"tags": ["a"]}, None]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    records = read_documents(tmp_path / "a.parquet", metadata=True)
    assert [(r.id, r.text, r.metadata) for r in records] == [
        (str(2**62), "leaf", {"more.tags": ["a"]}),
        ("1", "", {}),
    ]


@pytest.mark.parametrize(("extra", "module"), [("xlsx", "python_calamine"), ("parquet", "pyarrow")])
def test_damaged_files_and_missing_extras(save, monkeypatch, extra, module):
    path = save(f"a.{extra}", CSV)
    with pytest.raises(ReadError, match="not a readable"):
        pairs(path)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=extra):
        pairs(path)


def test_public_collections(shared_data):
    assert len(pairs(shared_data / "abt-buy" / "abt.csv", encoding="latin-1")) == 1081
    beir, trec = (
        [(id, text.split()) for id, text in pairs(shared_data / folder)]
        for folder in ("vaswani", "vaswani/trec")
    )
    assert len(beir) == 11429
    assert beir == trec


def test_a_lone_json_record_is_not_mistaken_for_its_inner_list(save):
    assert pairs(save("a.json", '{"id": 1, "text": "x", "by": [{"name": "n"}]}')) == [("1", "x")]


@pytest.mark.parametrize("units", ["-,,", ",,$", "---,---,---", "[-],[-],(%)"])
def test_a_row_of_units_is_no_record(save, units):
    path = save("a.csv", f"id,text,price\n{units}\n1,leaf,3\n")
    assert [(r.id, r.metadata) for r in read_documents(path, metadata=True)] == [
        ("1", {"price": 3})
    ]


def test_markdown_loses_its_marks_but_code_stays_as_written(save):
    page = (
        "# The `leaf`\n## Use\n**G**reen `a|b`\n\n| x | y |\n| - | - |\n```py\n# f(**k**)\n```\nend"
    )
    [record] = read_documents(save("a.md", page))
    assert record.fields == {
        "title": "The leaf",
        "text": "Use\nGreen a|b\n\nx: y.\n\n# f(**k**)\n\nend",
    }


def test_documents_made_alike_are_equal(tmp_path):
    (path := tmp_path / "a.csv").write_text("title,body\na b,c d\n")
    assert read_documents(path, text="body") == read_documents(path, text="body")
    assert read_documents(path, text="body") != read_documents(path, text="title")
    assert read_documents(tmp_path, include="*.csv") == read_documents(tmp_path, include="*.csv")
