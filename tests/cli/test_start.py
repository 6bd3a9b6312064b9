"""Shell completion, and what one query imports."""

import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("s", ["plain,search", "plain,similar", "plain,sync"]),
        ("index n --exc", ["plain,--exclude-files"]),
        ("search x leaf -f js", ["plain,json", "plain,jsonl"]),
        ("sync no", ["file,no"]),
        ("index a b -o no", ["file,no"]),
        ("search x --queries no", ["file,no"]),
        ("search x le", []),
        ("unknown x --fo", []),
    ],
)
def test_completion(run, monkeypatch, typed, offered):
    monkeypatch.setenv("_TERMSPACE_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"termspace {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    ended = run()
    assert (ended.status, ended.out.split(), ended.err) == (0, offered, "")


def loaded(start, *arguments):
    """The modules that a search imports beyond NumPy's, ours without the package's name."""

    def imported(err):
        return set(re.findall(r"^import '([\w.]+)'", err.decode(), re.MULTILINE))

    out, err = start("search", "plants.idx", *arguments, PYTHONVERBOSE="1").communicate()
    assert b"007" in out
    numpy = subprocess.run([sys.executable, "-v", "-c", "import numpy"], capture_output=True)
    return {name.removeprefix("termspace.") for name in imported(err) - imported(numpy.stderr)}


def among(names, modules):
    return {name for name in names if f"{name}.".startswith(tuple(f"{m}." for m in modules))}


OTHER_FEATURES = (
    *("indexing.writer", "indexing.chunks", "indexing.merge", "indexing.format1"),
    *("query.values", "query._nodes", "search.pages", "search.explanation", "columns.filters"),
    *("columns.facets", "columns.gathered", "scoring.structured", "scoring.fields"),
    *("similarity", "expansion", "evaluation", "readers.documents", "readers.formats.pages"),
    *("tqdm", "filelock", "wcmatch", "tempfile", "html", "csv"),
)


def test_one_query_imports_only_what_it_runs(plants, start):
    """No module is slow to import, but together they are most of a query's time."""
    names = loaded(start, "leaf")
    assert {"index", "search.snippets", "click"} <= names
    assert not among(names, (*OTHER_FEATURES, "readers.source", "cli.encoders", "logging"))
    assert len(names) < 230  # about 190 under Python 3.11


def test_a_file_of_queries_imports_only_its_reader(plants, start):
    Path("queries.txt").write_text("leaf\nsugar\n")
    names = loaded(start, "--queries", "queries.txt", "-f", "json")
    assert "readers.query_lines" in names
    assert not among(names, OTHER_FEATURES)


def test_a_query_with_syntax_imports_the_parser(plants, start):
    assert "query._parser" in loaded(start, '"makes sugar"')


def test_a_program_that_calls_main_keeps_its_own_ending():
    script = """
import contextlib, sys, termspace.cli
sys.argv[1:] = ["search"]
with contextlib.suppress(SystemExit):
    termspace.cli.main(["search", "--help"])
sys.exit(7)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 7


def test_a_model_of_ones_own_keeps_what_it_wrote(plants, start):
    Path("mine.py").write_text(
        "import termspace\nlog = open('log', 'w')\nlog.write('kept')\n"
        "class Mine(termspace.BM25): ...\n"
    )
    Path("queries.tsv").write_text("1\tleaf\n")
    Path("qrels").write_text("1 0 007 1\n")
    judged = "--queries", "queries.tsv", "--qrels", "qrels"
    process = start("evaluate", "plants.idx", *judged, "-w", "mine.py:Mine")
    _, err = process.communicate()
    assert (process.returncode, Path("log").read_text()) == (0, "kept"), err
