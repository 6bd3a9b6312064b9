import pytest

import termspace as ts
from termspace.expansion.synonyms import Synonyms

TEXTS = [
    "cars for sale",
    "a red car",
    "automobiles",
    "red wine",
    "motor vehicle",
    "new york",
    "nyc",
]


@pytest.fixture
def index():
    return ts.Index(TEXTS, analyzer=ts.Analyzer(stemmer="english"))


@pytest.mark.parametrize("weighting", [None, "bm25", "dirichlet"])
def test_a_rarer_synonym_weighs_its_share_of_the_key(index, weighting):
    own = index.query_vector("red cars", weighting=weighting)
    found = index.with_synonyms("red cars", {"Car": {"automobile": 0.5}}, weighting=weighting)
    assert found == pytest.approx(own | {"automobil": 0.5 * own["car"]})


def test_a_commoner_synonym_keeps_its_own_idf(index):
    found = index.with_synonyms("automobile", {"automobile": "car"}, weighting="bm25")
    assert found == pytest.approx(index.query_vector("automobile car", weighting="bm25"))


def test_the_key_need_not_be_in_the_index(index):
    assert index.search(index.with_synonyms("auto", {"auto": ["automobile"]})).ids.tolist() == [2]


def test_several_words_on_either_side(index):
    table = Synonyms({"new york": ["NYC"], "automobile": ["motor vehicle", "zeppelin", ""]})
    assert set(index.with_synonyms("new york", table)) == {"new", "york", "nyc"}
    assert set(index.with_synonyms("new wine", table)) == {"new", "wine"}
    assert index.with_synonyms("automobile", table, weighting="tfidf") == pytest.approx(
        {"automobil": 1, "motor": 0.5, "vehicl": 0.5}
    )


def test_synonyms_neither_chain_nor_change_the_querys_own_words(index):
    table = {"wine": {"red": 0.1, "car": 1}, "car": ["automobile"]}
    found = index.with_synonyms("red wine", table)
    assert found.pop("car") > 0
    assert found == index.query_vector("red wine")


def test_one_table_serves_indexes_of_any_kind(index):
    table = Synonyms({"car": {"automobiles": 0.5}})
    assert index.with_synonyms({"car": 4}, table) == {"car": 4, "automobil": 2}
    vectors = ts.Index.from_vectors([{"automobiles": 1}])
    assert vectors.with_synonyms({"car": 4}, table) == {"automobiles": 2}


@pytest.mark.parametrize(
    ("table", "error", "message"),
    [
        (["car"], TypeError, "mapping"),
        ({"car": None}, TypeError, "synonyms of 'car'"),
        ({"car": [3]}, TypeError, "'car': 3"),
        ({"car": {"auto": -1}}, ValueError, "'auto' as a synonym of 'car'"),
    ],
)
def test_bad_tables(index, table, error, message):
    with pytest.raises(error, match=message):
        index.with_synonyms("car", table)
