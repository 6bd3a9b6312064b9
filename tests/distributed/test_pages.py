import random
from contextlib import contextmanager

import dask.bag
import pytest
from distributed import Client, LocalCluster
from plain_pages import catalogue, check_page, random_search
from random_queries import query_of, text_of

import termspace as ts
from termspace.distributed import ShardedIndex


@contextmanager
def in_process_client():
    cluster = LocalCluster(n_workers=2, processes=False, protocol="inproc", dashboard_address=None)
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize("scatter", ["queries", "shards"])
def test_pages_on_shards_equal_plain_python(tmp_path, scatter):
    texts, rows = catalogue(rng := random.Random(scatter), 300)
    index = ts.Index(texts, metadata=rows)
    documents, metadata = (dask.bag.from_sequence(each, npartitions=3) for each in (texts, rows))
    with in_process_client() as client:
        options = {"client": client, "scatter": scatter, "store": True}
        with ShardedIndex.build(tmp_path / "s", documents, metadata=metadata, **options) as shards:
            for _ in range(30):
                query, k, options = random_search(rng)
                page = shards.search(query, k, **options)
                check_page(page, index, texts, rows, query, k, options)
            batch = shards.search_batch(["a", "h"], sort="many")
            assert batch == index.search_batch(["a", "h"], sort="many")
            assert shards.search_batch(["a", "h"])[1].total == index.search("h").total
            assert shards.texts() == texts
            assert shards.column("name").tolist() == [row["name"] for row in rows]
            with pytest.raises(ValueError, match="no metadata field 'm'"):
                shards.search("a", sort="m")


def test_structured_queries_on_shards_give_the_bits_of_one_index(tmp_path):
    texts = ["apple pie", "apply heat", "pie of apple", "applet", "applet pie", "an applet"] * 2
    texts.sort(key=lambda text: "applet" in text)  # so the commonest word differs by shard
    index, documents = ts.Index(texts), dask.bag.from_sequence(texts, npartitions=2)
    queries = [
        ts.parse(each) for each in ("app*", '"apple pie" heat', "aple~2 -heat", "+pie appl*")
    ]
    with in_process_client() as client:
        options = {"client": client, "scatter": "shards"}
        with ShardedIndex.build(tmp_path / "s", documents, **options) as shards:
            for options in ({}, {"weighting": "dirichlet", "proximity": True}):
                assert shards.search_batch(queries, **options) == index.search_batch(
                    queries, **options
                )
            assert shards.count(queries[2]) == index.count(queries[2]) > 0
            for filters in ({}, {"exclude": "an"}):
                assert shards.complete("app", 2, **filters) == index.complete("app", 2, **filters)
            assert shards.suggest("aple pie haet") == index.suggest("aple pie haet")
            assert shards.suggest("aple pie haet") == "apple pie heat"


def test_field_weights_on_shards_give_the_bits_of_one_index(tmp_path):
    rng, saved = random.Random(0), {"title": 2, "text": 1}
    rows = [{"title": text_of(rng, 0, 2), "text": text_of(rng, 0, 5)} for _ in range(40)]
    index, documents = ts.Index(rows, fields=saved), dask.bag.from_sequence(rows, npartitions=3)
    queries = [text_of(rng, 1, 3) for _ in range(4)] + [query_of(rng, saved) for _ in range(4)]
    with in_process_client() as client:
        options = {"client": client, "scatter": "shards", "fields": saved}
        with ShardedIndex.build(tmp_path / "s", documents, **options) as shards:
            for weighting in ("bm25", "tfidf", "dirichlet", "Ltu.ltc", "atc.ntn:slope=0.3"):
                for fields in ({"title": 5}, {"title": 0.3, "text": 0.7}, {"text": 0}):
                    options = {"weighting": weighting, "fields": fields}
                    found = shards.search_batch(queries, **options)
                    assert found == index.search_batch(queries, **options)
            assert shards.count("apple", **options) == index.count("apple", **options)


def test_unlike_shards_give_groups_totals_and_fused_rows(tmp_path):
    rows = [{"t": f"a {n}"} if n % 2 else {"b": f"a {n}"} for n in range(60)]
    groups = [{"g": 0 if n < 30 else n} for n in range(60)]  # only the first shard needs two rounds
    documents, metadata = (dask.bag.from_sequence(each, npartitions=2) for each in (rows, groups))
    with in_process_client() as client:
        options = {"client": client, "scatter": "shards", "fields": {"t": 1, "b": 1}, "store": True}
        with ShardedIndex.build(tmp_path / "s", documents, metadata=metadata, **options) as shards:
            page = shards.search("a", 2, group_by="g")
            assert (page.ids.tolist(), page.total) == ([0, 30], 60)
            hits = shards.search("a", fields=(fields := {"t": 0}))
            fields["t"] = 1
            assert hits.total == 30
            local = ts.Index(["a", "b"], ids=[70, 40], metadata=[{"g": -1}, {"g": -2}], store=True)
            fused = ts.fuse_ranks([page, local.search("a"), [99, 50, 40]])
            assert fused.ids.tolist() == [0, 70, 99, 30, 50, 40]
            assert fused.texts() == [rows[0], "a", None, rows[30], rows[50], "b"]
            assert fused.to_polars("g")["g"].to_list() == [0, -1, None, 30, 50, -2]
    assert [hit.id for hit in fused[:2]] == [0, 70]  # with no workers to ask
