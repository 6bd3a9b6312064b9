import errno
import itertools
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
import tracemalloc

import numpy as np
import pytest
from faults import inject
from xxhash import xxh3_64

from termspace.errors import ConflictError, CorruptIndexError, TermspaceError
from termspace.storage import (
    STAGING,
    commit,
    commits,
    current_id,
    load,
    manifest,
    read_bundle,
    write_bundle,
)
from termspace.storage.bundle import DTYPES, Bundle
from termspace.storage.layout import LOCK, MANIFEST, bundle_path

LARGE = 100_000  # long enough to be mapped


def filled(value, length=5):
    return Bundle({"values": np.full(length, value, np.int64)})


def save(folder, bundles, base=None):
    values = [int(bundle.arrays["values"][0]) for bundle in bundles]
    return commit(folder, {"values": values}, bundles, base=base, overwrite=True)


def state(folder):
    """The folder's values, after checking that its manifest and bundles agree."""
    loaded = load(folder)
    values = [int(bundle.arrays["values"][-1]) for bundle in loaded.bundles.values()]
    assert values == loaded.content["values"]
    return values


def files(folder):
    return sorted(path for path in folder.iterdir() if path.name != LOCK)


@pytest.mark.parametrize("length", [0, 3, LARGE])
def test_arrays_come_back_aligned_and_read_only(tmp_path, length):
    arrays = {code: np.arange(length).astype(code) for code in sorted(DTYPES)}
    arrays |= {"strided é": np.arange(length)[::-2], "big": np.arange(length, dtype=">u4")}
    bundle = Bundle(arrays)
    saved = commit(tmp_path / "a" / "b", {"é": "\ud800"}, [bundle, Bundle({})], base=None)
    loaded = load(tmp_path / "a" / "b")
    assert (loaded.id, loaded.content) == (current_id(saved.folder), {"é": "\ud800"})
    read = loaded.bundles[bundle.name]
    copy = pickle.loads(pickle.dumps(read))
    assert (read.path.parent, copy.path, copy.name) == (saved.folder, None, bundle.name)
    for key, array in arrays.items():
        np.testing.assert_array_equal(read.arrays[key], array)
        np.testing.assert_array_equal(copy.arrays[key], array)
        assert read.arrays[key].dtype == array.dtype.newbyteorder("=")
        assert not read.arrays[key].flags.writeable
        assert length == 0 or read.arrays[key].ctypes.data % 64 == 0


@pytest.mark.parametrize("array", [np.array([None]), np.array(["a"]), np.zeros((2, 2)), [1]])
def test_a_bundle_holds_only_flat_numeric_arrays(array):
    with pytest.raises(TypeError, match="'x'"):
        Bundle({"x": array})


def test_a_commit_writes_only_what_is_new_and_removes_what_is_old(tmp_path):
    kept, dropped, added = filled(1), filled(2), filled(3)
    first = save(tmp_path, [kept, dropped])
    inode = bundle_path(tmp_path, kept.name).stat().st_ino
    save(tmp_path, [kept, added], first)
    assert bundle_path(tmp_path, kept.name).stat().st_ino == inode
    assert (state(tmp_path), len(files(tmp_path))) == ([1, 3], 3)
    assert load(tmp_path, reuse=[kept, dropped]).bundles[kept.name] is kept


def test_the_later_of_two_writers_conflicts(tmp_path):
    base = save(tmp_path, [filled(1)])
    other = load(tmp_path)
    save(tmp_path, [filled(2)], base)
    for stale in (other, base):
        with pytest.raises(ConflictError, match="another writer"):
            save(tmp_path, [filled(3)], stale)
    assert (state(tmp_path), len(files(tmp_path))) == ([2], 2)


def test_racing_writers_lose_no_update_and_readers_see_whole_commits(tmp_path):
    save(tmp_path, [filled(0)])

    def count_up():
        done = 0
        while done < 15:
            base = load(tmp_path)
            try:
                save(tmp_path, [filled(base.content["values"][0] + 1)], base)
                done += 1
            except ConflictError:
                continue

    writers = [threading.Thread(target=count_up) for _ in range(2)]
    for writer in writers:
        writer.start()
    seen = []
    while any(writer.is_alive() for writer in writers):
        seen += state(tmp_path)
    assert seen == sorted(seen)
    assert state(tmp_path) == [30]


def test_a_reader_follows_a_commit_that_removes_its_file(tmp_path, monkeypatch):
    base = save(tmp_path, [filled(1, LARGE)])
    (held,) = load(tmp_path).bundles.values()

    def overtaken(*arguments):
        monkeypatch.undo()
        save(tmp_path, [filled(2)], base)
        return read_bundle(*arguments)

    monkeypatch.setattr(commits, "read_bundle", overtaken)
    assert state(tmp_path) == [2]
    assert held.arrays["values"].sum() == LARGE


def test_a_deleted_index_is_written_anew_and_a_moved_one_carries_on(tmp_path):
    save(tmp_path / "a", [filled(1)])
    base = load(tmp_path / "a")
    shutil.move(tmp_path / "a", tmp_path / "b")
    for name in "ab":
        save(tmp_path / name, [*base.bundles.values(), filled(2)], base)
        assert state(tmp_path / name) == [1, 2]


def test_foreign_files_are_refused_or_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    for target in (tmp_path, notes):
        with pytest.raises(FileExistsError, match=r"notes\.txt"):
            save(target, [filled(1)])
    assert os.listdir(tmp_path) == ["notes.txt"]
    notes.rename(tmp_path / ".DS_Store")
    save(tmp_path, [filled(1)])
    notes.write_text("mine")
    save(tmp_path, [filled(2)])
    assert notes.read_text() == (tmp_path / ".DS_Store").read_text() == "mine"


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "disk full"), KeyboardInterrupt()])
@pytest.mark.parametrize("history", ["first", "update", "rebuild"])
def test_a_failure_at_any_step_leaves_a_whole_commit_and_a_retry_works(tmp_path, error, history):
    outcomes = set()
    for step in itertools.count():
        folder, kept = tmp_path / str(step), filled(1)
        old = None if history == "first" else save(folder, [kept, filled(2)])
        base = old if history == "update" else None
        with pytest.MonkeyPatch.context() as patch:
            log = inject(patch, step, error)
            try:
                base = save(folder, [kept, filled(3), filled(4)], base)
            except type(error):
                outcomes.add(tuple(state(folder)) if (folder / MANIFEST).exists() else None)
        save(folder, [kept, filled(5)], base)
        assert (state(folder), len(files(folder))) == ([1, 5], 3)
        if len(log) <= step // 2:
            break
    assert outcomes == {(1, 2) if old else None, (1, 3, 4)}


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot sync a folder")
def test_everything_is_synced_before_it_is_relied_on(tmp_path, monkeypatch):
    base = save(tmp_path, [filled(1)])
    log = inject(monkeypatch, 10**6, None)
    save(tmp_path, [filled(2)], base)
    steps = [name for name in log if name != "write"]
    assert steps == ["fsync", "replace", "fsync"] * 2 + ["unlink"]


WRITER = """
import sys, numpy as np
from termspace.storage.bundle import Bundle
from termspace.storage import commit, load
base = load(sys.argv[1])
while True:
    value = base.content["values"][0] + 1
    bundles = [Bundle({"values": np.full(length, value)}) for length in (5, 100_000)]
    base = commit(sys.argv[1], {"values": [value, value]}, bundles, base=base)
    print(value, flush=True)
"""


def test_a_killed_writer_keeps_what_it_reported(tmp_path):
    save(tmp_path, [filled(0)])
    for pause in np.random.default_rng(0).uniform(0, 0.02, 5):
        with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=-1) as writer:
            reported = int(writer.stdout.readline())
            time.sleep(pause)
            writer.kill()
        assert state(tmp_path)[0] >= reported
    save(tmp_path, [filled(0)], load(tmp_path))
    assert len(files(tmp_path)) == 2


def test_any_damage_names_the_file_and_a_rebuild_mends_it(tmp_path):
    bundles = [filled(1), filled(2, LARGE)]
    save(tmp_path, bundles)
    for path in files(tmp_path):
        whole = path.read_bytes()
        places = range(0, len(whole), 1 if len(whole) < 1000 else 50_021)
        damaged = [whole[:place] for place in places] + [whole + b" ", None]
        damaged += [whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :] for at in places]
        for data in damaged:
            path.unlink(missing_ok=True)
            if data is not None:
                path.write_bytes(data)
            with pytest.raises(CorruptIndexError, match=path.name):
                for bundle in load(tmp_path).bundles.values():
                    list(bundle.arrays.values())
        save(tmp_path, bundles)
        assert state(tmp_path) == [1, 2]


@pytest.mark.parametrize(
    "entries",
    [
        [["a", "O", 1]],
        [["a", "i8", -1]],
        [["a", "i8", 2**70]],
        [["a", "i8", 1.0]],
        [["a", "u1", 7]],
        [["a", "u1", 0], ["a", "i8", 1]],
        [[0, "i8", 1]],
        [["a"]],
        None,
    ],
)
def test_bad_structure_under_a_valid_checksum(tmp_path, entries):
    def written(arrays):
        table = json.dumps({"name": "0" * 32, "arrays": arrays}).encode()
        data = (b"TSBUNDLE" + len(table).to_bytes(8, "little") + table).ljust(136, b"\0")
        (tmp_path / "file").write_bytes(data + xxh3_64(data).digest())
        return tmp_path / "file"

    assert read_bundle(written([["a", "i8", 1]])).arrays["a"].tolist() == [0]
    with pytest.raises(CorruptIndexError, match="file is damaged"):
        read_bundle(written(entries))


def test_what_cannot_be_opened_says_why(tmp_path):
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "absent")
    manifest.write_manifest(tmp_path, manifest.Manifest("id", {}, {"../outside": "0"}))
    with pytest.raises(CorruptIndexError, match="outside"):
        load(tmp_path)
    with pytest.raises(NotADirectoryError):
        load(tmp_path / MANIFEST)
    manifest.write_manifest(tmp_path, manifest.Manifest("id", {}, {}, 3))
    with pytest.raises(TermspaceError, match="version 3, newer"):
        load(tmp_path)


def test_damage_to_a_mapped_file_is_not_copied(tmp_path):
    save(tmp_path / "a", [filled(1, LARGE)])
    (bundle,) = load(tmp_path / "a").bundles.values()
    with open(bundle.path, "r+b") as file:
        file.seek(5000)
        file.write(b"x")
    with pytest.raises(CorruptIndexError, match=bundle.name):
        save(tmp_path / "b", [bundle])


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs a list of descriptors")
def test_loading_writes_nothing_and_small_bundles_hold_no_descriptor(tmp_path):
    save(tmp_path, [filled(value) for value in range(20)])
    (tmp_path / LOCK).unlink(missing_ok=True)
    names, descriptors = os.listdir(tmp_path), len(os.listdir("/dev/fd"))
    loaded = load(tmp_path)
    assert len(os.listdir("/dev/fd")) <= descriptors
    assert (os.listdir(tmp_path), len(loaded.bundles)) == (names, 20)


def test_staged_bundles_are_neither_held_in_memory_nor_copied(tmp_path):
    staged = tmp_path / STAGING / "0"
    staged.parent.mkdir()
    tracemalloc.start()
    write_bundle(staged, Bundle({"values": np.broadcast_to(np.int64(7), 8_000_000)}))
    bundle = read_bundle(staged)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8_000_000
    for _ in range(2):
        save(tmp_path, [bundle])
        assert bundle_path(tmp_path, bundle.name).samefile(staged)
    assert state(tmp_path) == [7]
