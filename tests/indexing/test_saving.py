"""Saving through `Index`: kills, failures, damage, and several writers."""

import errno
import itertools
import os
import pickle
import random
import shutil
import signal
import time
import timeit
from unittest import mock

import pytest
from faults import inject

import termspace as ts
from termspace.scoring.scorer import Scorers
from termspace.storage.layout import LOCK

KEPT = 12


def text(number):
    return f"all n{number} " + "some " * (number % 5)


def at_step(step):
    """What an index holds after `step` calls of `advance`."""
    ids = range(step, step + KEPT)
    return ts.Index(map(text, ids), ids=ids, metadata=[{"n": id} for id in ids], store=True)


def advance(index):
    first = int(index.ids[0])
    index.add([text(first + KEPT)], ids=[first + KEPT], metadata=[{"n": first + KEPT}])
    index.delete([first])


def whole_step(folder):
    """The step that the folder is at, after checking that all of it is."""
    index = ts.Index.open(folder)
    step = int(index.ids[0])
    hits = index.search("all some", 100)
    assert hits == at_step(step).search("all some", 100)
    assert all((hit.text, hit.metadata) == (text(hit.id), {"n": hit.id}) for hit in hits)
    return step


def files(folder):
    return {path: path.stat().st_ino for path in folder.iterdir() if path.name != LOCK}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    def fsync(descriptor):
        """Only a power cut could tell this from the real one, which is slow."""

    monkeypatch.setattr(os, "fsync", fsync)
    at_step(0).save(tmp_path / "index")
    return tmp_path / "index"


def write_until_killed(folder, pipe):
    try:
        index = ts.Index.open(folder)
        while True:
            advance(index)
            os.write(pipe, b".")
            index.save()
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_writer_killed_at_200_random_moments(folder):
    index, draw = ts.Index.open(folder), random.Random(0).uniform
    step = 5
    cycle = min(timeit.repeat(lambda: (advance(index), index.save()), number=1, repeat=step))
    for _ in range(200):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            write_until_killed(folder, writing)
        os.close(writing)
        with open(reading, "rb", buffering=0) as pipe:
            begun = len(pipe.read(1))
            time.sleep(draw(0, 4 * cycle))
            os.kill(child, signal.SIGKILL)
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
            begun += len(pipe.read())
        before, step = step, whole_step(folder)
        assert step - before in (begun - 1, begun)  # every save that returned is there
    index.refresh()
    index.compact()
    advance(index)
    index.save()
    assert len(files(folder)) == 4  # a manifest, two segments and deletions: no remains


@pytest.mark.parametrize("error", [OSError(errno.EIO, "I/O error"), KeyboardInterrupt()])
def test_a_failure_at_each_write_rename_and_sync(folder, error):
    outcomes = set()
    for fault in itertools.count():
        at_step(0).save(folder, overwrite=True)
        index = ts.Index.open(folder)
        advance(index)
        with pytest.MonkeyPatch.context() as patch:
            log = inject(patch, fault, error)
            try:
                index.save()
            except type(error):
                outcomes.add(whole_step(folder))
        advance(index)
        index.save()
        assert whole_step(folder) == 2
        if len(log) <= fault // 2:
            break
    assert outcomes == {0, 1}
    assert {"write", "fsync", "replace"} <= set(log)


def test_damage_to_each_file_names_it(folder):
    index = ts.Index.open(folder)
    advance(index)
    index.save()
    assert len(files(folder)) == 4
    for path in files(folder):
        whole = path.read_bytes()
        flips = (
            whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 61)
        )
        for damaged in (None, b"", whole[:-1], whole[: len(whole) // 2], *flips):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            with pytest.raises(ts.CorruptIndexError, match=path.name):
                ts.Index.open(folder)
        path.write_bytes(whole)
    assert whole_step(folder) == 1


def test_only_changes_are_written(folder):
    index, before = ts.Index.open(folder), files(folder)
    index.compact()
    index.save()
    assert files(folder) == before
    advance(index)
    index.save()
    assert len(files(folder).items() & before.items()) == 1  # the first segment


def test_the_later_writer_conflicts_and_keeps_its_changes(folder, tmp_path):
    first, second = ts.Index.open(folder), ts.Index.open(folder)
    advance(first)
    second.add(["mine"], ids=[99])
    first.save()
    for late in (second, pickle.loads(pickle.dumps(second))):
        with pytest.raises(ts.ConflictError, match="another writer"):
            late.save()
    second.save(tmp_path / "elsewhere")
    with pytest.raises(ts.ConflictError, match="unsaved changes"):
        second.refresh()
    assert second[99] == ts.Index.open(tmp_path / "elsewhere")[99] == "mine"
    assert whole_step(folder) == 1
    assert second.refresh(discard=True) and list(second) == list(first)


def test_a_reader_keeps_its_commit_until_it_refreshes(tmp_path):
    writer = ts.Index([f"old w{number}" for number in range(30_000)])  # large enough to be mapped
    writer.save(tmp_path)
    reader = ts.Index.open(tmp_path)
    reader.compact()
    assert not reader.refresh()
    writer.delete(range(30_000))
    writer.add(["new"])
    writer.save()
    assert [hit.id for hit in reader.search("w7 new")] == [7]
    assert reader.refresh()
    assert [hit.id for hit in reader.search("w7 new")] == [30_000]


def test_a_failed_refresh_changes_nothing(folder):
    reader = ts.Index.open(folder)
    shutil.rmtree(folder)
    with pytest.raises(FileNotFoundError):
        reader.refresh()
    assert len(reader.search("all", 100)) == KEPT


def test_an_interrupted_refresh_cannot_undo_another_writers_commit(folder):
    reader, writer = ts.Index.open(folder, weighting="bm25"), ts.Index.open(folder)
    reader.search("all")  # so that a refresh sets up the next search
    advance(writer)
    writer.save()
    interrupted = mock.patch.object(Scorers, "prepare", side_effect=KeyboardInterrupt)
    with interrupted, pytest.raises(KeyboardInterrupt):
        reader.refresh()
    advance(reader)
    reader.save()
    assert whole_step(folder) == 2


def test_a_weighting_given_to_open_outlasts_a_refresh_until_another_is_set(folder):
    local = pickle.loads(pickle.dumps(ts.Index.open(folder, weighting="bm25l")))
    writer = ts.Index.open(folder)
    writer.weighting = "dirichlet"
    writer.save()
    assert local.refresh() and local.weighting == ts.BM25(variant="bm25l")
    local.weighting = "pivoted"
    local.save()
    assert writer.refresh() and writer.weighting == ts.Pivoted()
    advance(writer)
    writer.save()
    assert local.refresh() and local.weighting == ts.Pivoted()


class Own(ts.BM25):
    pass


def test_a_users_weighting_must_be_given_again(folder):
    reader, writer = ts.Index.open(folder), ts.Index.open(folder)
    writer.weighting = Own()
    writer.save()
    for attempt in (reader.refresh, lambda: ts.Index.open(folder)):
        with pytest.raises(ValueError, match="pass weighting="):
            attempt()
    assert ts.Index.open(folder, weighting=Own()).search("some") == writer.search("some")


def test_a_bad_tokenizer_is_not_called_damage(tmp_path):
    ts.Index(["a-b c"], analyzer=ts.Analyzer(tokenizer=str.split)).save(tmp_path)
    for tokenizer in ("split", len):
        with pytest.raises(TypeError, match="tokenizer must"):
            ts.Index.open(tmp_path, tokenizer=tokenizer)
    assert len(ts.Index.open(tmp_path, tokenizer=str.split).search("a-b")) == 1


def test_damage_in_a_large_file_is_found_before_it_is_used_and_no_sooner(tmp_path):
    texts = [f"all w{number % 5000} n{number} " * (1 + number % 3) for number in range(70_000)]
    ids = [f"id{number}" for number in range(len(texts))]
    rows = [{"n": number % 999} for number in range(len(texts))]
    ts.Index(texts, ids=ids, metadata=rows, store=True, weighting="tfidf").save(tmp_path)
    (path,) = tmp_path.glob("*.tsbundle")

    def results():
        index = ts.Index.open(tmp_path)
        hits = index.search("all w7 n69999", 20)
        return [(*hit, hit.text) for hit in hits], index.search("w7", weighting="Lnu.ltu")

    expected, whole, outcomes = results(), path.read_bytes(), set()
    for at in range(2000, len(whole), len(whole) // 60):
        path.unlink()
        path.write_bytes(
            whole[:at] + bytes(255 - byte for byte in whole[at:][:64]) + whole[at + 64 :]
        )
        try:
            outcomes.add("the same" if results() == expected else "wrong")
        except ts.CorruptIndexError as error:
            outcomes.add("refused" if path.name in str(error) else "unnamed")
        with pytest.raises(ts.CorruptIndexError):
            ts.Index.open(tmp_path).save(tmp_path / "copy")
    assert outcomes == {"the same", "refused"}


def test_an_empty_index_is_not_advised_to_overwrite(tmp_path):
    ts.Index(["apple"]).save(tmp_path / "a")
    with pytest.raises(ValueError, match="there are no documents"):
        ts.Index().save(tmp_path / "a")
