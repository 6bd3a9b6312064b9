"""A word finds its documents under any version of the stemmer. Stand-ins play the versions."""

import pickle
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import Stemmer
from click.testing import CliRunner

import termspace as ts
from termspace.cli.commands import check
from termspace.expansion.synonyms import Synonyms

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


def of_two_versions(install, **options):
    """Documents 0 and 2 hold "international trade", under different terms."""
    install(4)
    pickled = pickle.dumps(
        ts.Index(["international trade", "added law"], analyzer=ts.Analyzer("english", **options))
    )
    install(7)
    new = ts.Index(
        ["international trade", "global law"], analyzer=ts.Analyzer("english", **options)
    )
    old = pickle.loads(pickled)
    return old, new, ts.Index.combine([old, new], renumber=True)


@pytest.mark.parametrize("options", [{}, {"ngrams": 2}, {"ngrams": (2, 2)}, {"char_ngrams": 3}])
def test_a_filter_takes_any_term_of_each_word(install, options):
    *_, both = of_two_versions(install, **options)
    query, words = "international trade added law global law", "international trade"
    assert sorted(both.search(query, require=words).ids) == [0, 2]
    assert sorted(both.search(query, exclude=words).ids) == [1, 3]


def test_synonyms_follow_each_index_s_own_terms(install):
    old, new, both = of_two_versions(install)
    shared = Synonyms({"world": "international"})
    assert list(new.with_synonyms("world", shared)) == ["interna"]
    assert list(old.with_synonyms("world", shared)) == ["inte"]
    for query in ("internationally", "international", {"inte": 1.0}):
        assert "law" in both.with_synonyms(query, {"international": "law"})
    assert "law" not in both.with_synonyms("international", {"international trade": "law"})


def test_an_index_refuses_a_lookup_that_it_could_not_save():
    analyzer = ts.Analyzer("english").with_lookup(lambda words: [["mouse"] for _ in words])
    with pytest.raises(ValueError, match="cannot save an analyzer's lookup"):
        ts.Index(["mice"], analyzer=analyzer)


def test_a_changed_tokenizer_refuses_text_but_locks_nothing_away(tmp_path):
    def changed(text):
        return text.replace(",", "").split()

    analyzer = ts.Analyzer("english", tokenizer=str.split)
    ts.Index(TEXTS, metadata=[{"n": 1}] * 3, analyzer=analyzer, store=True).save(tmp_path)
    with pytest.warns(UserWarning, match="this tokenizer"):
        index = ts.Index.open(tmp_path, tokenizer=changed)
    assert [(index[id], index.metadata(id)) for id in index] == [(text, {"n": 1}) for text in TEXTS]
    index.delete([0])
    index.save()
    for each in (index.search, lambda text: index.add([text])):
        with pytest.raises(ts.AnalyzerMismatchError, match="this tokenizer"):
            each("trade")
    assert found(ts.Index.open(tmp_path, tokenizer=str.split), "value") == [2]
    with pytest.warns(UserWarning, match="this tokenizer"):
        ts.Index.upgrade(tmp_path, tokenizer=changed)
    assert found(ts.Index.open(tmp_path, tokenizer=changed), "value,") == [2]


def test_check_says_when_stems_cannot_be_verified(tmp_path):
    released = Path(__file__).parents[1] / "formats" / "version-1"
    folder = str(shutil.copytree(released, tmp_path / "index"))
    assert "stems cannot be verified" in CliRunner().invoke(check.command, [folder]).output
    ts.Index.upgrade(folder)
    assert "cannot be verified" not in CliRunner().invoke(check.command, [folder]).output


def test_check_tells_of_another_stemmer_until_an_upgrade(install, tmp_path):
    install(4)
    ts.Index(TEXTS, analyzer=ts.Analyzer("english"), store=True).save(tmp_path)
    install(7)
    assert "Another PyStemmer" in CliRunner().invoke(check.command, [str(tmp_path)]).output
    ts.Index.upgrade(tmp_path)
    assert "Another PyStemmer" not in CliRunner().invoke(check.command, [str(tmp_path)]).output
    assert found(ts.Index.open(tmp_path), "internationally") == [0, 1]


def test_an_upgrade_without_the_stemmer_is_refused(monkeypatch, tmp_path):
    ts.Index(TEXTS, analyzer=ts.Analyzer("english"), store=True).save(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Stemmer, "algorithms", lambda: ["german"])
        with pytest.warns(UserWarning, match="no english"), pytest.raises(ValueError, match="engl"):
            ts.Index.upgrade(tmp_path)
    assert found(ts.Index.open(tmp_path), "trades") == [0, 1]
