"""What the commands say about a source that they have read."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("command", ["index a.csv -o a.idx", "search a.csv boils"])
def test_the_header_and_the_columns_are_named(run, command):
    Path("a.csv").write_text("Reviews\nid,name,review,stars\n1,Kettle,boils quickly,4\n")
    err = run(*command.split()).err
    assert "a.csv: header: line 2" in err
    assert "a.csv: id: 'id'; text: 'name', 'review'; left out: 'stars'" in err


def test_a_word_of_a_review_is_found(run):
    Path("a.csv").write_text("id,name,review\n1,Kettle,boils quickly\n2,Pot,leaks\n")
    assert run("search", "a.csv", "boils", "-f", "json").ids == ["1"]


def test_nothing_is_said_where_nothing_was_chosen(run):
    Path("a.csv").write_text("id,text\n1,leaf\n")
    assert run("search", "a.csv", "leaf").err == ""


def test_each_file_in_another_encoding_is_named(run):
    Path("notes").mkdir()
    for name, encoding in {"a.txt": "latin-1", "b.txt": "utf-8", "c.txt": "latin-1"}.items():
        Path("notes", name).write_text("café", encoding)
    ending = run("search", "notes", "café", "-f", "json")
    assert ending.ids == ["b.txt"]
    assert "a.txt: not utf-8" in ending.err
    assert "c.txt: not utf-8" in ending.err
    assert len(run("search", "notes", "café", "-f", "json", "--encoding", "cp1252").ids) == 3
