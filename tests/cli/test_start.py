"""Shell completion, and what one query imports."""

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


def test_one_query_imports_no_reader_builder_or_encoder(plants, start):
    out, err = start("search", "plants.idx", "leaf", PYTHONPROFILEIMPORTTIME="1").communicate()
    loaded = {line.rpartition("|")[2].strip() for line in err.decode().splitlines()}
    assert b"007" in out
    assert "termspace.index" in loaded
    unneeded = ("readers", "indexing.building", "cli.encoders", "evaluation", "similarity")
    assert loaded.isdisjoint([*(f"termspace.{name}" for name in unneeded), "tqdm", "filelock"])
