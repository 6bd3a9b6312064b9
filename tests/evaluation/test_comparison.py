import ir_measures
import numpy as np
import pytest
import pytrec_eval
from scipy import stats

import termspace as ts
from termspace.evaluation import JudgmentWarning, evaluate, read_dataset, write_run

FRUIT = ["apple apple", "apple pie", "apple pie crust", "sky"]
TRIMMED = ["AP", "AP@5", "nDCG", "nDCG@10", "P@5", "R@20", "RR", "RR@3", "Rprec", "Bpref"]


@pytest.mark.parametrize("measures", [[*TRIMMED, "Success@2", "P(rel=2)@3"], ["SetP", "Judged@9"]])
@pytest.mark.parametrize("weighting", ["bm25", "dirichlet", "bnn.bnn"])
def test_figures_are_those_of_the_whole_run_read_from_its_file(
    dataset, tmp_path, weighting, measures
):
    index, queries, judgments = dataset
    for query in list(judgments)[::2]:  # these can be settled by a shallow search
        judgments[query] = {id: 2 for id, grade in judgments[query].items() if grade == 2}
    batch = index.search_batch(queries.values(), 90, weighting=weighting)
    write_run(tmp_path / "run", queries, batch)
    run = list(ir_measures.read_trec_run(str(tmp_path / "run")))
    result = evaluate(*dataset, weighting, measures=measures, k=90)
    run.sort(key=lambda hit: (hit.score, hit.doc_id))  # as trec_eval orders it, backwards
    run = [hit._replace(score=float(place)) for place, hit in enumerate(run)]
    for name in measures:
        metrics = ir_measures.iter_calc([eval(name, dict(vars(ir_measures)))], judgments, run)
        expected = {metric.query_id: metric.value for metric in metrics}
        assert dict(zip(result.query_ids, result.per_query[name][0], strict=True)) == expected


def test_trec_evals_own_parser_reads_a_run(dataset, tmp_path):
    batch = dataset.index.search_batch(dataset.queries.values(), 5)
    write_run(tmp_path / "run", dataset.queries, batch)
    run = pytrec_eval.parse_run((tmp_path / "run").read_text().splitlines())
    assert [[(id, np.float32(s)) for id, s in hits.items()] for hits in run.values()] == [
        list(hits) for hits in batch
    ]


@pytest.mark.parametrize("id", ["my report", "a\nb", "\x1b[2J"])
def test_an_id_that_would_break_a_run_leaves_the_old_file(tmp_path, id):
    (tmp_path / "run").write_text("old")
    with pytest.raises(ValueError, match="cannot hold the document id"):
        write_run(tmp_path / "run", ["q"], ts.Index(["a"], ids=[id]).search_batch(["a"]))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_ids_match_as_strings_and_only_judged_queries_count():
    queries = {1: "apple", 2: "zebra", 3: "sky"}
    result = evaluate(ts.Index(FRUIT), queries, {"1": {"1": 1, 2: 1}, 2: {0: 1}}, measures="AP")
    assert result.query_ids == ["1", "2"]
    assert result.per_query["AP"][0] == pytest.approx([(1 / 2 + 2 / 3) / 2, 0])


@pytest.mark.parametrize(("relevant", "rank"), [("9", 1), ("2", 2), ("10", 3)])
def test_every_measure_orders_ties_as_trec_eval(relevant, rank):
    index = ts.Index(["apple"] * 3, ids=[2, 10, 9])
    names = ["RR", "RR@10", "AP", "Judged@1", "P@1"]
    means = evaluate(index, {"q": "apple"}, {"q": {relevant: 1}}, measures=names).means
    assert [means[name][0] for name in names] == pytest.approx(
        [1 / rank] * 3 + [int(rank == 1)] * 2
    )


@pytest.mark.parametrize(
    ("asked", "judged"), [("MB051", 51), ("051", 51), ("51", "51.0"), ("51", "MB051")]
)
def test_a_topic_s_number_finds_its_judgments(asked, judged):
    result = evaluate(ts.Index(FRUIT), {asked: "sky", 100: "sky"}, {judged: {3: 1}, 100: {3: 1}})
    assert (result.query_ids, result.means["AP"]) == ([asked, "100"], [1])


@pytest.mark.parametrize(("asked", "judged"), [(["A1", "B1"], "1"), (["A1"], "B1"), (["1"], "q1")])
def test_a_doubtful_number_finds_none(asked, judged):
    with pytest.raises(ValueError, match="no query has judgments"):
        evaluate(ts.Index(FRUIT), dict.fromkeys(asked, "sky"), {judged: {3: 1}})


@pytest.mark.parametrize("ids", [["a", "b", "c"], ["1", "2", "3"], [1, 2, 3]])
def test_a_query_s_own_document_is_no_hit(ids):
    index = ts.Index(["red apple pie", "apple tart", "sky"], ids=ids)
    queries, judgments = {ids[0]: "red apple pie"}, {ids[0]: {ids[1]: 1}}
    result = evaluate(index, queries, judgments, measures="P@1", k=1)
    assert (result.means["P@1"], result.own_documents) == ([1], 1)
    assert evaluate(index, queries, {ids[0]: {ids[0]: 1}}).means["AP"] == [1]


def test_a_document_that_only_shares_a_query_s_number_is_a_hit():
    index = ts.Index(["red apple", "pie crust recipe", "sky"], ids=[1, 2, 3])
    assert evaluate(index, {1: "red apple pie"}, {1: {2: 1}}).means["AP"] == [0.5]


def test_odd_ids_and_grades_do_not_upset_trec_eval():
    index = ts.Index(FRUIT, ids=["a\0x", "a\0y", "\ud800", "my report"])
    judgments = {"\ud800": {"a\0y": 1, "\ud800": 0}, "spam": {"a\0x": -2}}
    result = evaluate(index, dict.fromkeys(judgments, "apple"), judgments)
    assert result.per_query["AP"][0].tolist() == [0.5, 0]


def test_unknown_documents_and_queries_are_reported():
    index = ts.Index(FRUIT)
    with pytest.warns(JudgmentWarning, match="2 of 3 judgments.*'00', '9'"):
        result = evaluate(index, {"q": "apple"}, {"q": {"0": 1, "00": 1, "9": 1}})
    assert result.means["AP"] == pytest.approx([1 / 3])
    with pytest.warns(JudgmentWarning, match="1 of 2 judged queries have no text.*'blank'"):
        evaluate(index, {"q": "apple", "blank": ""}, {"q": {0: 1}, "blank": {0: 1}})
    with pytest.warns(JudgmentWarning, match="not among the queries.*'lost'"):
        assert evaluate(index, {"q": "apple"}, {"q": {0: 1}, "lost": {0: 1}}).means["AP"] == [1]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"judgments": {"q": {"doc0": 1}}}, ValueError, "name 'doc0', and its ids are like 0, 1"),
        ({"judgments": {"Q": {0: 1}}}, ValueError, "no query has judgments.*'q'.*'Q'"),
        ({"judgments": {"q": {0: 0}}}, ValueError, "no grade is above 0"),
        ({"judgments": {"q": {0: 0.5}}}, TypeError, "grades of query 'q' must be an integer"),
        ({"judgments": {"q": {0: 10**9}}}, ValueError, "at most 100,000"),
        ({"judgments": {"q": {0: 1, "0": 2}}}, ValueError, "as a number and as a string"),
        ({"queries": ["apple"]}, TypeError, "queries must be a mapping"),
        ({"measures": "best"}, ValueError, "unknown measure 'best'"),
        ({"measures": "P"}, ValueError, "unknown measure 'P'"),
        ({"measures": "P@0"}, ValueError, "cutoff"),
        ({"measures": []}, ValueError, "at least one measure"),
        ({"measures": "P@3", "k": 2}, ValueError, "needs k"),
        ({"weightings": []}, ValueError, "at least one weighting"),
        ({"test": "z"}, ValueError, "t, wilcoxon, permutation"),
    ],
)
def test_bad_input(change, error, message):
    with pytest.raises(error, match=message):
        evaluate(
            ts.Index(FRUIT), **{"queries": {"q": "apple"}, "judgments": {"q": {0: 1}}} | change
        )


def test_significance_is_scipys(dataset):
    result = evaluate(*dataset, ["bm25", "nnn.nnn", "lnc.ltc"], measures="AP")
    baseline, *others = result.per_query["AP"]
    raw = [stats.ttest_rel(other, baseline).pvalue for other in others]
    assert result.p_values["AP"][1:] == pytest.approx(stats.false_discovery_control(raw))
    assert "Benjamini-Hochberg" in str(result)
    p = {
        test: evaluate(*dataset, ["bm25", "nnn.nnn"], measures="AP", test=test).p_values["AP"][1]
        for test in ("wilcoxon", "permutation")
    }
    assert p["wilcoxon"] == pytest.approx(stats.wilcoxon(others[0], baseline).pvalue)
    assert p["permutation"] < 0.01


@pytest.mark.parametrize("test", ["t", "wilcoxon", "permutation"])
def test_equal_rankings_do_not_differ(dataset, test):
    result = evaluate(*dataset, ["nnn.nnn", "nnn.nnn:log_base=2"], test=test)
    assert result.p_values["AP"] == [None, 1]


def test_a_beir_folder(dataset, beir_folder):
    assert evaluate(*read_dataset(beir_folder)).means == evaluate(*dataset).means
    with pytest.raises(ts.ReadError, match=r"holds no corpus\.jsonl"):
        read_dataset(beir_folder / "qrels")


def test_structured_queries_are_evaluated():
    index = ts.Index(["red apple", "apple red", "pie"], ids=["1", "2", "3"])
    queries = {"1": ts.Phrase("apple red"), "2": ts.parse("+pie -apple")}
    comparison = evaluate(index, queries, {"1": {"2": 1}, "2": {"3": 1}}, measures=["AP"])
    assert comparison.per_query["AP"][0].tolist() == [1, 1]
