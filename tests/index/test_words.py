"""Wherever a user gives text, it is analysed, and by one rule."""

import pytest
from oracle import assert_matches

import termspace as ts
from termspace.reference import ReferenceIndex

STEMMED = ts.Analyzer(stemmer="english")
TEXTS = ["a text viewer", "a text editor", "a viewer of text", "an image viewer", "a shell"]


def found(index, query, **options):
    return sorted(index.search(query, **options).ids.tolist())


@pytest.mark.parametrize("weighting", ["bm25", "nnb.nnn"])
def test_a_field_may_be_a_list_of_texts(weighting):
    documents = [
        {"tags": ["Machine Learning", "Python"], "title": "Snakes"},
        {"tags": [], "title": ("Learning Python", "")},
        {"tags": "machines"},
        {"tags": ["", "Pythons"]},
    ]
    settings = {"fields": {"title": 1, "tags": 2}, "analyzer": ts.Analyzer("english", ngrams=2)}
    index = ts.Index(documents, store=True, **settings)
    assert found(index, "machine") == [0, 2] and found(index, "python") == [0, 1, 3]
    assert found(index, ["learn python"]) == [1]
    query = "machine learning python"
    expected = ReferenceIndex(documents, **settings).rank(query, weighting)
    assert_matches(index.search(query, weighting=weighting), expected, 10)
    (hit,) = index.search("machines python", ids=[0])
    assert hit.text == documents[0]
    assert hit.snippet().html() == "<mark>Machine</mark> Learning <mark>Python</mark>"


@pytest.mark.parametrize("bad", [7, ["a", 7], [["a"]]])
def test_a_bad_field_is_named(bad):
    with pytest.raises(TypeError, match="field 'tags' of document 1 must be a str"):
        ts.Index([{"tags": ["a", "b"]}, {"tags": bad}], fields={"tags": 1})


@pytest.mark.parametrize("weighting", ["bm25", "ltc.ltc"])
def test_a_boost_multiplies_the_weight_of_a_word(weighting):
    index = ts.Index(["libraries", "books", "rare books", "x"], analyzer=STEMMED)
    plain = index.query_vector("Library rare books", weighting=weighting)
    boosted = index.boosted_query({"Library": 2, "rare books": 1}, weighting=weighting)
    assert boosted == plain | {"librari": 2 * plain["librari"]}
    assert index.search(index.boosted_query({"library": 1, "book": 9}))[0].id == 1
    assert index.boosted_query({"book": 1, "books": 3}) == index.boosted_query({"book book": 2})
    with pytest.raises(TypeError, match="boost of 'book'"):
        index.boosted_query({"book": "2"})


@pytest.mark.parametrize("words", ["text viewer", ["text viewer"], ["text", " viewer "]])
@pytest.mark.parametrize(
    "settings",
    [{}, {"stemmer": "english"}, {"ngrams": 2}, {"char_ngrams": 3}, {"tokenizer": str.split}],
)
def test_require_needs_all_words_and_exclude_any(words, settings):
    index = ts.Index(TEXTS, analyzer=ts.Analyzer(**settings))
    assert found(index, "a an", require=words) == [0, 2]
    assert found(index, "a an", exclude=words) == [4]


@pytest.mark.parametrize("words", ["New York", ["New York"]])
def test_a_term_with_a_space_stays_whole(words):
    cities = ["x,New York", "x,New,York"]
    by_comma = ts.Index(cities, analyzer=ts.Analyzer(tokenizer=lambda text: text.split(",")))
    tokens = ts.Index([city.split(",") for city in cities], analyzer=STEMMED)
    for index in (by_comma, tokens):
        assert (found(index, "x", require=words), found(index, "x", exclude=words)) == ([0], [1])
