"""`Index.build`: the same index as one built in memory, whatever happens on the way."""

import os
import random
import signal
import subprocess
import sys

import numpy as np
import pytest
from oracle import assert_identical

import termspace as ts
from termspace.indexing import building, chunks, merge_policy, repeats
from termspace.indexing.invert import TextInverter
from termspace.storage.bundle import Bundle

SIZE = 100
_random = random.Random(0)
WORDS = ["running", "runs", "éclair", *(f"w{n}" for n in range(30))]
TEXTS = [" ".join(_random.choices(WORDS, k=_random.randrange(9))) for _ in range(SIZE)]
IDS = [f"d{n}" for n in range(SIZE)]
ROWS = [{"year": 2000 + n % 7} for n in range(SIZE)]


@pytest.fixture(autouse=True)
def small_segments(monkeypatch):
    """Chunks of five documents, and segments of a few chunks."""
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 5)
    monkeypatch.setattr(merge_policy, "MAX_MERGED_POSTINGS", 80)


@pytest.fixture
def indexed(monkeypatch):
    """The positions of the documents that have been analysed."""
    positions, invert = [], TextInverter.__call__

    def counting(self, documents, first):
        positions.extend(range(first, first + len(documents)))
        return invert(self, documents, first)

    monkeypatch.setattr(TextInverter, "__call__", counting)
    return positions


def interrupt(folder, documents=TEXTS, **options):
    def failing():
        yield from documents[:90]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ts.Index.build(folder, failing(), threads=1, **options)


def assert_same(index, expected):
    assert list(index) == list(expected)
    assert [index.metadata(id) for id in index] == [expected.metadata(id) for id in expected]
    if expected.store:
        assert [index[id] for id in index] == [expected[id] for id in expected]
    for weighting in ("tfidf", "ltc.ltc", "dirichlet"):
        query = " ".join([*WORDS, "changed"])
        hits, others = (each.search(query, 999, weighting=weighting) for each in (index, expected))
        assert_identical(hits, others)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("ids", [None, IDS, range(500, 400, -1)])
def test_a_build_equals_an_index_made_in_memory(tmp_path, ids, threads):
    options = {"ids": ids, "metadata": ROWS, "store": True, "threads": threads}
    index = ts.Index.build(tmp_path, iter(TEXTS), **options)
    assert len(list(tmp_path.glob("*.tsbundle"))) > 3
    assert os.listdir(tmp_path / "staging") in ([], ["build.lock"])
    assert_same(index, ts.Index(TEXTS, **options))
    assert_same(ts.Index.open(tmp_path), index)


def test_a_built_index_can_be_changed_and_saved(tmp_path):
    index = ts.Index.build(tmp_path, TEXTS)
    index.add(["changed"])
    index.save()
    assert_same(ts.Index.open(tmp_path), ts.Index([*TEXTS, "changed"]))


def test_no_documents(tmp_path):
    ts.Index.build(tmp_path, [], ids=[])
    assert ts.Index.open(tmp_path).search("w1") == []


def test_the_budget_bounds_segments_of_stored_text(tmp_path, monkeypatch):
    monkeypatch.setattr(merge_policy, "MAX_MERGED_POSTINGS", 10**9)
    monkeypatch.setattr(building, "THREAD_BYTES", building.LEAST_MEMORY - 100_000)
    texts = ["".join(_random.choices("!#$%&()*+,-./", k=2000)) for _ in range(SIZE)]
    ts.Index.build(tmp_path, texts, store=True, memory=building.LEAST_MEMORY)
    sizes = [path.stat().st_size for path in tmp_path.glob("*.tsbundle")]
    assert len(sizes) > 3
    assert max(sizes) < 25_000


def test_the_old_index_stays_until_the_new_one_is_whole(tmp_path, indexed):
    ts.Index(["old"]).save(tmp_path)
    interrupt(tmp_path, ids=IDS, overwrite=True)
    assert len(ts.Index.open(tmp_path)) == 1
    indexed.clear()
    index = ts.Index.build(tmp_path, TEXTS, ids=IDS, weighting="tfidf", overwrite=True)
    assert min(indexed) >= 60
    assert_same(index, ts.Index(TEXTS, ids=IDS))


def replaced(values, at, value):
    return [*values[:at], value, *values[at + 1 :]]


@pytest.mark.parametrize(
    "change",
    [
        *({"documents": replaced(TEXTS, at, "changed")} for at in (0, 7, 33, 41, 48)),
        {"documents": [TEXTS[0] + TEXTS[1], "", *TEXTS[2:]]},
        {"documents": [text.split() for text in TEXTS]},
        {"documents": TEXTS[:30], "ids": IDS[:30], "metadata": ROWS[:30]},
        {"ids": replaced(IDS, 27, "other")},
        {"ids": None},
        {"metadata": replaced(ROWS, 27, {"year": 1})},
        {"analyzer": ts.Analyzer(stemmer="english")},
        {"store": False},
    ],
)
def test_resuming_with_other_input_gives_that_input_s_index(tmp_path, change):
    options = {"documents": TEXTS, "ids": IDS, "metadata": ROWS, "store": True}
    interrupt(tmp_path, **options)
    ts.Index.build(tmp_path, **options | change)
    assert_same(ts.Index.open(tmp_path), ts.Index(**options | change))


def test_fields_resume_unless_their_weights_change(tmp_path, indexed):
    documents = [{"title": text[:2], "text": text} for text in TEXTS]
    for weight, resumed in ((2, True), (3, False)):
        folder = tmp_path / str(weight)
        interrupt(folder, documents, fields={"title": 2, "text": 1})
        indexed.clear()
        index = ts.Index.build(folder, documents, fields={"title": weight, "text": 1})
        assert (0 not in indexed) == resumed
        assert_same(index, ts.Index(documents, fields=index.fields))


@pytest.mark.parametrize(
    "options", [{"resume": False}, {"analyzer": ts.Analyzer(tokenizer=str.split)}]
)
def test_nothing_is_reused_on_request_or_with_a_tokenizer(tmp_path, indexed, options):
    interrupt(tmp_path, **options)
    indexed.clear()
    ts.Index.build(tmp_path, TEXTS, **options)
    assert len(indexed) == SIZE


@pytest.mark.parametrize("pattern", ["*.tsbundle", "1.json"])
def test_damaged_staged_files_are_made_again(tmp_path, pattern):
    interrupt(tmp_path)
    path = next((tmp_path / "staging").glob(pattern))
    path.write_bytes(path.read_bytes()[:-9])
    assert_same(ts.Index.build(tmp_path, TEXTS), ts.Index(TEXTS))


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_build_leaves_no_lock_and_resumes(tmp_path, indexed):
    script = f"""
import os, sys, termspace as ts
from termspace.indexing import chunks, merge_policy
chunks.CHUNK_DOCUMENTS, merge_policy.MAX_MERGED_POSTINGS = 5, 80
def texts():
    yield from {TEXTS[:90]!a}
    os.kill(os.getpid(), 9)
ts.Index.build(sys.argv[1], texts(), threads=1)"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -signal.SIGKILL
    index = ts.Index.build(tmp_path, TEXTS)
    assert min(indexed) >= 60
    assert_same(index, ts.Index(TEXTS))


def test_a_second_builder_is_refused_and_harms_nothing(tmp_path):
    def texts():
        yield from TEXTS[:70]
        with pytest.raises(ts.ConflictError, match="another build"):
            ts.Index.build(tmp_path, ["changed"], resume=False)
        yield from TEXTS[70:]

    ts.Index.build(tmp_path, texts())
    assert_same(ts.Index.open(tmp_path), ts.Index(TEXTS))


@pytest.mark.parametrize("ids", [IDS, list(range(SIZE))])
@pytest.mark.parametrize("at", [4, 97])
def test_a_repeated_id_is_named_and_nothing_is_committed(tmp_path, ids, at):
    with pytest.raises(ValueError, match=f"id {ids[3]!r} is repeated, at document {at}"):
        ts.Index.build(tmp_path, TEXTS, ids=replaced(ids, at, ids[3]))
    assert not list(tmp_path.glob("*.json"))


@pytest.mark.parametrize("memory", [50, 700, 10**6])
def test_repeats_are_found_in_any_memory_and_equal_hashes_are_not_repeats(memory, monkeypatch):
    def parts(*groups):
        return [ts.Index([""] * len(ids), ids=ids).searcher().snapshot.parts[0] for ids in groups]

    for hasher in (repeats.xxh3_64_intdigest, lambda text: text[-1] << 57):
        monkeypatch.setattr(repeats, "xxh3_64_intdigest", hasher)
        assert repeats.find_repeat(parts(IDS[:9], IDS[9:30]), memory) is None
        for id in IDS[:9]:
            found = repeats.find_repeat(parts(IDS[:9], IDS[9:30], ["x", id]), memory)
            assert found == (id, 0, 2, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_released_pages_leave_resident_memory(tmp_path):
    def resident():
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE")

    ts.storage.write_bundle(tmp_path / "b", Bundle({"a": np.ones(4_000_000)}))
    bundle = ts.storage.read_bundle(tmp_path / "b")
    assert bundle.arrays["a"].sum() == 4_000_000
    before = resident()
    bundle.release_pages()
    assert before - resident() > 25_000_000
    assert bundle.arrays["a"].sum() == 4_000_000


def test_limits_and_bad_arguments_are_refused_before_anything_is_written(tmp_path):
    with pytest.raises(ValueError, match="at most 4,294,836,224 documents"):
        ts.Index.build(tmp_path / "new", range(2**32))
    with pytest.raises(ValueError, match="memory, in bytes, must be at least 128000000"):
        ts.Index.build(tmp_path / "new", TEXTS, memory=512)
    with pytest.raises(TypeError, match="not one str"):
        ts.Index.build(tmp_path / "new", "text")
    assert not (tmp_path / "new").exists()
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FileExistsError):
        ts.Index.build(tmp_path, TEXTS)


def test_a_bad_document_is_named(tmp_path):
    with pytest.raises(TypeError, match="document 42"):
        ts.Index.build(tmp_path, replaced(TEXTS, 42, b"bytes"))
