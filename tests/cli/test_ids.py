"""The ids that `add` gives to pages and to records without any."""

import shutil
from pathlib import Path

import pytest

from termspace import Index


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def texts(path):
    index = Index.open(path)
    return {id: index[id] for id in index}


def keep_only_the_first_release_s_notes(path):
    index = Index.open(path)
    index.notes = {name: index.notes[name] for name in ("reading", "numbered")}
    index.save()


@pytest.fixture
def notes(run):
    write({"p/n/todo.md": "top", "p/n/jobs/todo.md": "old"})
    assert run("index", "p/n", "-o", "p/i").status == 0
    write({"p/n/jobs/todo.md": "new"})


UPDATED = {"todo.md": "top", "jobs/todo.md": "new"}


@pytest.mark.parametrize("source", ["p/n/jobs/todo.md", "p/n/jobs", "p/n", "p/i/../n/jobs/"])
def test_ids_are_relative_to_the_indexed_folder(run, notes, source):
    assert run("add", "p/i", source, "--upsert").status == 0
    assert texts("p/i") == UPDATED


def test_a_text_file_of_the_folder_is_one_document(run, notes, monkeypatch):
    write({"p/n/jobs/a.txt": "two\nlines"})
    monkeypatch.chdir("p/n/jobs")
    assert run("add", "../../i", "a.txt").status == 0
    assert texts("../../i")["jobs/a.txt"] == "two\nlines"


@pytest.mark.parametrize(
    ("change", "index", "folder"),
    [
        (lambda: shutil.move("p/i", "i"), "i", "p/n"),
        (lambda: shutil.move("p", "q"), "q/i", "q/n"),
        (lambda: shutil.copytree("p", "q"), "q/i", "q/n"),
    ],
)
def test_the_folder_is_found_after_a_move(run, notes, change, index, folder):
    change()
    for _ in range(2):
        assert run("add", index, f"{folder}/jobs", "--upsert").status == 0
        assert texts(index) == UPDATED


def test_a_combined_index_knows_each_folder(run, notes):
    write({"m/a.md": "other"})
    run("index", "m", "-o", "j")
    assert run("combine", "j", "p/i", "-o", "all").status == 0
    assert run("add", "all", "p/n/jobs", "--upsert").status == 0
    assert texts("all") == {"a.md": "other", **UPDATED}


def test_a_file_from_elsewhere_does_not_replace_its_namesake(run, notes):
    write({"m/todo.md": "other", "m/fresh.md": "fresh"})
    for options in ([], ["--upsert"]):
        assert run("add", "p/i", "m/fresh.md", *options).status == 0
    assert "--root" in run("add", "p/i", "m/todo.md", "--upsert").error
    assert "not inside" in run("add", "p/i", "m/todo.md", "--root", "p").error
    assert run("add", "p/i", "m/todo.md", "--upsert", "--root", "m").status == 0
    assert texts("p/i") == {"jobs/todo.md": "old", "fresh.md": "fresh", "todo.md": "other"}


def test_an_index_that_noted_no_folder(run, notes):
    keep_only_the_first_release_s_notes("p/i")
    write({"p/n/jobs/fresh.md": "fresh"})
    assert run("add", "p/i", "p/n/jobs/fresh.md").status == 0
    assert "--root" in run("add", "p/i", "p/n/jobs", "--upsert").error
    assert run("add", "p/i", "p/n/jobs/todo.md", "--upsert").status == 0
    assert texts("p/i") == {"fresh.md": "fresh", **UPDATED}


def test_records_are_numbered_by_their_file_s_path(run):
    write({"parts/a.csv": "text\nleaf\n"})
    run("index", "parts", "-o", "x")
    write({"parts/more/a.csv": "text\nroot\n"})
    run("add", "x", "parts/more/a.csv")
    run("add", "x", "parts/more")
    assert list(Index.open("x")) == ["a.csv:1", "more/a.csv:1", "more/a.csv:2"]


@pytest.mark.parametrize("way", ["command", "python", "old notes", "combined"])
def test_a_deleted_number_never_returns(run, way):
    write({"a.txt": "leaf\nroot\n"})
    run("index", "a.txt", "-o", "x")
    if way == "old notes":
        keep_only_the_first_release_s_notes("x")
    if way == "python":
        index = Index.open("x")
        index.delete(["2"])
        index.save()
    else:
        run("delete", "x", "2")
    if way == "combined":
        Index(store=True).save("empty")
        assert run("combine", "empty", "x", "-o", "x", "--overwrite").status == 0
    run("compact", "x")
    run("add", "x", "a.txt")
    assert list(Index.open("x")) == ["1", "3", "4"]
    run("delete", "x", "1", "3", "4")
    run("add", "x", "a.txt")
    assert list(Index.open("x")) == ["5", "6"]
