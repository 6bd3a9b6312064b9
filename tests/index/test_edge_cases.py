"""Inputs that are known to break search libraries."""

import math
import os
import subprocess
import sys
import tracemalloc
from collections import UserDict

import numpy as np
import pytest
from hypothesis import given
from oracle import assert_identical, weightings

import termspace as ts
from termspace.indexing import chunks

D = ["the red apple pie", "the green apple tart", "the blue sky above", "the deep blue sea"]


def found(index, query, k=10, **options):
    return index.search(query, k, **options).ids.tolist()


@pytest.mark.parametrize("weighting", [None, "bm25"])
def test_a_word_in_half_the_documents_scores_above_zero(weighting):
    hits = ts.Index(D).search("apple", weighting=weighting)
    assert hits.ids.tolist() == [0, 1] and (hits.scores > 0).all()


@given(weightings)
def test_a_word_in_every_document_still_matches(weighting):
    for documents in (D[:1], D):
        hits = ts.Index(documents).search("the", weighting=weighting)
        assert len(hits) == len(documents) and np.isfinite(hits.scores).all()


def test_any_k():
    index = ts.Index(D)
    assert found(index, "apple") == [0, 1] and found(index, "apple", 0) == []
    tracemalloc.start()
    try:
        assert found(index, "apple", 10**12) == found(index, "apple", 10**30) == [0, 1]
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    with pytest.raises(ValueError, match="k must be at least 0"):
        index.search("apple", -1)


@pytest.mark.parametrize("documents", [[], ["", " ", "?!"], [[], []]])
@pytest.mark.parametrize("weighting", [None, "bm25", "dirichlet", "ltc.ltc", "Lnu.ltu"])
def test_an_index_of_nothing(tmp_path, documents, weighting):
    ts.Index(documents, weighting=weighting, store=True).save(tmp_path)
    index = ts.Index.open(tmp_path)
    assert (len(index), found(index, "apple")) == (len(documents), [])
    index.add(["apple"])
    index.compact()
    assert found(index, "apple") == [len(documents)]


@pytest.mark.parametrize("query", ["zebra", "", [], {}])
def test_no_hits(query):
    assert found(ts.Index(D), query) == []


@pytest.mark.parametrize("query", ["error: apple", "apple (red", "what's an apple?", "-apple*"])
def test_a_query_has_no_syntax(query):
    assert found(ts.Index(D), query) == [0, 1]


def test_one_string_is_not_a_list():
    index = ts.Index(D, ids=list("abcd"))
    for call in (ts.Index, index.search_batch, index.delete, lambda ids: ts.Index(D[:2], ids=ids)):
        with pytest.raises(TypeError, match="not one str"):
            call("ab")


@pytest.mark.parametrize("bad", [None, math.nan, b"bytes", ["a", 1], {"text": "a"}])
def test_a_bad_document_is_named_and_changes_nothing(bad):
    index = ts.Index(D)
    with pytest.raises(TypeError, match="document 2"):
        index.add(["a", "b", bad, "d", "e"])
    index.add(["a"])
    assert (list(index), found(index, "a b")) == ([0, 1, 2, 3, 4], [4])


@pytest.mark.parametrize("chunk", [1, 100])
@pytest.mark.parametrize(
    ("ids", "error", "message"),
    [
        (["x", "y", "x"], ValueError, "'x' is repeated, at document 2"),
        (["x", "b", "z"], ValueError, "'b' is in the index"),
        (["x", "y"], ValueError, "fewer ids than documents: document 2"),
        (["w", "x", "y", "z"], ValueError, "more ids than the 3"),
        (["x", 7, "z"], TypeError, "position 1 is 7"),
        ({"x", "y", "z"}, TypeError, "a set has no order"),
        (None, ValueError, "need ids="),
    ],
)
def test_bad_ids_are_named_and_change_nothing(monkeypatch, chunk, ids, error, message):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", chunk)
    index = ts.Index(D, ids=list("abcd"))
    with pytest.raises(error, match=message):
        index.add(["new"] * 3, ids=ids)
    assert (list(index), found(index, "new")) == (list("abcd"), [])


def test_default_ids_are_never_reused_and_do_not_mix_with_given_ones(tmp_path):
    index = ts.Index(D)
    index.delete(range(4))
    index.save(tmp_path)
    index = ts.Index.open(tmp_path)
    index.add(["a"])
    for change in (index.add, index.upsert):
        with pytest.raises(ValueError, match="numbers its documents itself"):
            change(["b"], ids=[9])
    with pytest.raises(TypeError, match="needs the ids"):
        index.upsert(["b"], ids=None)
    assert list(index) == [4]


@pytest.mark.parametrize(
    "ids",
    [
        ["my report", "Doc-1", "doc-1", "007", "7", "", "a\0", "a", "\ud800", "😀"],
        [2**62, 2**62 + 1, -1, 0],
        [2**63 - 1, -(2**63)],
    ],
)
def test_ids_come_back_and_are_deleted_as_given(tmp_path, ids):
    ts.Index(["word"] * len(ids), ids=ids).save(tmp_path)
    index = ts.Index.open(tmp_path)
    for at, id in enumerate(ids):
        assert id in index and found(index, "word") == ids[at:]
        index.delete([id])
        assert id not in index


def test_a_moved_index_opens_under_an_ascii_locale(tmp_path):
    index = ts.Index(["Cafés running", "sky"], analyzer=ts.Analyzer("english", ["où"]))
    index.save(tmp_path / "here")
    (tmp_path / "here").rename(tmp_path / "there")
    code = r"import sys, termspace; print(termspace.Index.open(sys.argv[1]).search('caf\xe9 runs'))"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", code, tmp_path / "there"]
    printed = subprocess.check_output(command, env=os.environ | locale, text=True)
    assert printed.strip() == repr(index.search("café runs")) != "Hits([])"


@pytest.mark.parametrize(
    ("document", "query"),
    [
        ("résumé", "re\u0301sume\u0301"),
        ("STRASSE", "Straße"),
        ("ＡＢＣ", "abc"),
        ("हिन्दी किताब", "किताब"),
        ("我喜欢北京烤鸭", "北京"),
        ("我喜欢北京烤鸭", "鸭"),
        ("ฉันชอบกินข้าวผัด", "ข้าว"),
        ("7 8", "8"),
        ("fire system bill", "bill"),
        ("one\ud800two", "two"),
        ("one\0two", "two"),
        ("Apple™", "apple"),
        ("hy\xadphen", "hyphen"),
        pytest.param("x" * 2**20, "x" * 2**20, id="a megabyte word"),
    ],
)
def test_words_are_found_again(tmp_path, document, query):
    analyzer = ts.Analyzer(stopwords="english")
    ts.Index(["9 x कि", document], analyzer=analyzer, store=True).save(tmp_path)
    (hit,) = ts.Index.open(tmp_path).search(query)
    assert (hit.id, hit.text) == (1, document)


def test_accent_folding_keeps_voicing_marks():
    index = ts.Index(["が", "か"], analyzer=ts.Analyzer(fold_accents=True))
    assert found(index, "が") == [0]


def test_a_word_repeated_70_000_times_is_counted_exactly(tmp_path):
    index = ts.Index(["word " * 70_000], weighting="nnn.nnn")
    index.add(["word " * 255])
    index.compact()
    index.save(tmp_path)
    assert ts.Index.open(tmp_path).search("word") == [(0, 70_000), (1, 255)]


def test_a_filter_changes_no_score_and_pads_nothing():
    index = ts.Index(D, metadata=[{"n": number} for number in range(4)])
    for only in ({"where": {"n": 1}}, {"ids": [1, 99]}, {"require": "tart"}, {"exclude": "red"}):
        assert index.search("apple", 3, **only) == index.search("apple")[1:]
    with pytest.raises(ValueError, match="no metadata field 'm'"):
        index.search("apple", where={"m": 1})


@given(weightings)
def test_a_delete_scores_as_a_fresh_build(weighting):
    index = ts.Index(D, weighting=weighting)
    index.search("the red apple")
    index.delete([0])
    fresh = ts.Index(D[1:], ids=[1, 2, 3], weighting=weighting)
    assert_identical(index.search("the red apple"), fresh.search("the red apple"))


@pytest.mark.parametrize("mapping", [dict, UserDict])
def test_an_iterator_may_refill_one_container(mapping):
    def refilled(wrap):
        tokens = []
        container = wrap(tokens)
        for text in D:
            tokens[:] = text.split()
            yield container

    def in_a_field(tokens):
        return mapping(text=tokens)

    lists = ts.Index(refilled(lambda tokens: tokens), metadata=refilled(in_a_field))
    mappings = ts.Index(refilled(in_a_field), fields={"text": 1}, store=True)
    assert lists.search("red sky") == mappings.search("red sky") == ts.Index(D).search("red sky")
    for id, text in enumerate(D):
        assert lists.metadata(id) == mappings[id] == {"text": text.split()}


def test_any_mapping_can_be_stored():
    assert ts.Index([UserDict(text="a")], fields={"text": 1}, store=True)[0] == {"text": "a"}


def test_fields_count_as_repetition_and_ngrams_do_not_cross_them():
    documents = [{"title": "red apple", "text": "pie apple"}, {"text": "sky"}]
    index = ts.Index(documents, fields={"title": 3, "text": 1}, analyzer=ts.Analyzer(ngrams=2))
    assert index.search(["apple"], weighting="nnn.nnn") == [(0, 4)]
    assert found(index, ["apple pie"]) == []
    with pytest.raises(ValueError, match="document 0 has the field 'body'"):
        index.add([{"body": "a"}])
