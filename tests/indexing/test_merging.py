"""Merges and chunked builds, against plain Python."""

import gc
import math
import random
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import corpora

import termspace as ts
from termspace.indexing import chunks, merge, merge_policy


def arrays_of(index):
    """The arrays of an index of one segment."""
    (part,) = index.searcher().snapshot.parts
    arrays = part.segment.bundle.arrays
    return {name: (array.dtype, array.tobytes()) for name, array in arrays.items()}


@given(st.lists(corpora, max_size=5), st.integers(1, 9), st.integers(1, 3), st.data())
def test_chunks_threads_and_merges_give_the_same_segment(groups, chunk, threads, data):
    documents = ["long " * 300, *(text for group in groups for text in group)]
    gone = data.draw(st.sets(st.sampled_from(range(len(documents))), max_size=len(documents) - 1))
    live = [number for number in range(len(documents)) if number not in gone]
    expected = arrays_of(
        ts.Index([documents[number] for number in live], ids=live, weighting="lnc.ltc")
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_DOCUMENTS", chunk)
        patch.setattr(merge, "BLOCK_POSTINGS", chunk)
        index = ts.Index(documents[:1], threads=threads, weighting="lnc.ltc")
        for group in groups:
            index.add(iter(group))
        index.delete(gone)
        index.compact()
    assert arrays_of(index) == expected


def test_merging_renumbers_across_wide_gaps():
    documents = ["rare" if number % 66_000 == 0 else "" for number in range(200_000)]
    index = ts.Index(documents)
    index.delete(range(1, 1000))
    index.compact()
    assert index.search("rare").ids.tolist() == [0, 66_000, 132_000, 198_000]


def test_single_changes_keep_segments_few_and_copying_near_linear(monkeypatch):
    copied, plain_merge, count = [], merge.merge, 1000

    def counting(parts, shape, threads):
        copied.append(sum(map(len, parts)) if len(parts) > 1 or len(parts[0].deleted) else 0)
        return plain_merge(parts, shape, threads)

    monkeypatch.setattr(merge_policy, "merge", counting)
    index, levels = ts.Index(), math.log(count, merge_policy.GROWTH) + 1
    for number in range(count):
        index.add([f"all w{number}"], ids=[str(number)])
        assert len(index.searcher().snapshot.parts) <= (merge_policy.GROWTH - 1) * levels
    assert count < sum(copied) <= count * levels
    copied.clear()
    for number in random.Random(0).sample(range(count), count):
        index.delete([str(number)])
        snapshot = index.searcher().snapshot
        assert snapshot.documents >= (1 - merge_policy.MAX_DELETED_SHARE) * snapshot.span
    assert sum(copied) <= count * levels


def test_tokens_become_exact_counts_on_both_sides_of_a_byte():
    rng, fields = random.Random(1), {"a": 1, "b": 127}
    counts = [
        {(name, term): rng.choice([0, 0, 1, 2, 128, 254, 255]) for name in fields for term in "xyz"}
        for _ in range(60)
    ]
    index = ts.Index(
        [
            {name: [t for t in "zxy" for _ in range(each[name, t])] for name in fields}
            for each in counts
        ],
        fields=fields,
    )
    expected = [[each["a", t] + 127 * each["b", t] for t in "xyz"] for each in counts]
    assert index.matrix("nnn.nnn").weights.toarray().tolist() == expected
    for id, row in enumerate(expected):
        assert index.document_statistics(id)[:3] == (sum(row), np.count_nonzero(row), max(row))


def test_no_segment_has_more_documents_than_its_numbers_can_hold():
    index = ts.Index(["a" if number % 300_000 == 0 else "" for number in range(1_100_000)])
    index.compact()
    assert [len(part) for part in index.searcher().snapshot.parts] == [1 << 20, 51_424]
    assert index.search("a").ids.tolist() == [0, 300_000, 600_000, 900_000]


@pytest.mark.parametrize("weighting", ["bm25", "tfidf", "dirichlet"])
def test_a_merged_segment_is_freed_without_the_garbage_collector(weighting, request):
    gc.disable()
    request.addfinalizer(gc.enable)
    documents = [{"title": "red", "text": "red apple"}] * 9
    index = ts.Index(documents, fields={"title": 2, "text": 1}, weighting=weighting)
    index.delete([0])
    for options in ({}, {"weighting": "lnc.ltc"}, {"fields": {"title": 3}}):
        index.search("red", **options)
        index.search(ts.parse('"red apple" appel~'), **options)
    segment = weakref.ref(index.searcher().snapshot.parts[0].segment)
    index.compact()
    assert segment() is None
