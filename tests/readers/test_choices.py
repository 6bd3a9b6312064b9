"""Where a reader chooses, it loses no text and says what it chose."""

import json

import openpyxl
import pandas as pd
import pytest

from termspace.errors import ReadError
from termspace.readers import read_documents

SENTENCE = "it boils a litre of water in two minutes"


def texts(source, **options):
    return [record.text for record in read_documents(source, **options)]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("id,name,review\n1,Kettle,boils quickly\n", "Kettle\nboils quickly"),
        ("id,name,review\n1,Kettle,superb\n", "Kettle\nsuperb"),
        ("title,评论\n壶,2分钟烧开\n", "壶\n2分钟烧开"),
        ("id,question,answer\n1,why,because\n", "why\nbecause"),
        (f"id,text,answer,lang\n1,why,{SENTENCE},en\n", f"why\n{SENTENCE}"),
        ("name,a,b,c,d,e\nKettle,$3,1 Feb 2024,yes,http://x.org/k,k@x.org\n", "Kettle"),
        ("name,review\n" + "Pot,\n" * 2000 + "Kettle,superb\n", "Kettle\nsuperb"),
    ],
    ids=lambda value: value[:20],
)
def test_columns_of_words_are_text_whatever_their_names(save, content, text):
    path = save("a.csv", content)
    assert texts(path)[-1] == texts(path, metadata=True)[-1] == text


def test_the_use_of_each_column_is_a_value(save):
    path = save("a.csv", "id,name,review,stars,price\n1,Kettle,boils quickly,4,3\n")
    documents = read_documents(path, metadata="stars")
    list(documents)
    assert documents.columns == (("id",), ("name", "review"), ("stars",), ("price",))
    assert texts(path, text="name") == ["Kettle"]


@pytest.mark.parametrize("metadata", [False, True])
def test_a_corpus_s_metadata_object_is_not_text(save, metadata):
    record = {"_id": "1", "title": "", "text": "leaf", "metadata": {"query": SENTENCE}}
    assert texts(save("a.jsonl", json.dumps(record)), metadata=metadata) == ["leaf"]


@pytest.mark.parametrize(
    "content",
    [
        ",text,label\n0,apple tart,description\n1,pear,x\n",
        ",text,a,b\nr0,apple tart,title,name\nr1,pear,x,y\n",
        "text,,label\napple tart,title,description\npear,y,x\n",
    ],
)
def test_a_record_that_holds_a_usual_name_is_not_the_header(save, content):
    assert texts(save("a.csv", content)) == ["apple tart", "pear"]


def test_an_unknown_header_is_not_passed_over_for_a_record(save):
    with pytest.raises(ReadError, match="'review', 'label'; name one with --text"):
        texts(save("a.csv", ",review,label\n0,apple tart,description\n1,pear,x\n"))


def test_the_header_and_the_sheet_are_reported(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Plants")
    for row in (["Title", "Plants"], ["sku", "text", "year"], [1, "leaf", 2020], [2, "root", 2021]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    documents = read_documents(tmp_path / "a.xlsx")
    assert [record.text for record in documents] == ["leaf", "root"]
    assert [chosen[1:] for chosen in documents.chosen] == [
        ("sheet", "Plants"),
        ("header", "row 2; what is above is left out"),
    ]


def test_a_json_record_with_a_list_inside(save):
    page = {"title": "apple pie", "comments": [{"text": "nice"}]}
    path = save("a.json", json.dumps(page))
    with pytest.raises(ReadError, match=r"put \[ and \] around.*--sheet comments"):
        texts(path)
    documents = read_documents(path, sheet="comments")
    assert [record.text for record in documents] == ["nice"]
    assert documents.chosen == [(str(path), "records", "the list 'comments'; left out: 'title'")]
    assert texts(save("b.json", json.dumps([page]))) == ["apple pie\nnice"]
    assert texts(save("c.json", '{"text": "pie", "items": [{"name": "n"}]}')) == ["pie"]


@pytest.mark.parametrize("ids", [range(5000), range(50, 0, -5), [3, 1, 7]], ids=len)
def test_a_frame_s_index_gives_the_ids(tmp_path, ids):
    frame = pd.DataFrame({"text": "leaf"}, index=pd.Index(ids, name="id"))
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=3000)
    assert [record.id for record in read_documents(tmp_path / "a.parquet")] == list(map(str, ids))


def test_partition_columns_are_kept(tmp_path):
    columns = {"id": ["a", "b"], "text": "leaf", "year": [2023, 2024], "site": ["x/y z", None]}
    pd.DataFrame(columns).to_parquet(tmp_path / "set", partition_cols=["year", "site"])
    assert [record.metadata for record in read_documents(tmp_path / "set", metadata=True)] == [
        {"year": 2023, "site": "x/y z"},
        {"year": 2024},
    ]


@pytest.mark.parametrize(
    "page",
    [
        '<html><head><script src="a.js"/><title/><style/></head><body>a b</body></html>',
        "<figure>a</figure><figure>b</figure>",
        "<my-card>a</my-card><my-card>b",
        "<p><![CDATA[a]]><iframe/> b<script>'<p>no'</script>",
        "<![if x]>a<![odd]> <noscript><p>no</p></noscript><!-- no -->b<a href='",
    ],
)
def test_html_keeps_its_words_apart(save, page):
    assert texts(save("a.xhtml", page)) == ["a b"]


def test_words_that_come_late_are_found(save, tmp_path):
    rows = ["Pot,5/5\n"] * 120 + [f"Pot,{SENTENCE}\n"] * 2000
    assert texts(save("a.csv", "title,review\n" + "".join(rows)))[120] == f"Pot\n{SENTENCE}"
    save("parts/a.csv", "title,note\nPot,12\n")
    save("parts/b.csv", f"title,note\nPan,{SENTENCE}\n")
    documents = read_documents(tmp_path / "parts")
    assert [record.text for record in documents] == ["Pot", f"Pan\n{SENTENCE}"]
    assert "b.csv, line 2: 'note' is text only from here on" in documents.notes[0]


def test_a_label_named_as_metadata_is_not_text(save):
    path = save("a.csv", f"name,tenant,review\nPot,acme,{SENTENCE}\n")
    assert texts(path, metadata=["tenant", "review"]) == [f"Pot\n{SENTENCE}"]
    [record] = read_documents(path, also_metadata=["tenant"])
    assert (record.text, record.metadata) == (f"Pot\nacme\n{SENTENCE}", {"tenant": "acme"})


def test_a_row_of_signs_is_reported(save):
    documents = read_documents(save("a.csv", "name,text\n$,%\nPot,boils\n"))
    assert len(list(documents)) == 1
    assert documents.chosen[0].choice.startswith("line 2 too")


def test_records_by_id_may_have_an_id_like_a_column_s_name(save):
    assert texts(save("a.json", '{"a": {"text": "x"}, "title": {"text": "y"}}')) == ["x", "y"]


def test_float32_is_read_as_it_prints(tmp_path):
    ratings = pd.Series([4.7, None], dtype="float32")
    pd.DataFrame({"text": ["a", "b"], "rating": ratings}).to_parquet(tmp_path / "a.parquet")
    records = read_documents(tmp_path / "a.parquet", metadata=True)
    assert [record.metadata for record in records] == [{"rating": 4.7}, {}]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>a<![CDATA[ b > c</p><p>rest</p>", "a c rest"),
        ("<ruby>漢<rp>(</rp><rt><b>kan</b></rt><rp>)</rp>字<rt>ji</ruby>です", "漢字です"),
    ],
)
def test_html_loses_and_splits_no_word(save, page, text):
    assert texts(save("a.html", page)) == [text]
