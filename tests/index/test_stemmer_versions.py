"""A word finds its documents under any version of the stemmer. Stand-ins play the versions."""

import pickle
from types import SimpleNamespace

import pytest
import Stemmer

import termspace as ts

TEXTS = ["international trade", "internal trading", "added value"]


@pytest.fixture
def install(monkeypatch):
    """Version n stems a word to its first n letters."""

    def install(version):
        stemmer = SimpleNamespace(stemWord=lambda word: word[:version])
        monkeypatch.setattr(Stemmer, "Stemmer", lambda *arguments: stemmer)

    return install


def built(texts, fields, first=0):
    documents = [{"text": text} for text in texts] if fields else texts
    ids = range(first, first + len(texts))
    return ts.Index(documents, ids=ids, analyzer=ts.Analyzer("english"), fields=fields)


def found(index, word):
    return sorted(index.search(word).ids.tolist())


@pytest.mark.parametrize("fields", [None, {"title": 2, "text": 1}])
def test_saved_pickled_added_to_and_combined(install, tmp_path, fields):
    install(4)
    old = built(TEXTS, fields)
    old.save(tmp_path)
    pickled = pickle.dumps(old)
    install(7)
    for index in (pickle.loads(pickled), ts.Index.open(tmp_path)):
        assert found(index, "international") == [0, 1]
        both = ts.Index.combine([index, built(["international law"], fields, 7)])
        assert found(both, "international") == [0, 1, 7]
        more = "international lawyers"
        index.add([{"title": more} if fields else more], ids=[3])
        assert found(index, "international") == [0, 1, 3]
    index.delete([0, 1, 2])  # what is left still has a term that this version would not give
    index.save()
    for version in (2, 4, 7):
        install(version)
        index = ts.Index.open(tmp_path)
        assert found(index, "international") == found(index, "lawyers") == [3]


def test_a_deleted_word_is_forgotten(install):
    install(4)
    pickled = pickle.dumps(built(TEXTS * 3 + ["interior"], None))
    install(7)
    index = pickle.loads(pickled)
    index.delete([9])
    assert found(index, "interior") == []


def test_a_borrowed_analyzer_leaves_its_index_behind(install):
    install(4)
    pickled = pickle.dumps(built(TEXTS, None))
    install(7)
    index = ts.Index(["international"], analyzer=pickle.loads(pickled).analyzer)
    assert list(index.term_statistics()) == ["interna"]
