"""By default nothing is lost, leaked or left waiting."""

import errno
import logging
import os
import pickle
import shutil
import stat
import sys
import tracemalloc
import types

import pytest
import zstandard
from faults import inject
from filelock import FileLock

import termspace as ts
from termspace import storage
from termspace.indexing import chunks, merge_policy
from termspace.storage import durable, layout, locks

SECRET = "zqsecret"


@pytest.fixture
def folder(tmp_path):
    ts.Index(["old one", "old two"]).save(tmp_path / "index")
    return tmp_path / "index"


def saved_texts(folder):
    return ts.Index.open(folder).term_statistics().keys()


def save(folder, texts, **options):
    ts.Index(texts).save(folder, **options)


@pytest.mark.parametrize("write", [save, ts.Index.build])
def test_replacing_an_index_that_was_never_read_needs_overwrite(folder, write):
    with pytest.raises(FileExistsError, match="overwrite=True"):
        write(folder, ["new"])
    with pytest.raises(ValueError if write is save else FileExistsError):
        write(folder, [])
    with pytest.raises(ValueError, match="no documents"):
        write(folder, iter([]), overwrite=True)
    assert saved_texts(folder) == {"old", "one", "two"}
    write(folder, ["new"], overwrite=True)
    assert saved_texts(folder) == {"new"}


@pytest.mark.parametrize("write", [save, ts.Index.build])
def test_so_does_replacing_a_damaged_one(folder, write):
    (folder / layout.MANIFEST).write_text("damaged")
    with pytest.raises(FileExistsError):
        write(folder, ["new"])
    write(folder, ["new"], overwrite=True)
    assert saved_texts(folder) == {"new"}


def test_a_build_is_refused_before_its_source_is_read(folder):
    source = iter(["new"])
    with pytest.raises(FileExistsError):
        ts.Index.build(folder, source)
    assert list(source) == ["new"]


@pytest.mark.parametrize("was_there", [True, False])
def test_a_commit_made_during_a_build_stands(folder, was_there):
    def source():
        yield "built"
        other = ts.Index.open(folder) if was_there else ts.Index()
        other.add(["meanwhile"])
        other.save(folder)

    if not was_there:
        shutil.rmtree(folder)
    with pytest.raises(ts.ConflictError):
        ts.Index.build(folder, source(), overwrite=True)
    assert "meanwhile" in saved_texts(folder)


def test_notes_are_saved_in_the_builds_one_commit(tmp_path):
    notes = {}

    def source():
        yield "text"
        notes["read"] = [1]

    ts.Index.build(tmp_path, source(), notes=notes)
    index = ts.Index.open(tmp_path)
    index.notes["read"].append(2)
    assert index.notes == {"read": [1]}
    with pytest.raises(TypeError):
        index.notes = {"not JSON": object()}


def holds_secret(folder):
    """Whether any file has it, as a term, an id, a value or compressed text."""
    for path in folder.rglob("*.tsbundle"):
        texts = storage.read_bundle(path).arrays.get("texts.data")
        reader = zstandard.ZstdDecompressor().stream_reader
        plain = b"" if texts is None else reader(texts.tobytes(), read_across_frames=True).read()
        if SECRET.encode() in path.read_bytes() + plain:
            return True
    return False


@pytest.fixture(params=["delete", "upsert"])
def redacted(request, tmp_path):
    """An index whose home folder still holds a document that is gone."""
    index = ts.Index(
        [f"a {SECRET} plan", *["plain text"] * 20],
        ids=list(map(str, range(21))),
        metadata=[{"tag": SECRET}, *[None] * 20],
        store=True,
    )
    index.save(tmp_path / "home")
    index.delete(["0"]) if request.param == "delete" else index.upsert(["bland"], ids=["0"])
    index.save()
    assert holds_secret(tmp_path / "home")
    return index


def test_a_copy_holds_no_deleted_data(redacted, tmp_path):
    redacted.save(tmp_path / "copy")
    ts.Index.combine([redacted]).save(tmp_path / "combined")
    assert SECRET.encode() not in pickle.dumps(redacted)
    for name in ("copy", "combined"):
        assert not holds_secret(tmp_path / name)
        assert ts.Index.open(tmp_path / name).search("plain", 30) == redacted.search("plain", 30)


def test_compacting_purges_the_folder_and_its_staging(redacted, tmp_path, monkeypatch):
    def interrupted():
        yield from [SECRET] * 50
        raise KeyboardInterrupt

    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 5)
    monkeypatch.setattr(merge_policy, "MAX_MERGED_POSTINGS", 5)
    with pytest.raises(KeyboardInterrupt):
        ts.Index.build(tmp_path / "home", interrupted(), overwrite=True, threads=1)
    assert holds_secret(tmp_path / "home" / layout.STAGING)
    redacted.compact()
    redacted.save()
    assert not holds_secret(tmp_path / "home")


def test_a_weighting_given_to_open_is_not_saved(folder, tmp_path):
    index = ts.Index.open(folder, weighting="dirichlet")
    index.add(["more"])
    index.save()
    index.save(tmp_path / "copy")
    assert (
        ts.Index.open(folder).weighting == ts.Index.open(tmp_path / "copy").weighting == ts.BM25()
    )
    index.weighting = index.weighting
    index.save()
    assert ts.Index.open(folder).weighting == ts.Dirichlet()


def test_a_symbolic_link_is_followed_when_it_moves(folder, tmp_path):
    link = tmp_path / "current"
    link.symlink_to(folder)
    reader, writer = ts.Index.open(link), ts.Index.open(link)
    ts.Index(["next"]).save(tmp_path / "next")
    link.unlink()
    link.symlink_to(tmp_path / "next")
    shutil.rmtree(folder)
    assert reader.refresh() and len(reader.search("next")) == 1
    writer.add(["late"])
    for attempt in (writer.save, lambda: writer.save(link, overwrite=True)):
        with pytest.raises(ts.ConflictError, match="now leads to"):
            attempt()
    assert not folder.exists() and saved_texts(link) == {"next"}
    reader.add(["more"])
    reader.save()
    assert saved_texts(link) == {"next", "more"}


@pytest.mark.parametrize("url", ["s3://bucket/x.idx", "gs://b/x", "https://example.org/x"])
def test_a_url_is_not_taken_for_a_folder(tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    for attempt in (ts.Index(["a"]).save, ts.Index.open, lambda at: ts.Index.build(at, ["a"])):
        with pytest.raises(ValueError, match="is a URL"):
            attempt(url)
    assert not os.listdir()


@pytest.mark.parametrize("refusal", [None, errno.ENOTSUP])
def test_a_commit_on_macos_reaches_the_medium(folder, monkeypatch, refusal):
    calls = []

    def fcntl(descriptor, command):
        calls.append(command)
        if refusal:
            raise OSError(refusal, "not on this file system")

    index = ts.Index.open(folder)
    index.add(["more"])
    monkeypatch.setattr(durable, "sys", types.SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("fcntl.fcntl", fcntl)
    monkeypatch.setattr("fcntl.F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(os, "fsync", lambda descriptor: calls.append("plain"))
    index.save()
    assert calls == (["full", "plain"] if refusal else ["full"]) * 4


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_is_named(folder, monkeypatch, code):
    index = ts.Index.open(folder)
    index.add(["more"])
    inject(monkeypatch, 0, OSError(code, os.strerror(code)))
    with pytest.raises(OSError, match=os.strerror(code)) as raised:
        index.save()
    assert (raised.value.errno, raised.value.filename) == (code, str(folder))


def test_waiting_for_a_suspended_writer_is_said_and_ends(folder, monkeypatch, caplog):
    monkeypatch.setattr(locks, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.05)
    index = ts.Index.open(folder)
    index.add(["more"])
    with FileLock(folder / layout.LOCK), pytest.raises(ts.ConflictError, match="suspended"):
        index.save()
    [(_, level, message)] = caplog.record_tuples
    assert level == logging.WARNING and str(folder) in message
    index.save()
    assert "more" in saved_texts(folder)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
@pytest.mark.parametrize(("mode", "others_may_write"), [(0o777, True), (0o755, False)])
def test_the_users_of_a_shared_folder_can_all_take_its_locks(tmp_path, mode, others_may_write):
    tmp_path.chmod(mode)
    ts.Index.build(tmp_path, ["text"])
    for name in (layout.LOCK, layout.STAGING, f"{layout.STAGING}/build.lock"):
        assert bool((tmp_path / name).stat().st_mode & stat.S_IWOTH) == others_may_write


def test_a_manifest_with_windows_line_ends_opens(folder):
    manifest = folder / layout.MANIFEST
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert len(ts.Index.open(folder)) == 2


def test_by_default_a_repeated_word_in_every_document_still_ranks():
    hits = ts.Index(["a long page that names refunds once", "refunds refunds"]).search("refunds")
    assert hits.ids.tolist() == [1, 0] and hits.scores[0] > hits.scores[1] > 0


@pytest.mark.parametrize("change", [lambda i: i.delete([3]), lambda i: i.add(["one more"])])
def test_a_small_change_does_not_merge_a_built_indexs_segments(tmp_path, monkeypatch, change):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 50)
    monkeypatch.setattr(merge_policy, "MAX_MERGED_POSTINGS", 100)
    index = ts.Index.build(tmp_path, (f"all w{number}" for number in range(3000)))
    before = set(tmp_path.glob("*.tsbundle"))
    assert len(before) == 60
    change(index)
    index.save()
    assert len(before - set(tmp_path.glob("*.tsbundle"))) <= 4


def test_words_that_no_document_holds_do_not_pile_up():
    index = ts.Index(f"all w{number % 5000} x{number % 77}" for number in range(200_000))
    tracemalloc.start()
    try:
        for _ in index.search_stream(f"a{n} b{n} c{n} d{n} e{n}" for n in range(30_000)):
            pass
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 15e6
