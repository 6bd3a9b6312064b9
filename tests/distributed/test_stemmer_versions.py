"""Shards built under different stemmers. The workers are threads, so they see the stand-ins."""

from types import SimpleNamespace

import dask.bag
import distributed
import Stemmer
from oracle import assert_identical

import termspace as ts
from termspace.distributed import ShardedIndex

OLD, NEW = ["international trade", "added value"], ["international law", "lawyers"]


def test_shards_look_words_up_in_one_another(monkeypatch, tmp_path):
    def install(letters):
        stemmer = SimpleNamespace(stemWord=lambda word: word[:letters])
        monkeypatch.setattr(Stemmer, "Stemmer", lambda *arguments: stemmer)

    old, new = (dask.bag.from_sequence(texts, npartitions=1) for texts in (OLD, NEW))
    shards, single = tmp_path / "shards", tmp_path / "single"
    options = {"processes": False, "n_workers": 2, "dashboard_address": None, "protocol": "inproc"}
    with distributed.Client(set_as_default=False, **options) as client:
        install(4)
        ShardedIndex.build(shards, old, client=client, analyzer=ts.Analyzer("english")).close()
        ts.Index(OLD, analyzer=ts.Analyzer("english")).save(single)
        install(7)
        with ShardedIndex.open(shards, client=client) as index:
            index.add(new)
        one = ts.Index.open(single)
        one.add(NEW)
        for scatter in ("queries", "shards"):
            with ShardedIndex.open(shards, client=client, scatter=scatter) as index:
                assert sorted(index.search("international").ids) == [0, 2]
                for query in ("international", "trade lawyers added"):
                    hits = index.search(query, weighting="tfidf")
                    assert_identical(hits, one.search(query, weighting="tfidf"))
