"""Shards on a local cluster of real processes, against one index of the same documents."""

import json
import os
import random
import shutil
from itertools import chain, pairwise

import numpy as np
import pytest
from oracle import assert_identical

import termspace as ts

distributed = pytest.importorskip("distributed")

import dask  # noqa: E402
import dask.bag  # noqa: E402
import psutil  # noqa: E402

from termspace.distributed import ShardedIndex, opened, searching, sharded  # noqa: E402

SIZE = 300
_random = random.Random(0)


def text(position, length):
    """Topics drift along the corpus, so that shards differ in df and lack each other's terms."""
    words = (
        int(_random.expovariate(0.2)) + _random.choice((0, position // 9)) for _ in range(length)
    )
    return " ".join(f"w{word}" for word in words)


TEXTS = [text(n, _random.randrange(5 + n // 9)) if n % 7 else "w1 w2" for n in range(SIZE)]
IDS = [f"é{n * 7 % SIZE}" for n in range(SIZE)]
ROWS = [{"year": n % 9} if n > 150 else None for n in range(SIZE)]
QUERIES = [text(_random.randrange(SIZE), _random.randrange(9)) + " zebra" for _ in range(13)]
QUERIES += ["", ["w1", "w33"], {"w1": -1.0, "w30": 2.0, "w2": 0.0}]
WEIGHTINGS = [
    *("default", "ltc.ltc", "Lnu.ltu", "apb.ann", "bm25", "bm25-robertson", "dirichlet"),
    *("pivoted", "sklearn", ts.Smart("atc.ltc", slope=0.3)),
]


@pytest.fixture(scope="module")
def client():
    with sharded.local_cluster(2) as cluster, distributed.Client(cluster) as client:
        yield client


def bag(values, cuts=(20, 200)):
    pieces = [values[first:last] for first, last in pairwise([0, *cuts, len(values)])]
    return dask.bag.from_delayed([dask.delayed(piece, traverse=False) for piece in pieces])


def assert_same(index, one, k=7, queries=QUERIES, **options):
    batches = index.search_batch(queries, k, **options), one.search_batch(queries, k, **options)
    for hits, expected in zip(*batches, strict=True):
        assert_identical(hits, expected)
    assert k == 0 or any(batches[0])


@pytest.mark.parametrize("count", range(1, 9))
def test_skewed_splits_score_as_one_index(client, tmp_path, count):
    cuts = [SIZE >> n for n in range(count - 1, 0, -1)]
    ids = [None, IDS, [-5, *range(SIZE - 2), 2**62]][count % 3]
    source, one = bag(TEXTS, cuts), ts.Index(TEXTS, ids=ids)
    with ShardedIndex.build(tmp_path, source, ids=ids and bag(ids, cuts), client=client) as index:
        assert (len(index), len(index.shards)) == (SIZE, count)
        assert_same(index, one)
    with ShardedIndex.open(tmp_path, client=client, scatter="shards") as index:
        for weighting in WEIGHTINGS:
            assert_same(index, one, weighting=weighting)


@pytest.mark.parametrize("scatter", ["queries", "shards"])
def test_options_and_chunks(client, tmp_path, scatter):
    options = {"analyzer": ts.Analyzer(ngrams=2), "weighting": "bm25"}
    one = ts.Index(TEXTS, metadata=ROWS, **options)
    index = ShardedIndex.build(
        tmp_path, bag(TEXTS), metadata=bag(ROWS), client=client, scatter=scatter, **options
    )
    for k in (0, 10**30):
        assert_same(index, one, k)
    assert_same(index, one, where={"year": {"gte": 4}})
    assert_same(index, one, require="w1", exclude=["w30"], min_score=0.5)
    assert index.search("w1", ids=iter([7, 280])) == one.search("w1", ids=[7, 280])
    expected, batch = one.search_batch(TEXTS[:70]), index.search_batch(TEXTS[:70])
    assert (batch[-1], batch[15:19]) == (expected[-1], expected[15:19])
    assert list(chain.from_iterable(index.search_stream(TEXTS[:70]))) == list(expected)
    assert len(index.search_batch([])) == 0
    with pytest.raises(TypeError, match="query 40 is NoneType"):
        index.search_batch(["w1"] * 40 + [None])
    with pytest.raises(ValueError, match="no metadata field 'yaer'"):
        index.search("w1", where={"yaer": 1})


def test_a_model_of_one_s_own_gets_global_statistics(client, tmp_path):
    class Nested(ts.Weighting):
        def query_weights(self, terms):
            return terms.tf / terms.cf * terms.collection.mean("max_tf")

        def inner(self, terms):
            return terms.tf * np.log1p(terms.collection.tokens / terms.cf)

        def document_weights(self, terms):
            def outer(terms):
                return terms.tf + terms.collection.mean_norm(self.inner, 1)

            return terms.tf / (terms.norm(outer) + terms.collection.mean_norm(outer))

    index = ShardedIndex.build(tmp_path, bag(TEXTS), client=client, scatter="shards")
    assert_same(index, ts.Index(TEXTS), weighting=Nested())


def test_files_without_ids_and_an_added_shard(client, tmp_path):
    lines, files = [each or "w0" for each in TEXTS], [tmp_path / f"{n}.txt" for n in range(4)]
    for path, span in zip(files, [(0, 99), (99, 99), (99, 200), (200, SIZE)], strict=True):
        path.write_text("\n".join(lines[slice(*span)]))
    index = ShardedIndex.build(tmp_path / "index", files[:3], client=client, scatter="shards")
    other = ShardedIndex.open(tmp_path / "index", client=client, scatter="shards")
    assert_same(index, ts.Index(lines[:200]))
    index.add(files[3:])
    assert_same(index, ts.Index(lines))
    for stale in (lambda: other.add(files[:1]), lambda: other.search("w1")):
        with pytest.raises(ts.ConflictError, match="refresh"):
            stale()
    assert (other.refresh(), other.refresh()) == (True, False)
    assert_same(other, ts.Index(lines))


def test_files_with_ids_fields_and_metadata(client, tmp_path):
    documents = [{"title": each[:3], "text": each} for each in TEXTS]
    rows = [{"n": n} for n in range(SIZE)]
    lines = [json.dumps({"key": IDS[n], **documents[n], **rows[n]}) + "\n" for n in range(SIZE)]
    files = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    files[0].write_text("".join(lines[:100]))
    files[1].write_text("".join(lines[100:]))
    fields, reading = {"title": 3, "text": 1}, {"id": "key", "metadata": True}
    index = ShardedIndex.build(tmp_path / "i", files, client=client, fields=fields, reading=reading)
    one = ts.Index(documents, ids=IDS, metadata=rows, fields=fields)
    assert_same(index, one, where={"n": {"lt": 150}})
    with pytest.raises(ValueError, match=r"is in both .*a\.jsonl.* and .*a\.jsonl"):
        index.add(files[:1], reading=reading)
    with pytest.raises(ts.ReadError, match=r"c\.jsonl"):
        index.add([tmp_path / "c.jsonl"])
    assert_same(ShardedIndex.open(tmp_path / "i", client=client), one)


def test_a_failed_build_keeps_the_old_index_and_a_good_one_replaces_it(client, tmp_path):
    assert ShardedIndex.build(tmp_path, [], client=client).search("w1") == []
    ShardedIndex.build(tmp_path, bag(TEXTS), client=client)
    assert len(os.listdir(tmp_path)) == 2
    with pytest.raises(ValueError, match="kind of the metadata field 'x'"):
        rows = bag([{"x": 1}, {"x": "a"}], [1])
        ShardedIndex.build(tmp_path, bag(["a", "b"], [1]), metadata=rows, client=client)
    assert len(os.listdir(tmp_path)) == 2
    with pytest.raises(TypeError, match="partition 1"):
        ShardedIndex.build(tmp_path, bag(["a", None], [1]), client=client)
    assert_same(ShardedIndex.open(tmp_path, client=client), ts.Index(TEXTS))


def cut_short(shard):
    path = next(shard.glob("*.tsbundle"))
    path.write_bytes(path.read_bytes()[:-1])


@pytest.mark.parametrize("scatter", ["queries", "shards"])
@pytest.mark.parametrize("harm", [shutil.rmtree, cut_short, ts.Index(["w1"]).save])
def test_a_missing_or_damaged_shard_is_named(client, tmp_path, harm, scatter):
    index = ShardedIndex.build(tmp_path, bag(TEXTS), client=client, scatter=scatter)
    harm(index.shards[1])
    with pytest.raises(ts.CorruptIndexError, match=index.shards[1].name):
        index.search_batch(QUERIES)


def test_workers_keep_their_own_shards_open(client, tmp_path):
    def held():
        groups = opened._groups.items()
        return [(key[2], id(group.state)) for key, group in groups if key[0] == tmp_path]

    with ShardedIndex.build(tmp_path, bag(TEXTS), client=client, scatter="shards") as index:
        index.search_batch(TEXTS[:50])
        before = client.run(held)
        assert {group for each in before.values() for group, _ in each} == {range(2), range(2, 3)}
        shutil.rmtree(index.shards[0])
        assert_same(index, ts.Index(TEXTS))
        assert client.run(held) == before
        plans = [searching.plan(index._view.catalog, ["a", "b"], room, None) for room in (9, 9**9)]
        assert plans == [{"a": range(2), "b": range(2, 3)}, {None: range(3)}]
    assert not any(client.run(held).values())


@pytest.mark.parametrize("moment", ["build", "queries", "shards"])
def test_a_killed_worker_costs_no_results(client, tmp_path, moment):
    fuse = tmp_path / "fuse"

    def tokenizer(text):
        if text.endswith("boom"):
            try:
                fuse.unlink()
            except FileNotFoundError:
                return text.split()
            psutil.Process().kill()
        return text.split()

    client.wait_for_workers(2)
    texts, analyzer = [*TEXTS, "w1 boom"], ts.Analyzer(tokenizer=tokenizer)
    one = ts.Index(texts, analyzer=ts.Analyzer(tokenizer=str.split))
    if moment == "build":
        fuse.touch()
    scatter = None if moment == "build" else moment
    index = ShardedIndex.build(
        tmp_path / "index", bag(texts), client=client, analyzer=analyzer, scatter=scatter
    )
    if moment != "build":
        fuse.touch()
    assert_same(index, one, queries=[*QUERIES * 2, "w2 boom", *QUERIES])
    assert not fuse.exists()
    assert len(list(index.shards[0].parent.glob("[0-9]*"))) == 3


def test_without_a_client_a_cluster_runs_on_loopback_until_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(sharded, "thread_count", lambda workers: 1)
    with ShardedIndex.build(tmp_path, bag(TEXTS)) as index:
        assert_same(index, ts.Index(TEXTS))
        (worker,) = map(psutil.Process, index.client.run(os.getpid).values())
        sockets = [*psutil.Process().net_connections(), *worker.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    worker.wait(10)
    with pytest.raises(ValueError, match="closed"):
        index.search("w1")


def test_bad_arguments(client, tmp_path):
    with pytest.raises(FileNotFoundError, match="no sharded index"):
        ShardedIndex.open(tmp_path)
    with pytest.raises(TypeError, match="not one str"):
        ShardedIndex.build(tmp_path, "corpus.jsonl", client=client)
    with pytest.raises(TypeError, match="ids must be a bag of 3 partitions"):
        ShardedIndex.build(tmp_path, bag(TEXTS), ids=IDS, client=client)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FileExistsError, match="notes"):
        ShardedIndex.build(tmp_path, [], client=client)
