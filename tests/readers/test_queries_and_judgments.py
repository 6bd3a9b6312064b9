import pytest

from termspace.errors import ReadError
from termspace.readers import read_judgments, read_queries

CLASSIC = """<top>
<num> Number: 001
<title> Topic: café
leaf
<desc> Description:
Is 1 < 2?
</top>
<top><num>2</num><title>root</title></top>
"""
MICROBLOG = """<top>
<num> Number: MB001 </num>
<query> café leaf </query>
<querytime> Tue Feb 08 </querytime>
</top>
<top><num>MB002</num><query>root</query></top>
"""
WEB = """<?xml version="1.0"?>
<!DOCTYPE track [<!ELEMENT topic (query, description)>]>
<track>
<!-- <topic number="9"><query>withdrawn</query></topic> -->
<topic number="1" type="faceted">
  <query>caf&#233; <b>leaf</b></query>
  <description><![CDATA[Is a<b or b>a?]]></description>
  <subtopic number="7">other</subtopic>
</topic>
<topic type="single" number='2'><query>root</query><description>Roots</description></topic>
</track>
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "\ufeffcafé leaf\r\nroot\r\n\r\n"),
        ("q.txt", "1\tcafé leaf\n2\troot\n"),
        ("q.tsv", "1\tcafé leaf\n2\troot\n"),
        ("q.csv", "Query ID;Title;Query\n1;x;café leaf \n2;y;root\n"),
        ("q", '{"_id": 1, "text": "café leaf"}\n{"_id": 2, "text": "root"}'),
        ("topics.1-2", "\n" + CLASSIC),
        ("topics", CLASSIC.replace("</top>\n<top>", "<top>")),
        ("topics", CLASSIC.removesuffix("</top>\n")),
        ("topics", "Topics of 1999\n\n" + CLASSIC),
        ("topics", MICROBLOG),
        ("topics.xml", WEB),
        ("topics", "<DOC>\n<DOCNO> 1 </DOCNO>\ncafé\nleaf\n</DOC><DOC><DOCNO>2</DOCNO>root</DOC>"),
        ("q.txt", "café\tleaf\nroot\n"),
        ("q.txt", "1\tcafé\tleaf\n2\troot\n"),
        ("q.tsv", "1\tcafé\tleaf\n2\troot\t\n"),
        ("q.tsv", "qid\tquery\n1\tcafé\tleaf\n2\troot\n"),
        ("q.tsv", '"1"\t"café leaf"\n"2"\t"root"\n'),
        ("q.txt", "question\tanswer\ncafé leaf\tgreen\nroot\tbrown\n"),
        ("q.txt", "qid,query\n2,root\n1,café leaf\n"),
        ("q.txt", "2:root\n1:café\tleaf\n"),
        ("q.txt", "2 root\n1 café leaf\n"),
    ],
)
def test_queries(save, name, content):
    assert dict(read_queries(save(name, content))) == {"1": "café leaf", "2": "root"}


def test_topic_fields(save):
    queries = read_queries(save("topics", CLASSIC), text=["title", "desc"])
    assert next(queries) == ("1", "café leaf\nIs 1 < 2?")


@pytest.mark.parametrize("name", ["desc", "description"])
def test_a_description_goes_by_either_name(save, name):
    assert dict(read_queries(save("t", WEB), text=name)) == {"1": "Is a<b or b>a?", "2": "Roots"}


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("narr", " Narrative\nof leaves", "of leaves"),
        ("narr", "\nNarrative: of leaves", "of leaves"),
        ("narr", " Narrative poems count", "Narrative poems count"),
        ("title", " Narrative: a history", "Narrative: a history"),
    ],
)
def test_a_field_loses_only_its_own_label(save, field, text, expected):
    path = save("topics", f"<top><num>1<{field}>{text}</top>")
    assert dict(read_queries(path, text=field)) == {"1": expected}


@pytest.mark.parametrize(
    "lines",
    [
        ["7 wonders"],
        ["2024 elections", "1984 novel"],
        ["2001: a space odyssey"],
        ["10:30 train", "leaf", "3:16"],
        ["<div> centring", "leaf"],
        ["leaf", "title", "query"],
    ],
)
def test_plain_queries_stay_whole(save, lines):
    assert [text for _, text in read_queries(save("q.txt", "\n".join(lines)))] == lines


def test_a_query_may_be_a_column_s_name(save):
    assert dict(read_queries(save("q.tsv", "1\tleaf\n2\ttitle\n"))) == {"1": "leaf", "2": "title"}


@pytest.mark.parametrize(
    ("content", "text", "message"),
    [
        (MICROBLOG, "title", "line 1: .* no 'title'; it has 'num', 'query', 'querytime'"),
        (MICROBLOG, ["query", "desc"], "no 'desc'"),
        (CLASSIC, "desc", "line 8: this topic has no 'desc'; it has 'num', 'title'"),
        (CLASSIC.replace("root", " "), None, "line 8: this topic has no 'title'"),
        (CLASSIC.replace("<top><num>2", "<num>2"), None, "line 8: <num> is in no topic"),
        (CLASSIC.replace("</top>\n<top>", ""), None, "line 1: .*two numbers"),
        (CLASSIC.removeprefix("<top>"), None, "line 2: <num> is in no topic"),
        ("who wrote it?\tHomer\nwhere is it?\tTroy\n", None, "add a header row"),
        ("2008年在哪里\t北京\n", None, "add a header row"),
        ("1\twho wrote it?\tHomer\n2\twhere is it?\tTroy\n", None, "add a header row"),
        ("1\tleaf\n2\troot\nstem\n", None, "line 3: expected an id"),
        ("1:leaf\n2:root\nstem\n", None, "line 3: no id starts this line"),
        ("10 downing street\n7 wonders\n", None, "may be its id or its first word"),
        ("<queries>\n<q>leaf</q>\n</queries>\n", None, "markup"),
        ("1\t\n2\t\n", None, "queries are empty"),
        ("qid,query\n1,\n2,\n", None, "queries are empty"),
        (".I 1\n.W\nleaf\n", None, "SMART"),
        ('[\n{"query": "leaf"}\n]', None, "format json"),
        ('{"query": "leaf"}\n{"text": "root"}', None, "line 2: no query in 'query'"),
    ],
)
def test_doubtful_queries_are_refused(save, content, text, message):
    with pytest.raises(ReadError, match=message):
        list(read_queries(save("queries.txt", content), text=text))


@pytest.mark.parametrize(
    ("name", "field", "count", "id", "start"),
    [
        ("microblog2012", None, 60, "51", "British Government cuts"),
        ("cacm", None, 64, "1", "What articles exist which deal with TSS"),
        ("web.201-250", None, 50, "201", "raspberry pi"),
        ("web.201-250", "desc", 50, "201", "What is a raspberry pi?"),
        ("core18", "narr", 50, "321", "Pertinent documents relating"),
    ],
)
def test_published_topics(shared_data, name, field, count, id, start):
    queries = dict(read_queries(shared_data / "topics" / f"topics.{name}.txt", text=field))
    assert len(queries) == count
    assert queries[id].startswith(start)
    assert all(text and "<" not in text for text in queries.values())


def test_a_file_of_topics_has_a_limit(save, monkeypatch):
    monkeypatch.setattr("termspace.readers.limits.RECORD_BYTES", 1000)
    with pytest.raises(ReadError, match="a file of topics"):
        list(read_queries(save("topics", CLASSIC * 20)))


def test_a_repeated_query_id(save):
    with pytest.raises(ReadError, match="line 2: the id '1'"):
        list(read_queries(save("q.tsv", "1\ta\n1\tb\n")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("qrels/test.tsv", "query-id\tcorpus-id\tscore\n1\t007\t2\n1\tb\t-1\n"),
        ("qrels.tsv", '\ufeffTitle\r\n\r\nDocNo;QID;Grade;\r\n"007";1;2.0;\r\n;;;\r\nb;1;-1;'),
        ("qrels.tsv", "1\t007\t2\n1\tb\t-1\n"),
        ("qrels", "1 0 007 2\n1  Q0\tb -1\n1 0 007 2\n"),
        ("qrels.txt", "1 0\t007\t2\n1 0\tb\t-1\n"),
    ],
)
def test_judgments(save, tmp_path, name, content):
    path = save(name, content)
    assert read_judgments(path) == read_judgments(tmp_path) == {"1": {"007": 2, "b": -1}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0 a 1\n1 0 b 0.5\n", "line 2: the grade '0.5'"),
        ("1 0 a 1\n1 0 1\n", "line 2: expected 4"),
        ("1 0 a 1\n1 0 a 2\n", "line 2: .*already has grade 1"),
        ("1 Q0 a 1 9.5 run\n", "line 1: expected a query id"),
        ("", "no judgments"),
    ],
)
def test_bad_judgments(save, content, message):
    with pytest.raises(ReadError, match=message):
        read_judgments(save("qrels", content))


def test_beir_and_trec_forms_agree(shared_data):
    beir, trec = shared_data / "vaswani", shared_data / "vaswani" / "trec"
    assert dict(read_queries(beir)) == dict(read_queries(trec))
    assert read_judgments(beir) == read_judgments(trec)
    assert len(read_judgments(trec)) == len(dict(read_queries(trec))) == 93


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("7 wonders of the world\n8 mile\n", "its id or its first word"),
        ("10:30 train\n11:45 bus\n", "its id or its first word"),
        ("".join(f"{n * 37 % 101} things\n" for n in range(1, 12)), "its id or its first"),
        ("covid19\tA disease\nwhat is flu\tanother\n", "not just an id and a query"),
    ],
)
def test_a_query_s_first_word_is_never_lost(save, content, cause):
    with pytest.raises(ReadError, match=cause):
        list(read_queries(save("a.txt", content)))


def test_a_style_inside_an_unclosed_field_is_no_field(save):
    path = save("a", "<top>\n<num> 1\n<title> the <b>bold</b> query\n<desc> x </desc>\n</top>")
    assert dict(read_queries(path)) == {"1": "the bold query"}
