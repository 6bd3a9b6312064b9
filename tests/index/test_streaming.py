"""Searching a stream of queries, the limit of the cache, and progress bars."""

import random
import sys
import tracemalloc
from itertools import chain, count, islice

import pytest

import termspace as ts
from termspace._base import progress as _progress

_random = random.Random(0)
WORDS = [f"w{n}" for n in range(400)]
TEXTS = [" ".join(["all", *_random.choices(WORDS, k=20)]) for _ in range(1000)]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_stream_is_a_batch_from_the_index_as_it_was(threads):
    index = ts.Index(TEXTS)
    expected = index.search_batch(TEXTS[:600], 5, weighting="bm25")
    stream = index.search_stream(iter(TEXTS[:600]), 5, weighting="bm25", threads=threads)
    index.delete(range(100))
    assert list(chain.from_iterable(stream)) == list(expected)


def test_an_endless_stream_is_searched_in_bounded_memory():
    read = count()
    stream = ts.Index(TEXTS).search_stream(("all" for _ in read), 1000, threads=2)
    tracemalloc.start()
    try:
        hits = sum(len(hits) for batch in islice(stream, 30) for hits in batch)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        stream.close()
    assert peak < 8 * hits / 2
    assert next(read) < 1.5 * hits / 1000


def test_bad_arguments_are_refused_at_the_call():
    with pytest.raises(TypeError, match="not one str"):
        ts.Index(TEXTS).search_stream("all")
    with pytest.raises(ValueError, match="k must be"):
        ts.Index(TEXTS).search_stream([], -1)


@pytest.mark.parametrize("limit", [0, 3000, 50_000])
def test_the_cache_keeps_to_its_limit_and_changes_no_result(limit):
    small, large = ts.Index(TEXTS, cache_bytes=limit), ts.Index(TEXTS)
    for text in TEXTS[:40]:
        for weighting in ("dirichlet", "tfidf"):
            hits = small.search(text, weighting=weighting)
            assert hits == large.search(text, weighting=weighting)
            assert small.searcher().scorers.cache.nbytes <= limit
    assert large.searcher().scorers.cache.nbytes > 50_000


@pytest.mark.parametrize(
    ("progress", "terminal", "quiet_seconds", "shown"),
    [
        (None, True, 0, True),
        (None, True, 1000, False),
        (None, False, 0, False),
        (True, False, 1000, True),
        (False, True, 0, False),
    ],
)
def test_when_a_bar_shows(capsys, monkeypatch, tmp_path, progress, terminal, quiet_seconds, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(_progress, "QUIET_SECONDS", quiet_seconds)
    index = ts.Index.build(tmp_path, TEXTS, progress=progress)
    list(index.search_stream(["all"], progress=progress))
    out, err = capsys.readouterr()
    assert not out
    assert ("Indexing: 100%" in err and "Searching: 100%" in err) if shown else not err
