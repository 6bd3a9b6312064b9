"""The cluster that a `ShardedIndex` starts, and clusters that are small or have no workers yet."""

import json
import os
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import dask.bag
import distributed
import psutil
import pytest
from distributed.comm import connect

import termspace as ts
from termspace.distributed import ShardedIndex, cluster, statistics
from termspace.indexing import building, chunks, merge_policy
from termspace.storage.bundle import Bundle

TEXTS = ["apple pie", "apple tart", "blue sea", "deep sea"]
BAG = dask.bag.from_sequence(TEXTS, npartitions=4)


def threaded_cluster(**options):
    return distributed.LocalCluster(
        processes=False,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        **options,
    )


def listening(*processes):
    sockets = (each for process in processes for each in process.net_connections())
    return {tuple(each.laddr) for each in sockets if each.status == "LISTEN"}


def pages(address):
    connection = HTTPConnection(*address, timeout=30)
    try:
        connection.request("GET", "/sitemap.json")
        return json.load(connection.getresponse())["paths"]
    finally:
        connection.close()


def answers(client, address, security):
    """Whether a Dask port of the client's own cluster shakes hands with these credentials."""

    async def greet():
        scheme = "tls" if security.require_encryption else "tcp"
        arguments = security.get_connection_args("client")
        if arguments["ssl_context"]:  # trust the server, so that any refusal is the server's
            arguments["ssl_context"].load_verify_locations(cadata=client.security.tls_ca_file)
        try:
            comm = await connect("{}://{}:{}".format(scheme, *address), timeout=1, **arguments)
        except (OSError, distributed.comm.core.FatalCommClosedError):
            return False
        await comm.close()
        return True

    return client.sync(greet)


def test_only_its_own_client_can_use_the_cluster_that_it_starts(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "cpu_count", lambda: 1)
    others = listening(psutil.Process())
    with ShardedIndex.build(tmp_path, BAG) as index:
        client = index.client
        client.restart()  # a worker that starts later must be as closed as the first
        assert index.search("apple") == ts.Index(TEXTS).search("apple")
        (worker,) = map(psutil.Process, client.run(os.getpid).values())
        ports = listening(psutil.Process(), worker) - others
        assert {host for host, _ in ports} == {"127.0.0.1"}

        info = client.scheduler_info()
        web = {each["services"]["dashboard"] for each in (info, *info["workers"].values())}
        for address in ports:
            if address[1] in web:
                assert pages(address) == ["/sitemap.json"]
            else:
                assert answers(client, address, client.security)
                assert not answers(client, address, distributed.Security())
                assert not answers(client, address, distributed.Security.temporary())
        assert len(ports) - len(web) == 3  # the scheduler, the worker and its nanny

        (own,) = client.run(lambda dask_worker: dask_worker.local_directory).values()
        assert stat.S_IMODE(Path(own).parents[1].stat().st_mode) == 0o700
    worker.wait(10)
    with pytest.raises(ValueError, match="closed"):
        index.search("apple")


@pytest.mark.parametrize(
    ("cpus", "megabytes", "workers"), [(2, 64_000, 2), (64, 1200, 3), (64, 300, 1)]
)
def test_its_workers_fit_the_container(monkeypatch, cpus, megabytes, workers):
    class StandIn:
        def __init__(self, n_workers, memory_limit, **options):
            self.size = n_workers, memory_limit

    monkeypatch.setattr(cluster, "LocalCluster", StandIn)
    monkeypatch.setattr(cluster, "cpu_count", lambda: cpus)
    monkeypatch.setattr(cluster, "memory_limit", lambda: megabytes * 10**6)
    assert cluster.local_cluster().size == (workers, megabytes * 10**6 // workers)


@pytest.mark.parametrize(
    ("limit", "asked", "given"), [(400, 1000, 160), (200, 1000, 128), (400, 130, 130)]
)
def test_builds_fit_a_small_worker(tmp_path, monkeypatch, limit, asked, given):
    real, alone, budgets = building.build, threading.Lock(), []

    def watched(*arguments, memory, **options):
        assert alone.acquire(blocking=False), "two builds at once"
        try:
            budgets.append(memory)
            return real(*arguments, memory=memory, **options)
        finally:
            alone.release()

    monkeypatch.setattr(building, "build", watched)
    # The worker shares this process, whose own size is not to pause it.
    unwatched = {f"distributed.worker.memory.{each}": False for each in ("pause", "spill")}
    with (
        dask.config.set(unwatched),
        threaded_cluster(n_workers=1, threads_per_worker=4, memory_limit=limit * 10**6) as small,
        distributed.Client(small, set_as_default=False) as client,
    ):
        ShardedIndex.build(tmp_path, BAG, client=client, memory=asked * 10**6)
    assert budgets == [given * 10**6] * 4


def test_a_shard_s_terms_are_counted_with_one_segment_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 1)
    monkeypatch.setattr(merge_policy, "MAX_MERGED_POSTINGS", 1)
    texts = [*TEXTS, "", "sea sea salt", *TEXTS]
    with (
        threaded_cluster(n_workers=1, threads_per_worker=1) as small,
        distributed.Client(small, set_as_default=False) as client,
    ):
        released = []
        monkeypatch.setattr(Bundle, "release_pages", lambda bundle: released.append(bundle))
        source = dask.bag.from_sequence(texts, npartitions=1)
        index = ShardedIndex.build(tmp_path, source, client=client)
    assert len(released) == len(list(index.shards[0].glob("*.tsbundle"))) > 8
    counts = statistics.TermCounts.read(index._view.catalog)
    assert counts.terms.tolist() == ["apple", "blue", "deep", "pie", "salt", "sea", "tart"]
    assert counts.df.tolist() == [4, 2, 2, 2, 1, 5, 2]
    assert counts.cf.tolist() == [4, 2, 2, 2, 1, 6, 2]


@pytest.mark.parametrize("scatter", ["queries", "shards"])
def test_an_adaptive_cluster_with_no_workers_answers(tmp_path, scatter):
    with (
        threaded_cluster(n_workers=1, threads_per_worker=1) as fixed,
        distributed.Client(fixed, set_as_default=False) as client,
    ):
        ShardedIndex.build(tmp_path, BAG, client=client)
    with (
        ThreadPoolExecutor() as pool,
        threaded_cluster(n_workers=0, threads_per_worker=1) as adaptive,
        distributed.Client(adaptive, set_as_default=False) as client,
    ):
        adaptive.adapt(minimum=0, maximum=1, interval="50ms", wait_count=20)
        index = ShardedIndex.open(tmp_path, client=client, scatter=scatter)
        assert pool.submit(index.search, "sea").result(60) == ts.Index(TEXTS).search("sea")


def test_a_stream_goes_on_after_every_worker_has_gone(tmp_path):
    with (
        ThreadPoolExecutor() as pool,
        threaded_cluster(n_workers=1, threads_per_worker=1) as adaptive,
        distributed.Client(adaptive, set_as_default=False) as client,
    ):
        index = ShardedIndex.build(tmp_path, BAG, client=client, scatter="shards")
        stream = index.search_stream(["sea"])
        adaptive.scale(0)
        adaptive.sync(adaptive._correct_state)
        adaptive.adapt(minimum=0, maximum=1, interval="50ms", wait_count=20)
        assert pool.submit(next, stream).result(60)[0] == ts.Index(TEXTS).search("sea")
