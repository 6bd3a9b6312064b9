"""Searching folders of notes, and the slips that would otherwise pass in silence."""

import os
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from termspace.cli.commands import search


@pytest.fixture(autouse=True)
def notes(run):
    for name in ("n/a/x.md", "n/ab/y.md", "n/c/z.txt", "m/-w.md"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text("# Plant\nleaf\n")
    assert run("index", "n", "-o", "i").status == 0


@pytest.mark.parametrize(
    ("conditions", "ids"),
    [
        (["path^=a/"], ["a/x.md"]),
        (["path^=a"], ["a/x.md", "ab/y.md"]),
        (["path^=a/", "path^=c/"], ["a/x.md", "c/z.txt"]),
        (["path^=a/", "path^=c/", "suffix=txt"], ["c/z.txt"]),
        (["path^=a/", "path^=c/", "suffix^=m"], ["a/x.md"]),
    ],
)
def test_a_folder_is_a_filter(run, conditions, ids):
    options = [f"--where={each}" for each in conditions]
    assert sorted(run("search", "i", "leaf", *options, "-f", "json").ids) == ids


def test_only_strings_have_a_start(run):
    assert "'size' is a number" in run("search", "i", "leaf", "--where", "size^=1").error


def test_hits_in_changed_files_are_told_of(run):
    assert run("search", "i", "leaf").err == ""
    os.utime("n/a/x.md", (0, os.path.getmtime("n/a/x.md") + 1))
    os.remove("n/c/z.txt")
    assert "(and 1 more): changed or gone" in run("search", "i", "leaf").err
    run("sync", "i")
    assert run("search", "i", "leaf").err == ""


def test_a_location_is_never_an_option(run, monkeypatch):
    monkeypatch.chdir("m")
    assert run("search", ".", "leaf").out.split()[1] == os.path.join(".", "-w.md:2")


def test_what_only_looks_like_a_field_is_told_of(run):
    assert "--where suffix=" in run("search", "i", "leaf suffix:md").err
    assert "--field title=3" in run("search", "i", "leaf title:plant").err
    assert "--field title=3" in run("search", "n", "leaf", "--field", "title=2").error
    assert run("search", "i", "leaf std::size size::x").err == ""
    assert run("search", "i", "leaf suffix:md", "--plain").err == ""


def test_a_title_field_alone_is_told_of(run):
    assert "text is left out" in run("index", "n", "-o", "j", "--field", "title=3").err
    assert "note" not in run("index", "n", "-o", "k", "--field", "title=3", "--text", "text").err
    assert run("search", "k", "leaf title:plant").err == ""


def test_a_second_source_is_told_of(run):
    assert "m is taken as a word" in run("search", "n", "m", "leaf").err
    assert run("search", "i", "m", "leaf").err == ""


def test_an_option_that_was_not_typed_is_not_blamed(run):
    assert "no column 'year'; there are" in run("search", "n", "leaf", "--facet", "year").error


@pytest.mark.parametrize(
    ("words", "start", "offered"),
    [
        ("i leaf --facet", "s", ["suffix", "size", "stamp"]),
        ("i --show", "l", ["location"]),
        ("absent --sort", "", []),
        ("n --input-format", "js", ["jsonl", "json"]),
    ],
)
def test_values_are_completed(words, start, offered):
    completions = ShellComplete(search.command, {}, "search", "").get_completions
    assert [each.value for each in completions(words.split(), start)] == offered
