import pytest

import termspace as ts
from termspace.evaluation import evaluate, write_run
from termspace.readers import read_documents

INDEX = ts.Index(["apple", "pear"])
QUERIES, JUDGMENTS = {"TEST2": "pear"}, {"2": {"1": 1}}


def test_a_searcher_is_evaluated_as_its_index_is():
    given = QUERIES, JUDGMENTS, ["bm25"]
    assert str(evaluate(INDEX.searcher(), *given)) == str(evaluate(INDEX, *given))


def test_pairs_and_records_get_advice(tmp_path):
    with pytest.raises(TypeError, match=r"dict\(...\)"):
        evaluate(INDEX, iter(QUERIES.items()), JUDGMENTS, ["bm25"])
    (tmp_path / "a.csv").write_text("id,text\n1,apple\n")
    with pytest.raises(TypeError, match=r"r.text for r in records"):
        ts.Index(read_documents(tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("ids", "results", "message"),
    [([], 0, "no query ids"), (["a"], 0, "1 query ids, but 0"), (["a"], 3, "1 query ids, but 3")],
)
def test_a_spent_iterator_does_not_replace_a_run(tmp_path, ids, results, message):
    (path := tmp_path / "a.run").write_text("old")
    with pytest.raises(ValueError, match=message):
        write_run(path, iter(ids), INDEX.search_batch(["apple"] * results))
    assert path.read_text() == "old"
