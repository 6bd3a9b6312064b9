"""Threads, processes and interruptions."""

import multiprocessing
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import termspace as ts
from termspace.indexing import chunks

IDS = [f"doc {number}" for number in range(10)]


def generation(number):
    return [f"all g{number} " + "pad " * (at + number % 3) for at in range(len(IDS))]


@pytest.fixture
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def test_searching_threads_see_only_whole_snapshots(tmp_path, eager_switching):
    def rows(number):
        return [{"generation": number}] * len(IDS)

    still = ["all pad"] * 200  # so that replaced documents linger as deletions
    still_ids = list(map(str, range(len(still))))
    options = {"where": {"generation": {"gte": 0}}, "k": 50}
    expected = [
        ts.Index(still + generation(n), ids=still_ids + IDS).search("all pad", 50, ids=IDS)
        for n in range(3)
    ]
    index = ts.Index(still, ids=still_ids, store=True, cache_bytes=2000)
    index.add(generation(0), ids=IDS, metadata=rows(0))
    done, seen = threading.Event(), set()

    def search():
        while not done.is_set():
            for hits in (
                index.search("all pad", **options),
                *index.search_batch(["all pad"], **options),
            ):
                (number,) = {hit.metadata["generation"] for hit in hits}
                assert hits == expected[number % 3]
                assert f"g{number} " in hits[-1].text
                seen.add(number)

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(search) for _ in range(3)]
        number = 0
        try:
            while len(seen) < 40 and not any(reader.done() for reader in readers):
                number += 1
                index.upsert(generation(number), ids=IDS, metadata=rows(number))
                if number % 10 == 0:
                    index.compact()
                    index.save(tmp_path)
        finally:
            done.set()
        for reader in readers:
            reader.result()


def test_writing_threads_lose_nothing(eager_switching):
    index = ts.Index()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: index.add([f"w{number}"]), range(100)))
    assert list(index) == list(range(100))
    assert all(len(index.search(f"w{number}")) == 1 for number in range(100))


def add_and_save(index):
    index.add(["green apple"])
    index.save()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_an_index_and_its_hits_travel_between_processes(tmp_path, method):
    index = ts.Index(["red apples", "sky"], analyzer=ts.Analyzer(stemmer="english"))
    index.save(tmp_path)
    context = multiprocessing.get_context(method)
    with ProcessPoolExecutor(1, context) as pool:
        assert pool.submit(index.search, "apple").result() == index.search("apple") != []


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_child_forked_during_a_change_can_write(tmp_path):
    index = ts.Index(["red apple"])
    index.save(tmp_path)
    begun, release = threading.Event(), threading.Event()

    def slow():
        begun.set()
        release.wait()
        yield "parent"

    writer = threading.Thread(target=index.add, args=[slow()])
    writer.start()
    begun.wait()
    child = multiprocessing.get_context("fork").Process(target=add_and_save, args=[index])
    child.start()
    release.set()
    writer.join()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
    assert len(ts.Index.open(tmp_path).search("apple")) == 2
    with pytest.raises(ts.ConflictError):
        index.save()


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_during_a_build_leaves_the_index_as_it_was(monkeypatch, threads):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 16)
    index = ts.Index(["red apple", "sky"], threads=threads)
    before, running = index.search("apple sky"), threading.active_count()

    def interrupted():
        yield from ["apple"] * 200
        signal.raise_signal(signal.SIGINT)
        yield "apple"

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            index.add(interrupted())
    finally:
        signal.signal(signal.SIGINT, handler)
    assert (index.search("apple sky"), threading.active_count()) == (before, running)
    index.add(["next"])
    assert list(index) == [0, 1, 2]


def test_an_iterable_that_changes_its_own_index_is_refused():
    index = ts.Index(["a", "b"])
    with pytest.raises(ts.ConflictError, match="very iterable"):
        index.add(index.delete([0]) or "c" for _ in range(1))
    assert list(index) == [1]
