from pathlib import Path

import pytest

import termspace as ts

FIRMS = "id,name\na,Acme Corp\nb,ACME corp.\nc,Zenith Ltd\nd,Acme Corp Europe\n"


@pytest.fixture
def firms(run):
    Path("firms.csv").write_text(FIRMS)
    return "firms.csv", "--text", "name"


def test_similar(run, firms):
    rows = run("similar", *firms, "a", "--show-text", "-f", "json").json
    assert [(row["rank"], row["id"], row["text"]) for row in rows] == [
        (1, "b", "ACME corp."),
        (2, "d", "Acme Corp Europe"),
    ]
    assert run("similar", *firms, "a", "--min-score", 1, "-f", "json").ids == ["b"]
    assert "'zz'" in run("similar", *firms, "zz").error
    assert "not a cosine" in run("similar", *firms, "a", "-w", "bm25").error


def test_saved_index_with_whole_ids(run):
    ts.Index(["red apple", "sky", "red apple"]).save("x.idx")
    assert run("similar", "x.idx", "0", "-f", "json").ids == [2]
    assert run("duplicates", "x.idx", "--groups", "-f", "json").ids == [0, 2]
    assert "does not keep its texts" in run("duplicates", "x.idx", "--show-text").error
    assert "only RIGHT" in run("join", "x.idx", "x.idx").error
    ts.Index(["red apple", "red apple pie"], store=True).save("kept.idx")
    assert (
        run("similar", "kept.idx", 0, "--show-text", "-f", "json").json[0]["text"].endswith("pie")
    )


def test_duplicates(run, firms):
    rows = run("duplicates", *firms, "-t", 0.5, "-f", "json").json
    assert [row["left"] + row["right"] for row in rows] == ["ab", "ad", "bd"]
    streamed = run("duplicates", *firms, "-t", 0.5, "--stream", "-f", "json").json
    assert sorted(streamed, key=str) == sorted(rows, key=str)
    [row] = run("duplicates", *firms, "--show-text", "-f", "json").json
    assert (row["left_text"], row["right_text"]) == ("Acme Corp", "ACME corp.")
    assert run("duplicates", *firms, "--groups", "-f", "csv").out == "group,id\n1,a\n1,b\n"
    assert run("duplicates", *firms, "-t", 80).status == 2


@pytest.mark.parametrize("flags", [[], ["--groups"], ["--stream"]])
def test_no_duplicates(run, flags):
    Path("two.csv").write_text("text\none\ntwo\n")
    assert run("duplicates", "two.csv", *flags, "--show-text", "-f", "json").json == []


def test_too_many_pairs(run, firms, monkeypatch):
    monkeypatch.setattr("termspace.similarity.duplicates.default_max_pairs", lambda: 2)
    assert "--stream" in run("duplicates", *firms, "-t", 0.5).error


def test_join(run, firms):
    Path("orders.csv").write_bytes(
        "id,buyer\n1,zénith ltd\n2,qqq\n3,=acme crop\n".encode("latin-1")
    )
    left = "orders.csv", "--left-text", "buyer", "--left-encoding", "latin-1"
    ending = run("join", *left, *firms, "--char-ngrams", 3, "--show-text", "-f", "csv")
    rows = [line.split(",") for line in ending.out.splitlines()]
    assert [row[:2] + row[3:] for row in rows[1:]] == [
        ["1", "c", "zénith ltd", "Zenith Ltd"],
        ["3", "a", "'=acme crop", "Acme Corp"],
    ]
    assert "no match for 1 record" in ending.err
    assert run("join", *left, *firms, "--min-score", 1, "-f", "json").json == []
    assert "missing.csv" in run("join", "missing.csv", *firms).error
