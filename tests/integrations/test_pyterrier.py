import pandas as pd
import pyterrier as pt
import pytest

import termspace as ts
from termspace.integrations.pyterrier import Retriever

TEXTS = ["red apple pie", "green apple tart with cream", "blue sky", "deep blue sea"]
TOPICS = pd.DataFrame(
    {"qid": ["1", "2", "3"], "query": ["apple: (tart", "zebra", "blue?"], "note": [7, 8, 9]},
    index=[5, 0, 0],
)


@pytest.mark.parametrize("ids", [None, ["007", "b", "c", "d"]])
@pytest.mark.parametrize("copies", [1, 3])
def test_results_are_the_index_s(ids, copies):
    index, topics = ts.Index(TEXTS, ids=ids), pd.concat([TOPICS] * copies)
    found = Retriever(index)(topics)
    assert list(found.columns) == ["qid", "query", "note", "docno", "score", "rank"]
    assert list(found.itertuples(False, None)) == [
        (*topic, str(hit.id), hit.score, rank)
        for topic in topics.itertuples(False, None)
        for rank, hit in enumerate(index.search(topic[1], weighting="bm25"))
    ]


def test_an_experiment_runs_without_java():
    index = ts.Index(TEXTS)
    qrels = pd.DataFrame({"qid": ["1", "3"], "docno": ["1", "3"], "label": [1, 1]})
    systems = [Retriever(index, "bm25"), Retriever(index) % 1]
    table = pt.Experiment(systems, TOPICS.iloc[[0, 2]], qrels, ["recip_rank"])
    assert table["recip_rank"].tolist() == [0.75, 0.5]
    assert table["name"][0] == "termspace(bm25)"
    assert not pt.java.started()


def test_a_cutoff_is_fused():
    whole = Retriever(ts.Index(TEXTS))
    fused = (whole % 1).compile()
    assert (fused.num_results, whole.num_results) == (1, 1000)
    assert fused(TOPICS)["docno"].tolist() == ["1", "2"]


def test_weighted_terms_and_options():
    index = ts.Index(TEXTS)
    topics = pd.DataFrame({"qid": ["1"], "query_toks": [{"apple": 1.0, "sea": 9.0}]})
    found = Retriever(index, options={"exclude": "red"})(topics)
    assert found["docno"].tolist() == ["3", "1"]


def test_filters_hold_for_every_call_and_after_fusing():
    retriever = Retriever(ts.Index(TEXTS), options={"exclude": iter(["tart", "sky"])})
    for each in (retriever, retriever, (retriever % 1).compile()):
        assert each(TOPICS)["docno"].tolist() == ["0", "3"]


def test_no_queries_and_wrong_columns():
    retriever = Retriever(ts.Index(TEXTS))
    assert retriever(TOPICS[:0]).shape == (0, 6)
    with pytest.raises(pt.validate.InputValidationError):
        retriever(TOPICS[["qid"]])
