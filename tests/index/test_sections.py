"""Positions, fields and words as written are those of the live texts, whatever the history."""

import pickle
import random
from collections import Counter, defaultdict

import numpy as np
import pytest

import termspace as ts
from termspace._base import shrinking
from termspace.indexing import chunks, merge
from termspace.postings import terms
from termspace.segments.fields import ITEM_GAP
from termspace.segments.verify import verify
from termspace.segments.words import split_entry

WORDS = ["the", "run", "runs", "running", "dog", "dogs", "北京烤鸭", "a_b", *map(str, range(30))]
ANALYZERS = [
    ts.Analyzer(),
    ts.Analyzer("english", "english"),
    ts.Analyzer("english", ngrams=2),
    ts.Analyzer("english", char_ngrams=3),
    ts.Analyzer(tokenizer="code"),
]
FIELDS = {"title": 3, "tags": 1}


def text(draw):
    size = draw.choice([0, 1, 3, 8, 8, 40, 900 * (draw.random() < 0.1)])
    return " ".join(draw.choices(WORDS, [1 / n for n in range(1, len(WORDS) + 1)], k=size))


def document(draw, fields):
    if not fields:
        return text(draw)
    return {"title": text(draw), "tags": [text(draw) for _ in range(draw.randrange(4))]}


def kept_positions(leaf):
    terms, _, selection = leaf.vocabulary
    starts, documents, counts, positions = selection.read_positions(0, len(terms))
    names = np.repeat(np.array(terms.tolist(), object), np.diff(starts))
    each = np.split(positions, np.cumsum(counts).astype(int))
    ranks = leaf.live.searchsorted(documents).tolist()
    return {
        key: held.tolist()
        for key, held in zip(zip(names, ranks, strict=True), each[:-1], strict=True)
    }


def true_positions(analyzer, values):
    found = defaultdict(list)
    for number, value in enumerate(values):
        start = 0
        for item in [value] if isinstance(value, str) else value:
            placed = analyzer.positions(item)
            for term, position in placed:
                found[term, number].append(start + position)
            start += placed[-1][1] + 1 + ITEM_GAP if placed else 0
    return found


def kept_words(leaf):
    entries, _, selection = leaf.words.vocabulary
    starts, documents, counts = selection.read(0, len(entries))
    pairs = map(split_entry, np.repeat(np.array(entries.tolist(), object), np.diff(starts)))
    keys = zip(pairs, leaf.live.searchsorted(documents).tolist(), strict=True)
    return dict(zip(keys, counts, strict=True))


def true_words(analyzer, texts):
    return Counter(
        ((word.folded, term), number)
        for number, text in enumerate(texts)
        for word in analyzer.words(text)
        for term in word.terms
    )


def check(index, documents):
    snapshot = index.searcher().snapshot
    verify(snapshot, "it")
    columns = [[each[name] for each in documents] for name in index.fields or ()] or [documents]
    for leaf, values in zip(snapshot.leaves, columns, strict=True):
        expected = true_positions(index.analyzer, values)
        _, _, counts = leaf.vocabulary.selection.read(0, len(leaf.vocabulary.terms))
        assert sorted(counts) == sorted(map(len, expected.values()))
        assert leaf.tokens == counts.sum()
        joined = [value if isinstance(value, str) else " ".join(value) for value in values]
        assert leaf.statistic("size").take(leaf.live).tolist() == [len(t.encode()) for t in joined]
        assert leaf.has_positions == index.positions
        assert not index.positions or kept_positions(leaf) == expected
        assert not index.analyzer.stemmer or kept_words(leaf) == true_words(index.analyzer, joined)


@pytest.mark.parametrize("fields", [None, FIELDS])
@pytest.mark.parametrize("analyzer", ANALYZERS, ids=repr)
def test_any_history(analyzer, fields, tmp_path):
    draw = random.Random(repr(analyzer))
    options = {"analyzer": analyzer, "fields": fields, "positions": analyzer.ngrams == (1, 1)}
    live = {number: document(draw, fields) for number in range(90)}
    index = ts.Index.build(tmp_path / "built", live.values(), ids=live.keys(), **options)
    for step in range(1, 9):
        more = {100 * step + n: document(draw, fields) for n in range(draw.choice([1, 2, 30]))}
        if step % 4:
            index.add(more.values(), ids=more.keys())
        else:
            index = ts.Index.combine([index, ts.Index(more.values(), ids=more.keys(), **options)])
        live |= more
        gone = draw.sample(sorted(live), draw.choice([1, 12]))
        index.delete(gone)
        live = {id: each for id, each in live.items() if id not in gone}
        if step % 3 == 0:
            check(index, list(live.values()))
    index.save(tmp_path / "saved")
    for copy in (ts.Index.open(tmp_path / "saved"), pickle.loads(pickle.dumps(index))):
        copy.compact()
        check(copy, list(live.values()))


def test_positions_past_sixteen_bits():
    texts = ["a " * 70_000 + "b", "b a", ""]
    check(ts.Index(texts), texts)


def test_a_combined_index_has_positions_only_if_all_had(tmp_path):
    index = ts.Index.combine([ts.Index(["a b"]), ts.Index(["b"], positions=False)], renumber=True)
    index.save(tmp_path)
    index = ts.Index.open(tmp_path)
    index.add(["c a"])
    index.compact()
    assert not index.positions
    check(index, ["a b", "b", "c a"])


def test_a_given_term_and_a_stemmed_word_are_told_apart():
    index = ts.Index(["running", ["running", "a\0b", ""]], analyzer=ts.Analyzer("english"))
    assert kept_words(index.searcher().snapshot).keys() == {
        (("running", "run"), 0),
        *(((word, word), 1) for word in ("running", "a\0b", "")),
    }


@pytest.mark.parametrize("large", [0, 0.01, 0.3])
@pytest.mark.parametrize(("postings", "others"), [(50, 0), (200, 0), (200, 5000), (200, 20_000)])
def test_any_posting_of_any_kind_of_list_is_found_alone(postings, others, large):
    draw = random.Random(postings + others)
    counts = [
        draw.choice([16, 17, 255, 256, 300]) if draw.random() < large else draw.randint(1, 15)
        for _ in range(postings)
    ]
    texts = ["b " * (at % 7) + "a " * count for at, count in enumerate(counts)]
    index, ids = ts.Index([f"{text}c" for text in texts] + [""] * others), range(postings)
    found = (
        index.score(ts.Phrase(text), ids, weighting="nnn.nnn") for text in ("a a", "a c", "b a")
    )
    expected = [(count - 1, 1, at % 7 > 0) for at, count in enumerate(counts)]
    assert [tuple(each / 2 for each in row) for row in zip(*found, strict=True)] == expected


def test_a_merge_in_many_steps_loses_nothing(monkeypatch):
    draw = random.Random(0)
    texts = [" ".join(map(str, draw.choices(range(900), k=40))) for _ in range(700)]
    monkeypatch.setattr(shrinking, "_LEAST_BYTES", 1)
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 300)
    monkeypatch.setattr(terms, "_TERMS_AT_ONCE", 200)
    monkeypatch.setattr(merge, "BLOCK_POSTINGS", 50)
    check(ts.Index(texts, threads=2, weighting="tfidf"), texts)
