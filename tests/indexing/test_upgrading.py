"""An upgraded index is a new index of the same documents, under the same ids."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import termspace as ts
from termspace.cli.commands.upgrade import command
from termspace.indexing import building, chunks
from termspace.segments.verify import verify

RELEASED = Path(__file__).parents[1] / "formats" / "version-1"


def contents(index):
    return [(id, index[id], index.metadata(id)) for id in index], index.notes, index.weighting


def test_version_1_gains_all_that_a_new_index_has(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "index")
    old = ts.Index.open(folder)
    assert not old.positions
    assert CliRunner().invoke(command, [str(folder)]).exit_code == 0
    new = ts.Index.open(folder)
    assert contents(new) == contents(old)
    assert new.positions and new.analyzer == old.analyzer.upgraded() != old.analyzer
    snapshot = new.searcher().snapshot
    verify(snapshot, "it")
    assert snapshot.terms_of_words(["apples", "pears"]) == [["appl"], []]
    options = {"analyzer": new.analyzer, "fields": new.fields, "weighting": new.weighting}
    fresh = ts.Index([old[id] for id in old], ids=old.ids, **options)
    assert new.search("apple 北京").scores.tolist() == fresh.search("apple 北京").scores.tolist()


@pytest.mark.parametrize("gone", [[0, 8, 39], range(40)])
def test_default_ids_go_on_from_where_they_were(tmp_path, monkeypatch, gone):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 7)
    texts = [f"all w{number}" if number % 5 else ["A", "list"] for number in range(40)]
    rows = [{"n": number, "last": number == 39 or None} for number in range(40)]
    old = ts.Index(texts, metadata=rows, store=True, positions=False, weighting="tfidf")
    old.notes = {"mine": [1]}
    old.save(tmp_path)
    old.delete(gone)
    old.save()
    ts.Index.upgrade(tmp_path)
    new = ts.Index.open(tmp_path)
    assert new.positions and contents(new) == contents(old)
    assert not new.search("all", where={"last": True})
    new.add(["more"])
    assert new.search("more").ids.tolist() == [40]


def test_without_stored_text_nothing_changes(tmp_path):
    ts.Index(["one"]).save(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match="no stored text"):
        ts.Index.upgrade(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_another_writers_change_is_not_lost(tmp_path, monkeypatch):
    index, stage = ts.Index(["one"], store=True), building.stage
    index.save(tmp_path)
    index.add(["two"])
    monkeypatch.setattr(building, "stage", lambda *given: (stage(*given), index.save()))
    with pytest.raises(ts.ConflictError):
        ts.Index.upgrade(tmp_path)
    assert len(ts.Index.open(tmp_path)) == 2
