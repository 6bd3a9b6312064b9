"""index, add, delete, compact, info and check."""

import json
from pathlib import Path

import numpy as np
import pytest

from termspace import BM25, Analyzer, Index, storage
from termspace.storage.bundle import Bundle


def test_index_keeps_its_options(run, plants):
    Path("stop").write_text("the\nand\n")
    options = (
        "--stemmer english --stopwords stop --ngrams 2 --fold-accents -w bm25:b=0.5 --no-store"
    )
    fields = "--field title=3 --text text"
    assert run("index", "plants.csv", "-o", "x", *options.split(), *fields.split()).status == 0
    index = Index.open("x")
    assert index.analyzer == Analyzer("english", ["the", "and"], 2, fold_accents=True)
    assert (index.weighting, index.fields, index.store) == (
        BM25(b=0.5),
        {"text": 1, "title": 3},
        False,
    )
    assert run("search", "x", "cafes").out.startswith("1  s3")
    assert "--no-store" in run("search", "x", "leaf", "--show", "text").error
    assert (
        run("add", "x", "-", "--input-format", "csv", stdin="id,TITLE,text\nb,Bud,\n").status == 0
    )
    assert run("search", "x", "bud", "-f", "json").ids == ["b"]


def test_skipped_files_are_counted_and_an_index_is_not_read(run):
    Path("notes").mkdir()
    for name in ("a.txt", "b.png", "c.png"):
        Path("notes", name).write_text("leaf")
    run("index", "notes", "-o", "notes/idx")
    err = run("index", "notes", "-o", "notes/idx", "--overwrite").err
    assert "skipped 2 such as notes/b.png: unknown format" in err
    assert "idx: an index" in err
    assert list(Index.open("notes/idx")) == ["a.txt"]


@pytest.mark.parametrize("command", ["index {} -o plants.idx --overwrite", "add plants.idx {}"])
@pytest.mark.parametrize("source", ["bad.jsonl", "- --input-format jsonl"])
@pytest.mark.parametrize(
    ("last", "cause"),
    [('{"id": "n7", "text": "x"}', "line 5001: the id 'n7' was"), ("{", "line 5001: invalid JSON")],
)
def test_a_bad_record_is_named_and_changes_nothing(run, plants, command, source, last, cause):
    content = "".join(json.dumps({"id": f"n{n}", "text": "x"}) + "\n" for n in range(5000)) + last
    Path("bad.jsonl").write_text(content)
    assert cause in run(*command.format(source).split(), stdin=content).error
    assert list(Index.open("plants.idx")) == list(plants)


def test_a_failed_first_build_is_not_taken_for_a_source(run):
    Path("bad.csv").write_text("id,text\na,leaf\na,root\n")
    assert "line 3" in run("index", "bad.csv", "-o", "x").error
    assert "has not finished" in run("search", "x", "leaf").error


def test_an_empty_source_does_not_replace_an_index(run, plants):
    Path("empty.csv").write_text("id,text\n")
    assert "no documents" in run("index", "empty.csv", "-o", "plants.idx", "--overwrite").error
    assert len(Index.open("plants.idx")) == 3


def test_add_and_upsert_keep_the_index_s_metadata(run, plants):
    Path("more.csv").write_text("ID,text,YEAR,seen,other\n007,A new leaf,2024,43538,x\nb,Bud,,,y\n")
    assert "--upsert" in run("add", "plants.idx", "more.csv").error
    assert (
        "added 1 document, replaced 1; 4 in all"
        in run("add", "plants.idx", "more.csv", "--upsert").err
    )
    index = Index.open("plants.idx")
    assert index["007"] == "A new leaf"
    assert index.metadata("007") == {"Year": 2024, "seen": plants.metadata("007")["seen"]}


def test_add_reads_as_index_did(run):
    Path("k.csv").write_text("sku;title;text;price\nA7;leaf;secret;1,5\nB2;root;secret;2\n")
    options = "--id sku --text title --metadata price --decimal ,"
    assert run("index", "k.csv", "-o", "x", *options.split()).status == 0
    watcher, index = Index.open("x"), Index.open("x")
    index.delete(["B2"])
    index.weighting = "bm25"
    index.compact()
    index.save()
    watcher.refresh()
    watcher.save("copy")
    for path in ("x", "copy"):
        assert "'A7' is in the index" in run("add", path, "k.csv").error
        assert run("add", path, "k.csv", "--upsert").status == 0
        index = Index.open(path)
        assert {id: index[id] for id in index} == {"A7": "leaf", "B2": "root"}
        assert index.metadata("A7") == {"price": 1.5}
    Path("other.csv").write_text("code,title\nC1,bud\n")
    assert "the index supplied --id" in run("add", "x", "other.csv").error
    assert run("add", "x", "other.csv", "--id", "code").status == 0


def test_documents_are_not_numbered_among_the_user_s_ids(run, plants):
    Path("more.txt").write_text("bud\n")
    Index(["leaf", "root"], ids=[9, 4]).save("python")
    run("index", "more.txt", "-o", "mixed")
    assert run("add", "mixed", "plants.csv").status == 0
    for path in ("plants.idx", "python", "mixed"):
        assert "ids of your own" in run("add", path, "more.txt").error


@pytest.mark.parametrize(("start", "new"), [(["a", "b"], [2, 3, 4, 5]), ([], ["3", "4"])])
def test_documents_without_ids_are_numbered_on(run, start, new):
    Index(start).save("x")
    Path("more.txt").write_text("bud\nseed\n")
    assert run("add", "x", "more.txt").status == run("add", "x", "more.txt").status == 0
    assert list(Index.open("x"))[2:] == new
    assert "--upsert needs ids" in run("add", "x", "more.txt", "--upsert").error


def test_a_folder_without_ids_is_numbered_on(run):
    Path("parts").mkdir()
    Path("parts/a.csv").write_text("text\nleaf\n")
    run("index", "parts", "-o", "x")
    run("add", "x", "parts")
    assert list(Index.open("x")) == ["a.csv:1", "a.csv:2"]


def test_typed_ids_on_an_index_of_integers(run):
    Index(["leaf", "root", "stem"], ids=[7, -3, 2**62]).save("x")
    assert "whole numbers" in run("delete", "x", "007").error
    assert "8" in run("delete", "x", "7", "8").error
    assert run("add", "x", "-", "--input-format", "csv", stdin="id,text\n5,bud\n").status == 0
    assert (
        "deleted 3 documents"
        in run("delete", "x", "--from", "-", "--", -3, 7, stdin=f"7\n{2**62}\n").err
    )
    assert list(Index.open("x")) == [5]


def test_upsert_into_an_index_that_numbers_itself(run):
    Index(["leaf", "root"], store=True).save("x")
    Path("fix.csv").write_text("id,text\n0,bud\n")
    assert "--upsert" in run("add", "x", "fix.csv").error
    assert run("add", "x", "fix.csv", "--upsert").status == 0
    assert Index.open("x")[0] == "bud"


def test_index_makes_one_commit(run, monkeypatch):
    commit, notes = storage.commit, []

    def watched(folder, content, *rest, **options):
        notes.append(content["notes"])
        return commit(folder, content, *rest, **options)

    monkeypatch.setattr(storage, "commit", watched)
    Path("k.csv").write_text("sku,text\nA7,leaf\n")
    assert run("index", "k.csv", "-o", "x", "--id", "sku").status == 0
    assert [(each["reading"], each["numbered"]) for each in notes] == [({"id": "sku"}, False)]


def test_compact_purges_what_was_deleted(run):
    def holds_the_word():
        return any(b"zzsecret" in file.read_bytes() for file in Path("x").rglob("*.*"))

    Index(["zzsecret", *(f"leaf {number}" for number in range(100))]).save("x")
    run("delete", "x", 0)
    hits = run("search", "x", "leaf 7", "-f", "json").json
    assert holds_the_word()
    assert run("compact", "x").status == 0
    assert not holds_the_word()
    assert run("search", "x", "leaf 7", "-f", "json").json == hits


def test_info(run):
    Index(["a b a", "b c", "d"]).save("x")
    run("delete", "x", 2)
    facts = run("info", "x", "-f", "json").json
    assert [facts[name] for name in ("documents", "terms", "tokens", "postings")] == [2, 3, 5, 4]
    assert run("info", "x").out.split()[:4] == ["documents", "2", "tokens", "5"]
    run("delete", "x", 0, 1)
    assert run("info", "x", "-f", "json").json["terms"] == run("check", "x").status == 0


def test_check_names_a_damaged_file(run, plants):
    assert run("check", "plants.idx") == (0, "plants.idx is sound: 3 documents\n", "")
    [file] = Path("plants.idx").glob("*.tsbundle")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert file.name in run("check", "plants.idx").error
    Path("plants.idx/termspace-manifest.json").unlink()
    assert "termspace-manifest.json" in run("search", "plants.idx", "leaf").error


@pytest.mark.parametrize("fault", ["one id", "lengths", "stored text"])
def test_check_finds_what_checksums_cannot(run, fault):
    Index(["leaf", "root"], ids=[1, 3], store=True).save("x")
    commit = storage.load("x")
    (bundle,) = commit.bundles.values()
    name = {"one id": "ids.values", "lengths": "documents.length", "stored text": "texts.data"}[
        fault
    ]
    array = bundle.arrays[name]
    forged = {**bundle.arrays, name: np.full_like(array, array[0] + 1)}
    bundles = [Bundle(forged, bundle.name, bundle.facts)]
    storage.commit("x", commit.content, bundles, base=None, overwrite=True)
    assert len(Index.open("x")) == 2
    assert fault in run("check", "x").error


def test_a_field_that_has_only_held_nulls(run, tmp_path):
    path, source = tmp_path / "nulls.idx", tmp_path / "more.csv"
    Index(["apple"], ids=["a"], metadata=[{"year": None}]).save(path)
    search = ("search", path, "apple", "--format", "json", "--where")
    assert run(*search, "year=").ids == ["a"]
    source.write_text("id,text,year\nb,apple,2024\n")
    run("add", path, source)
    assert run(*search, "year>999").ids == ["b"]


def test_the_code_tokenizer_is_kept_for_adds(run):
    Path("a.txt").write_text("class ThreadPool\n")
    Path("b.txt").write_text("class ProcessPool\n")
    assert run("index", "a.txt", "-o", "x", "--tokenizer", "code").status == 0
    assert run("add", "x", "b.txt").status == 0
    assert len(Index.open("x").search("pool")) == 2
