"""Later commands read and rank as the index was built to."""

from pathlib import Path

import pytest

from termspace import BM25, Index


@pytest.fixture
def reviews(run):
    Path("a.csv").write_text("id,name,review,rating,gone\nr1,Kettle,Boils fast,4.7,\n")
    assert (
        run("index", "a.csv", "-o", "x", "--metadata", "rating", "--metadata", "gone").status == 0
    )


def test_add_takes_the_text_columns_of_the_build(run, reviews):
    Path("b.csv").write_text(
        "id,name,review,note\nr2,Pan,Snapped,private\nr3,Pot,5/5,\nr4,Lid,9,\n"
    )
    assert "left out: 'note'" in run("add", "x", "b.csv").err
    assert Index.open("x")["r2"] == "Pan\nSnapped"


def test_a_number_does_not_replace_a_text(run, reviews):
    Path("b.csv").write_text("id,rating\nr1,3.0\n")
    assert "--text" in run("add", "x", "b.csv", "--upsert").error
    assert Index.open("x")["r1"] == "Kettle\nBoils fast"


def test_a_field_that_is_never_filled_is_known(run, reviews):
    assert run("search", "x", "kettle", "--where", "gone=", "-f", "json").ids == ["r1"]
    assert Index.open("x").search("kettle", where={"gone": {"exists": False}}).ids.tolist() == [
        "r1"
    ]


def test_iso_strings_take_a_date_as_a_bound(run):
    Index(["apple"], metadata=[{"at": "2025-01-31T10:00:00Z", "on": "01/02/2025"}]).save("x")
    assert run("search", "x", "apple", "--where", "at<=2025-01-31", "-f", "json").ids == [0]
    assert "as text" in run("search", "x", "apple", "--where", "on<=2025-01-31").error


class Own(BM25):
    pass


def test_an_index_whose_default_is_a_model_of_one_s_own(run):
    Index(["apple", "pear"], weighting=Own()).save("x")
    assert "-w" in run("search", "x", "apple").error
    assert run("search", "x", "apple", "-w", "bm25", "-f", "json").ids == [0]
    assert run("delete", "x", "1").status == run("compact", "x").status == 0
    assert run("combine", "x", "-o", "y").status == 0
    assert "Own" in run("info", "y", "-f", "json").json["weighting"]


def test_delete_suggests_a_file_s_id(run):
    Index(["apple"], ids=["jobs/todo.md"]).save("x")
    assert "mean 'jobs/todo.md'" in run("delete", "x", "notes/jobs/todo.md").error
