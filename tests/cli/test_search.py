import csv
import io
import sys
from pathlib import Path

import numpy as np
import pytest

from termspace import BM25, Index
from termspace._base.plain_text import width


def test_a_source_gives_the_hits_of_its_index(run, plants):
    hits = plants.search("sugar water", weighting=BM25(k1=0.9, b=0.4))
    for path in ("plants.idx", "plants.csv"):
        rows = run("search", path, "sugar", "water", "-f", "json", "-w", "bm25:k1=0.9,b=0.4").json
        assert [(row["id"], np.float32(row["score"])) for row in rows] == list(hits)
        assert [row["rank"] for row in rows] == [1, 2, 3]


@pytest.mark.parametrize("path", ["plants.idx", "plants.csv"])
@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--where year>=2020", {"r 2"}),
        ("--where year>2018 --where year<2020", {"007"}),
        ("--where year=2019 --where year=2021", {"007", "r 2"}),
        ("--where year!=2019", {"r 2", "s3"}),
        ("--where year=", {"s3"}),
        ("--where year!=", {"007", "r 2"}),
        ("--where wild=yes --where seen<2020-01-01", {"007"}),
        ("--require sugar --exclude leaf", {"s3"}),
        ("--require sugar --require light", {"007"}),
        ("--min-score 100", set()),
        ("-k 0", set()),
    ],
)
def test_restrictions(run, plants, path, options, ids):
    assert set(run("search", path, "water", "-f", "json", *options.split()).ids) == ids


def test_a_batch_in_each_format(run):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(0, 60, 5)) for _ in range(200)]
    queries = [f"w{n}" for n in rng.integers(0, 80, 700)]  # several chunks; some find nothing
    index = Index(texts)
    index.save("w.idx")
    expected = [
        (str(number), rank, *hit)
        for number, hits in enumerate(index.search_batch(queries, 3), 1)
        for rank, hit in enumerate(hits, 1)
    ]

    def batch(format):
        return run(
            "search", "w.idx", "--queries", "-", "-k", 3, "-f", format, stdin="\n".join(queries)
        )

    def typed(rows):
        return [(query, int(rank), int(id), np.float32(score)) for query, rank, id, score in rows]

    assert typed(row.values() for row in batch("json").json) == expected
    assert typed(list(csv.reader(io.StringIO(batch("csv").out)))[1:]) == expected
    run_lines = map(str.split, batch("trec").out.splitlines())
    assert typed((q, rank, id, score) for q, _, id, rank, score, _ in run_lines) == expected
    assert len(batch("table").out.splitlines()) == len(expected) + 1


def test_a_run_refuses_an_id_with_a_space(run, plants):
    assert "'r 2'" in run("search", "plants.idx", "root", "-f", "trec").error


def test_shown_columns(run, plants):
    shown = ["--show", "year", "--show", "seen", "--show", "snippet", "--show", "text"]
    [row] = run("search", "plants.idx", "root", "-f", "json", *shown).json
    assert (row["Year"], row["seen"]) == (2021, "2021-11-02")
    assert row["snippet"] == "Root The root drinks water"
    assert row["text"] == "Root\nThe root drinks water"


def test_metadata_does_not_hide_the_score(run):
    Path("a.csv").write_text("id,text,score\na,leaf,5\n")
    [row] = run("search", "a.csv", "leaf", "--show", "score", "-f", "json").json
    assert row["metadata.score"] == 5
    assert 0 < row["score"] < 1


@pytest.mark.parametrize("weighting", ["default", "bm25", "dirichlet"])
def test_explanations_add_up(run, plants, weighting):
    arguments = ["search", "plants.idx", "leaf sugar", "--explain", "-w", weighting]
    rows = run(*arguments, "-f", "json").json
    assert len(rows) == 2
    for row in rows:
        total = sum(part["contribution"] for part in row["explanation"])
        assert total == pytest.approx(row["score"], abs=1e-6)
    assert "query weight  document weight  contribution" in run(*arguments).out


@pytest.mark.parametrize("method", ["rocchio", "rm3"])
def test_feedback(run, plants, method):
    flags = ["--feedback"] if method == "rocchio" else ["--feedback-method", method]
    found = run("search", "plants.idx", "leaf", *flags, "-f", "json").ids
    assert found == plants.search(plants.expand("leaf", method)).ids.tolist()
    assert len(found) > len(plants.search("leaf"))


def test_cards_highlight_on_a_terminal_only(run, plants, monkeypatch):
    score = plants.search("drinks")[0].score
    plain = f"1  r 2  {score:.4f}\n   Root The root drinks water\n"
    assert run("search", "plants.idx", "drinks").out == plain
    assert run("search", "plants.idx", "zebra") == (0, "", "termspace: no hits\n")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "root \x1b[33m\x1b[1mdrinks\x1b[0m water" in run("search", "plants.idx", "drinks").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert run("search", "plants.idx", "drinks").out == plain


@pytest.mark.parametrize("filler", ["word ", "北京烤鸭", "x" * 500 + " ", "\x1b[2J\u202e\x9b\n"])
def test_cards_fit_the_terminal_and_stay_text(run, filler):
    Index([f"{filler * 200} leaf {filler * 200}"], ids=["a\x07b"], store=True).save("x.idx")
    lines = run("search", "x.idx", "leaf").out.splitlines()
    assert lines[0].startswith("1  a\\x07b  ")
    assert all(line.isprintable() and width(line) <= 80 for line in lines)
    assert lines[1].lstrip().startswith("…")
    assert lines[-1].endswith("…")
    assert "leaf" in "".join(lines)


@pytest.mark.parametrize(("bound", "kind"), [("price>95", "number"), ("day<=2024-02-01", "date")])
def test_numbers_and_dates_are_not_compared_as_text(run, bound, kind):
    Path("a.csv").write_text("text,price,day\nleaf,tbd,tbd\nleaf,100,01/05/2024\nroot,9,\n")
    run("index", "a.csv", "-o", "x", "--all-metadata")
    assert f"={kind}" in run("search", "x", "leaf", "--where", bound).error
    assert run("search", "x", "leaf", "--where", "price>m", "-f", "json").ids == ["1"]


@pytest.mark.parametrize(
    "command",
    [
        "search plants.idx leaf",
        "similar plants.idx s3",
        "duplicates plants.idx",
        "cluster plants.idx 2",
        "join plants.csv plants.idx --left-text text",
    ],
)
def test_every_command_refuses_reader_options_on_an_index(run, plants, command):
    assert run(*command.split()).status == 0
    assert "is an index" in run(*command.split(), "--text", "title").error


@pytest.mark.parametrize("path", ["plants.idx", "plants.csv"])
def test_typed_queries_and_pages(run, plants, path):
    def rows(*arguments):
        return run("search", path, *arguments, "-f", "json").json

    def ids(*arguments):
        return [row["id"] for row in rows(*arguments)]

    assert set(ids("water -sugar")) == {"r 2"}
    assert ids("water -sugar", "--plain") == plants.search("water sugar").ids.tolist()
    assert ids("wat", "--prefix") == ids("watre", "--typos") == ids("water")
    assert ids("water", "--sort=-year") == ["r 2", "007", "s3"]
    assert [(r["rank"], r["id"]) for r in rows("water", "--sort=year", "--offset=2")] == [(3, "s3")]
    assert ids("--sort", "year", "--where", "year!=") == ["007", "r 2"]
    assert rows("--count") == [{"count": len(plants)}]
    assert rows("water sugar", "--all", "--count") == [{"count": 2}]
    assert [(r["value"], r["count"]) for r in rows("sugar", "--facet", "year")] == [(2019, 1)]


def test_a_mended_query_is_offered(run, plants):
    assert "did you mean 'water'?" in run("search", "plants.idx", "watre").err
    ended = run("search", "plants.idx", "watre", "-f", "json")
    assert (ended.json, ended.err) == ([], "termspace: no hits; did you mean 'water'?\n")
    assert "did you mean" not in run("search", "plants.idx", "watre -water").err


def test_field_weights_are_given_at_search_time(run, tmp_path):
    documents = [{"title": "leaf", "text": "root"}, {"title": "root", "text": "leaf"}]
    Index(documents, fields={"title": 2, "text": 1}).save(path := tmp_path / "fields.idx")
    for weight, ids in (("2", [0, 1]), ("0.5", [1, 0]), ("0", [1])):
        rows = run("search", str(path), "leaf", "--field", f"title={weight}", "-f", "json").json
        assert [row["id"] for row in rows] == ids
