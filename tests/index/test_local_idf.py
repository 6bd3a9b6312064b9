"""What merging shards by their own statistics would cost: the table in docs/distributed.md."""

from itertools import chain, pairwise

import ir_measures
import pytest

import termspace as ts
from termspace.readers import read_documents, read_judgments, read_queries

DEPTH = 1000


def shard(records):
    ids, texts = zip(*records, strict=True)
    return ts.Index(texts, ids=ids, analyzer=ts.Analyzer(stemmer="english"))


def read(data, name, prefix=""):
    return [(prefix + each.id, each.text) for each in read_documents(data / name / "corpus.jsonl")]


def by_subject(data, name):
    others = [other for other in ("cranfield", "cisi", "med") if other != name]
    return [shard(read(data, name)), *(shard(read(data, other, other)) for other in others)]


def by_halving(data, name):
    records = read(data, name)
    cuts = [0, *(len(records) >> n for n in range(7, -1, -1))]
    return [shard(records[first:last]) for first, last in pairwise(cuts)]


def mean_average_precision(indexes, folder, weighting):
    queries, run = dict(read_queries(folder / "queries.jsonl")), {}
    batches = [each.search_batch(queries.values(), DEPTH, weighting=weighting) for each in indexes]
    for id, *hits in zip(queries, *batches, strict=True):
        pairs = (zip(each.ids.tolist(), each.scores.tolist(), strict=True) for each in hits)
        run[id] = dict(sorted(chain(*pairs), key=lambda pair: -pair[1])[:DEPTH])
    judgments = read_judgments(folder / "qrels.tsv")
    return ir_measures.calc_aggregate([ir_measures.AP], judgments, run)[ir_measures.AP]


@pytest.mark.parametrize(
    ("name", "split", "weighting", "summed", "local"),
    [
        ("cranfield", by_halving, "bm25", 0.304, 0.274),
        ("cranfield", by_halving, "tfidf", 0.313, 0.273),
        ("cisi", by_subject, "bm25", 0.205, 0.168),
        ("cisi", by_subject, "tfidf", 0.201, 0.193),
    ],
)
def test_the_documented_figures(shared_data, name, split, weighting, summed, local):
    shards = split(shared_data, name)
    found = [
        mean_average_precision(indexes, shared_data / name, weighting)
        for indexes in ([ts.Index.combine(shards)], shards)
    ]
    assert found == pytest.approx([summed, local], abs=0.0006)
