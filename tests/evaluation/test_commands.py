import json

import pytest

import termspace as ts
from termspace.cli.app import run
from termspace.evaluation import evaluate, grid, tune

OWN_MODEL = """
import termspace as ts

class Power(ts.Weighting):
    power: float = 1.0

    def query_weights(self, terms):
        return terms.tf

    def document_weights(self, terms):
        return terms.tf**self.power
"""


@pytest.fixture
def termspace(capsys, beir_folder, dataset, monkeypatch):
    monkeypatch.chdir(beir_folder.parent)
    dataset.index.save("saved.idx")
    (beir_folder.parent / "own.py").write_text(OWN_MODEL)

    def call(line, status=0):
        assert run(line.split()) == status, capsys.readouterr().err
        return capsys.readouterr()

    return call


def test_evaluate(termspace, dataset, tmp_path):
    expected = evaluate(*dataset, ["bm25", "lnc.ltc:slope=0.5"])
    options = "-w bm25 -w lnc.ltc:slope=0.5"
    assert termspace(f"evaluate beir {options} --runs runs").out == f"{expected}\n"
    runs = sorted((tmp_path / "runs").iterdir())
    assert [file.name for file in runs] == ["1-bm25.run", "2-lnc.ltc_slope=0.5.run"]
    best = dataset.index.search(dataset.queries["q0"], weighting="bm25")[0]
    assert runs[0].read_text().startswith(f"q0 Q0 {best.id} 1 ")
    files = "--queries beir/queries.jsonl --qrels beir/qrels/test.tsv"
    rows = json.loads(termspace(f"evaluate saved.idx {files} {options} -f json").out)
    assert [row["AP"] for row in rows] == pytest.approx(expected.means["AP"])


def test_judgments_that_match_no_document_are_reported(termspace, tmp_path):
    (tmp_path / "qrels").write_text("q0 0 d1 1\nq0 0 lost 1\n")
    assert "warning: 1 of 2 judgments" in termspace("evaluate beir --qrels qrels").err
    (tmp_path / "qrels").write_text("q0 0 lost 1\n")
    assert "no relevant document is in" in termspace("evaluate beir --qrels qrels", 1).err


def test_a_run_leaves_out_a_query_s_own_document(termspace, texts, tmp_path):
    (tmp_path / "queries").write_text(f"d1\t{texts['d1']}\n")
    (tmp_path / "qrels").write_text("d1 0 d2 1\n")
    out = termspace("evaluate beir --queries queries --qrels qrels --runs runs -k 5 -m AP").out
    assert "own document is left out: 1" in out
    hits = [line.split()[2] for line in (tmp_path / "runs/1-bm25.run").read_text().splitlines()]
    assert len(hits) == 5
    assert "d1" not in hits


def test_a_query_has_one_id_in_every_command(termspace, tmp_path):
    (tmp_path / "queries").write_text("10001:w7\n10002:w9\n")
    (tmp_path / "qrels").write_text("10001 0 d1 1\n10002 0 d2 1\n")
    searched = termspace("search saved.idx --queries queries -k 1000 -f trec").out
    termspace("evaluate saved.idx --queries queries --qrels qrels --runs runs")
    assert searched.replace("termspace", "1-bm25") == (tmp_path / "runs/1-bm25.run").read_text()


def test_tune_saves_its_winner(termspace, dataset):
    expected = tune(*dataset, grid("bm25:b=0:1:0.5"))
    assert (
        termspace("tune saved.idx --queries beir -w bm25:b=0:1:0.5 --save").out == f"{expected}\n"
    )
    assert ts.Index.open("saved.idx").weighting == expected.best


def test_length_bias(termspace, tmp_path):
    rows = json.loads(termspace("length-bias beir --buckets 4 -o bias.svg -f json").out)
    assert len(rows) == 4
    assert sum(row["lnc.ltc"] for row in rows) == pytest.approx(1)
    assert "<svg" in (tmp_path / "bias.svg").read_text()


def test_axioms(termspace):
    shown = termspace("axioms saved.idx -w pivoted --trials 500").out
    assert shown.count("no violation found") == shown.count("query: ") == 3
    rows = json.loads(termspace("axioms beir -w own.py:Power:power=0.5/2 --trials 200 -f json").out)
    assert [(row["weighting"], row["TFC2"]) for row in rows] == [
        ("Power(power=0.5)", 0),
        ("Power(power=2.0)", 1),
    ]
    assert all(0 < row["MAP"] < 1 for row in rows)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate saved.idx", "Give --queries and --qrels"),
        ("axioms saved.idx --qrels beir", "Give --queries and --qrels"),
        ("evaluate beir -w bm25:b=2", "b must be in [0, 1]"),
        ("evaluate beir -w own.py:Nothing", "no subclass of Weighting named Nothing"),
        ("evaluate beir -w lost.py:Power", "No such file"),
        ("tune beir --save", "needs a saved index"),
        ("tune saved.idx --queries beir -w own.py:Power --save", "holds no code"),
    ],
)
def test_wrong_usage(termspace, line, message):
    assert message in termspace(line, 2).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_numbered_topics_in_any_encoding(termspace, tmp_path, encoding):
    ts.Index(["apple", "pear"], ids=["a", "p"]).save("fruit")
    (tmp_path / "topics").write_text("2 pear\n1 apple\n", encoding)
    (tmp_path / "qrels").write_text("1 0 a 1\n2 0 p 1\n3 0 p 1\n", encoding)
    line = f"evaluate fruit --queries topics --qrels qrels --encoding {encoding}"
    out, err = termspace(f"{line} -m AP -m NumQ -m NumRel -f json")
    assert [json.loads(out)[0][name] for name in ("AP", "NumQ", "NumRel")] == [1, 2, 2]
    assert "1 judged query is" in err
    assert "Totals, not means: NumQ" in termspace(f"{line} -m NumQ").out
    assert "for --query-id" in termspace(f"{line} --query-id nope", 1).err
    assert "is an index" in termspace(f"{line} --text title", 2).err


@pytest.mark.parametrize(
    ("code", "cause"), [("\ndef (", "line 2"), ("import no_such_module", "ModuleNotFoundError")]
)
def test_a_fault_in_the_user_s_file_is_called_theirs(termspace, tmp_path, code, cause):
    (tmp_path / "m.py").write_text(code)
    err = termspace("evaluate beir -w m.py:M", 2).err
    assert "m.py cannot be run" in err
    assert cause in err
