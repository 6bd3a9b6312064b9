"""An index saved by a release opens, whole, in every later one.

Each folder here was written once, by `write`, and is never written again. A new format version
adds a folder: python tests/formats/test_saved_indexes.py tests/formats/version-N
"""

import shutil
import sys
from datetime import date
from pathlib import Path

import pytest

import termspace as ts
from termspace.reference import ReferenceIndex

FOLDERS = sorted(Path(__file__).parent.glob("version-*"))
FIELDS = {"title": 3, "text": 1}
ANALYZER = ts.Analyzer(stemmer="english", stopwords="english", fold_accents=True)
WEIGHTING = ts.BM25(k1=0.9, b=0.4)
DOCUMENTS = {
    "007": {"title": "Apples", "text": "Red apples keep well in a cool cellar"},
    "my report": {"title": "Crème brûlée", "text": "Cream, sugar and a baked apple"},
    "gone": {"title": "Pears", "text": "A pear is not an apple"},
    "北京": {"title": "北京烤鸭", "text": "Roast duck with apple sauce"},
    "echo": {"title": "", "text": "apple " * 300},
    "empty": {"title": "", "text": ""},
    "late": {"title": "Cider", "text": "Pressed apples, fermented in the cellar"},
}
METADATA = {
    "007": {"year": 2019, "tags": ["fruit", "store"], "seen": date(2020, 2, 29), "lang": "en"},
    "my report": {"year": 2021, "price": 4.5, "lang": "fr", "sweet": True},
    "gone": {"year": 2022},
    "北京": {"year": 2023, "lang": "zh", "sweet": False},
    "late": {"year": 2024, "tags": ["drink"]},
}
LIVE = [name for name in DOCUMENTS if name != "gone"]


def write(folder):
    index = ts.Index(analyzer=ANALYZER, weighting=WEIGHTING, fields=FIELDS, store=True)
    for names in (list(DOCUMENTS)[:-1], ["late"]):
        index.add(map(DOCUMENTS.get, names), ids=names, metadata=map(METADATA.get, names))
    index.save(folder)
    index.delete(["gone"])
    index.save()


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def index(request, tmp_path):
    return ts.Index.open(shutil.copytree(request.param, tmp_path / "index"))


def test_there_is_a_saved_index():
    assert FOLDERS


def test_it_holds_what_it_was_given(index):
    assert index.analyzer.upgraded() == ANALYZER
    assert (index.weighting, index.fields) == (WEIGHTING, FIELDS)
    assert list(index) == LIVE
    assert [index[name] for name in LIVE] == [DOCUMENTS[name] for name in LIVE]
    assert [index.metadata(name) for name in LIVE] == [METADATA.get(name, {}) for name in LIVE]


@pytest.mark.parametrize("weighting", [WEIGHTING, "tfidf", "atb.ltc", "Lnu.ltu", "dirichlet"])
@pytest.mark.parametrize("query", ["apple cellars", "creme", "北京", "pear"])
def test_it_scores_as_the_reference_does(index, weighting, query):
    reference = ReferenceIndex([DOCUMENTS[name] for name in LIVE], LIVE, ANALYZER, FIELDS)
    expected = reference.search(query, weighting=weighting)
    hits = index.search(query, weighting=weighting)
    assert hits.ids.tolist() == [name for name, _ in expected]
    assert hits.scores.tolist() == pytest.approx([score for _, score in expected], rel=1e-5)


@pytest.mark.parametrize("most", [1, 2, 3])
def test_a_version_1_segment_of_too_many_documents_is_split(monkeypatch, most):
    whole = ts.Index.open(FOLDERS[0])
    monkeypatch.setattr("termspace.indexing.format1.MAX_DOCUMENTS", most)
    split = ts.Index.open(FOLDERS[0])
    assert max(map(len, split.searcher().snapshot.parts)) <= most
    assert [(id, split[id], split.metadata(id)) for id in split] == [
        (id, whole[id], whole.metadata(id)) for id in whole
    ]
    assert split.term_statistics() == whole.term_statistics()
    assert list(split.search("apple cellars 北京")) == list(whole.search("apple cellars 北京"))


def test_it_filters_and_can_be_changed(index):
    assert set(index.search("apple", where={"year": {"gte": 2022}}).ids) == {"北京", "late"}
    index.upsert([{"text": "quince"}], ids=["007"])
    index.compact()
    index.save()
    assert index.search("quince").ids.tolist() == ["007"]


@pytest.mark.parametrize("option", ["prefix", "typos"])
def test_a_stemmed_version_1_index_says_that_it_lacks_words(option):
    index = ts.Index.open(Path(__file__).with_name("version-1"))
    with pytest.raises(ValueError, match="termspace upgrade"):
        index.search(ts.parse("applse", **{option: True}))


if __name__ == "__main__":
    write(sys.argv[1])
