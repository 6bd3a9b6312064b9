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


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "\ufeffcafé leaf\r\nroot\r\n\r\n"),
        ("q.txt", "1\tcafé leaf\n2\troot\n"),
        ("q.tsv", "1\tcafé leaf\n2\troot\n"),
        ("q.csv", "Query ID;Title;Query\n1;x;café leaf \n2;y;root\n"),
        ("q", '{"_id": 1, "text": "café leaf"}\n{"_id": 2, "text": "root"}'),
        ("topics.1-2", "\n" + CLASSIC),
    ],
)
def test_queries(save, name, content):
    assert dict(read_queries(save(name, content))) == {"1": "café leaf", "2": "root"}


def test_topic_fields(save):
    queries = read_queries(save("topics", CLASSIC), text=["title", "desc"])
    assert next(queries) == ("1", "café leaf\nIs 1 < 2?")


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
