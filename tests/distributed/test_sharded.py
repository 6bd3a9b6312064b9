"""Shards on a local cluster of real processes, against one index of the same documents."""

import json
import os
import random
import shutil
from functools import partial
from itertools import chain, pairwise

import dask
import dask.bag
import distributed
import numpy as np
import psutil
import pytest
from oracle import assert_identical

import termspace as ts
from termspace.distributed import ShardedIndex, building, opened, searching, sharded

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
    *("tfidf", "ltc.ltc", "Lnu.ltu", "apb.ann", "bm25", "bm25-robertson", "dirichlet"),
    *("pivoted", "sklearn", ts.Smart("atc.ltc", slope=0.3)),
]


@pytest.fixture(scope="module")
def client():
    with (
        sharded.local_cluster(2) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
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
    replace = partial(ShardedIndex.build, tmp_path, client=client, overwrite=True)
    replace(bag(TEXTS))
    assert len(os.listdir(tmp_path)) == 2
    with pytest.raises(ValueError, match="kind of the metadata field 'x'"):
        rows = bag([{"x": 1}, {"x": "a"}], [1])
        replace(bag(["a", "b"], [1]), metadata=rows)
    assert len(os.listdir(tmp_path)) == 2
    with pytest.raises(TypeError, match="partition 1"):
        replace(bag(["a", None], [1]))
    assert_same(ShardedIndex.open(tmp_path, client=client), ts.Index(TEXTS))


def test_a_shard_may_have_no_terms(client, tmp_path):
    index = ShardedIndex.build(tmp_path, bag(["", "?"], []), client=client, scatter="shards")
    index.add(bag(TEXTS))
    assert_same(index, ts.Index(["", "?", *TEXTS]))


def test_only_overwrite_and_a_document_replace_an_index(client, tmp_path, monkeypatch):
    folder, blank = tmp_path / "index", tmp_path / "blank.txt"
    blank.touch()
    ShardedIndex.build(folder, bag(TEXTS), client=client)
    before = sorted(folder.rglob("*"))
    monkeypatch.setattr(sharded, "local_cluster", lambda: pytest.fail("work was begun"))
    for source in ([], bag(["w1"], [])):
        with pytest.raises(FileExistsError, match="overwrite=True") as refusal:
            ShardedIndex.build(folder, source)
        assert refusal.value.filename == str(folder)
    for source in ([], iter([]), [blank], bag([], [])):
        with pytest.raises(ValueError, match="no documents"):
            ShardedIndex.build(folder, source, client=client, overwrite=True)
    assert sorted(folder.rglob("*")) == before
    assert_same(ShardedIndex.open(folder, client=client), ts.Index(TEXTS))


def test_a_damaged_catalog_is_replaced_only_with_overwrite(client, tmp_path):
    ShardedIndex.build(tmp_path, bag(["w1"], []), client=client)
    next(tmp_path.glob("catalog/*.json")).write_text("damaged")
    with pytest.raises(FileExistsError):
        ShardedIndex.build(tmp_path, bag(TEXTS), client=client)
    assert len(ShardedIndex.build(tmp_path, bag(TEXTS), client=client, overwrite=True)) == SIZE


def after_the_workers(monkeypatch, action):
    """Do this once, when the next build or addition has written its files but not committed."""
    join = building._join

    def joined(*arguments):
        monkeypatch.setattr(building, "_join", join)
        vocabulary = join(*arguments)
        action()
        return vocabulary

    monkeypatch.setattr(building, "_join", joined)


@pytest.mark.parametrize(
    ("slow", "quick"), [("first", "first"), ("build", "build"), ("build", "add"), ("add", "build")]
)
def test_of_two_writers_at_once_the_later_is_refused(client, tmp_path, monkeypatch, slow, quick):
    writers = {"first": partial(ShardedIndex.build, tmp_path, client=client)}
    if slow != "first":
        writers["add"] = writers["first"](bag(["old"], [])).add
        writers["build"] = partial(writers["first"], overwrite=True)
    after_the_workers(monkeypatch, lambda: writers[quick](bag(["quick"], [])))
    with pytest.raises(ts.ConflictError, match="another writer"):
        writers[slow](bag(["slow"], []))
    index = ShardedIndex.open(tmp_path, client=client)
    assert [len(index.search(word)) for word in ("quick", "slow")] == [1, 0]
    assert len(os.listdir(tmp_path)) == 1 + len(index.shards)


def test_a_worker_that_cannot_see_the_folder_fails_the_build(client, tmp_path, monkeypatch):
    folder, away = tmp_path / "index", tmp_path / "away"
    ShardedIndex.build(folder, bag(TEXTS), client=client)
    build_shards = building._build_shards

    def with_the_workers_own_disk(*arguments):
        folder.rename(away)
        try:
            return build_shards(*arguments)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            away.rename(folder)

    monkeypatch.setattr(building, "_build_shards", with_the_workers_own_disk)
    with pytest.raises(FileNotFoundError, match="this worker cannot see"):
        ShardedIndex.build(folder, bag(["w1"], []), client=client, overwrite=True)
    assert_same(ShardedIndex.open(folder, client=client), ts.Index(TEXTS))


def test_shards_that_the_client_cannot_see_are_not_committed(client, tmp_path, monkeypatch):
    """As when a worker's writes go to a container's own layer."""
    ShardedIndex.build(tmp_path, bag(TEXTS, []), client=client)
    old = set(tmp_path.glob("*/0-*"))
    after_the_workers(monkeypatch, lambda: shutil.rmtree(*set(tmp_path.glob("*/0-*")) - old))
    with pytest.raises(FileNotFoundError, match="the client cannot see"):
        ShardedIndex.build(tmp_path, bag(["w1"], []), client=client, overwrite=True)
    assert_same(ShardedIndex.open(tmp_path, client=client), ts.Index(TEXTS))


@pytest.mark.parametrize("change", ["add", "overwrite"])
def test_files_that_a_worker_has_mapped_outlast_a_commit(client, tmp_path, change):
    """Over NFS a deleted file is lost to other hosts' maps. Cutting it short does that here."""
    folder, aliases = tmp_path / "index", tmp_path / "aliases"
    texts = [" ".join(f"t{n}x{m}" for m in range(400)) for n in range(SIZE)]  # enough to be mapped
    queries, one = ["t1x1 t299x1", "t2x2 t298x2"], ts.Index(texts)
    writer = ShardedIndex.build(folder, bag(texts, [150]), client=client)
    reader = ShardedIndex.open(folder, client=client, scatter="shards")
    assert_same(reader, one, queries=queries[:1])
    processes = client.run(os.getpid)
    aliases.mkdir()
    files = {path: aliases / path.name for path in folder.rglob("*.tsbundle")}
    for path, alias in files.items():
        alias.hardlink_to(path)

    if change == "add":
        writer.add(bag(["w1"], []))
    else:
        writer = ShardedIndex.build(folder, bag(["w1"], []), client=client, overwrite=True)
    assert all(shard.exists() for shard in reader.shards)
    assert (folder / reader._view.catalog.vocabulary[0]).exists()
    for path, alias in files.items():
        if not path.exists():
            os.truncate(alias, 0)
    assert_same(reader, one, queries=queries)
    assert client.run(os.getpid) == processes

    reader.close()
    writer.add(bag(["w2"], []))
    assert set(folder.glob("*/[0-9]*")) == set(writer.shards)
    assert len(list(folder.glob("*/vocabulary-*"))) == 1


def test_a_symbolic_link_is_followed_by_refresh(client, tmp_path):
    for word in ("old", "new"):
        ShardedIndex.build(tmp_path / word, bag([word], []), client=client)
    link = tmp_path / "live"
    link.symlink_to("old")
    index = ShardedIndex.open(link, client=client)
    link.unlink()
    link.symlink_to("new")
    with pytest.raises(ts.ConflictError, match="refresh"):
        index.add(bag(["more"], []))
    assert index.refresh()
    assert len(index.search("new")) == 1


def test_a_url_is_no_path(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="URL"):
        ShardedIndex.build("s3://bucket/index", bag(TEXTS), client=client)
    with pytest.raises(ValueError, match="URL"):
        ShardedIndex.open("s3://bucket/index", client=client)
    assert os.listdir() == []
    with pytest.raises(ValueError, match="URL"):
        ShardedIndex.build("index", ["s3://bucket/part.txt"], client=client)


def cut_short(shard):
    path = next(shard.glob("*.tsbundle"))
    path.write_bytes(path.read_bytes()[:-1])


@pytest.mark.parametrize("scatter", ["queries", "shards"])
@pytest.mark.parametrize(
    "harm", [shutil.rmtree, cut_short, lambda shard: ts.Index(["w1"]).save(shard, overwrite=True)]
)
def test_a_missing_or_damaged_shard_is_named(client, tmp_path, harm, scatter):
    index = ShardedIndex.build(tmp_path, bag(TEXTS), client=client, scatter=scatter)
    harm(index.shards[1])
    with pytest.raises(ts.CorruptIndexError, match=index.shards[1].name):
        index.search_batch(QUERIES)


def test_workers_keep_their_own_shards_open(client, tmp_path):
    def held():
        groups = opened._groups.items()
        return [(key[2], id(group.searcher)) for key, group in groups if key[0] == tmp_path]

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


def test_every_worker_knows_a_field_that_one_shard_has_only_as_nulls(client, tmp_path):
    rows = [{"gone": None}, *[None] * (SIZE - 1)]
    with ShardedIndex.build(
        tmp_path, bag(TEXTS), metadata=bag(rows), client=client, scatter="shards"
    ) as index:
        assert_same(index, ts.Index(TEXTS, metadata=rows), where={"gone": {"exists": False}})


def test_a_filter_may_hold_generators_and_views(client, tmp_path):
    expected = ts.Index(TEXTS, metadata=ROWS).search("w1", where={"year": {"in": [1, 2]}})
    with ShardedIndex.build(tmp_path, bag(TEXTS), metadata=bag(ROWS), client=client) as index:
        for years in ((year for year in (1, 2)), dict.fromkeys([1, 2]).keys()):
            assert_identical(index.search("w1", where={"year": {"in": years}}), expected)


def test_a_file_that_a_worker_skips_is_named(client, tmp_path, caplog):
    (notes := tmp_path / "notes").mkdir()
    (notes / "new.txt").write_text("café", "utf-8")
    (notes / "old.txt").write_text("café", "latin-1")
    with ShardedIndex.build(tmp_path / "index", [notes], client=client) as index:
        assert len(index) == 1
    assert f"skipped {notes / 'old.txt'}: not utf-8 text" in caplog.text


@pytest.mark.parametrize("positions", [True, False])
def test_shards_keep_fields_words_and_any_positions(client, tmp_path, positions):
    options = {"analyzer": ts.Analyzer("english"), "fields": {"a": 2, "b": 1}}
    source = bag([{"a": "dogs running", "b": "dog"}] * 3, [1])
    ShardedIndex.build(tmp_path, source, client=client, positions=positions, **options).close()
    with ShardedIndex.open(tmp_path, client=client) as index:
        index.add(bag([{"a": "cats"}], []))
        catalog, settings = index._view
    snapshot = opened.open_group(catalog, range(3), settings).snapshot
    assert [leaf.has_positions for leaf in snapshot.leaves] == [positions] * 2
    assert snapshot.field(0).postings(["dog"]).values.tolist() == [1, 1, 1]
    assert snapshot.terms_of_words(["running", "cats", "run"]) == [["run"], ["cat"], []]
    opened.close_folder(catalog.folder)
