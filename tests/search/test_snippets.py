import html
import re
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts
from termspace.search import snippets

FILLER = "lorem ipsum dolor sit amet " * 20
ANALYZERS = [
    ts.Analyzer(),
    ts.Analyzer(stemmer="english", stopwords="english", fold_accents=True),
    ts.Analyzer(ngrams=3),
    ts.Analyzer(char_ngrams=3),
    ts.Analyzer(tokenizer=str.split),
]
PIECES = [*"ab <&\n北京\u0301\ud800😀", " ", " apples ", " the ", "Straße", "ﬁ", "ที่"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def snippet(document, query, width=200, **settings):
    return ts.Index([document], store=True, **settings).search(query)[0].snippet(width)


def marked(found):
    return [found.text[first:last] for first, last in found.matches]


@pytest.mark.parametrize(
    ("document", "query", "analyzer", "expected"),
    [
        ("café crème apple", "apple", {}, ["apple"]),
        ("😀 STRASSE ＡＢＣ™", "abc Straße", {}, ["STRASSE", "ＡＢＣ"]),
        ("She runs, running", "run", {"stemmer": "english"}, ["runs", "running"]),
        ("re\u0301sume\u0301!", "resume", {"fold_accents": True}, ["re\u0301sume\u0301"]),
        ("old York, New York", "new york", {"ngrams": (2, 2)}, ["New York"]),
        ("old York, New York", "new york", {"ngrams": 2}, ["York", "New York"]),
        ("the photosynthesis", "fotosynthesis", {"char_ngrams": 3}, ["photosynthesis"]),
        ("我喜欢北京烤鸭", "北京", {}, ["北京"]),
        (["New York", "is", "Big"], ["Big", "New York"], {}, ["New York", "Big"]),
        ("Runs and pies", {"run": 1, "pie": -1}, {"stemmer": "english"}, ["Runs"]),
    ],
)
def test_matches_are_the_original_words(document, query, analyzer, expected):
    assert marked(snippet(document, query, analyzer=ts.Analyzer(**analyzer))) == expected


def test_distinct_terms_beat_repeats_and_rare_terms_beat_common_ones():
    text = f"red red red red {FILLER} red pie {FILLER} quince {FILLER}"
    index = ts.Index([text, "red pie", "red pie", "sky"], store=True)
    for query, expected in [("red pie", ["red", "pie"]), ("red pie quince", ["quince"])]:
        found = index.search(query, ids=[0])[0].snippet(60)
        assert marked(found) == expected
        assert set(found.text.split()) <= set(text.split())
        assert 40 < len(found.text) <= 60


@settings(max_examples=300)
@given(texts, texts, st.sampled_from(ANALYZERS), st.integers(1, 50))
def test_offsets_slice_the_snippet_and_the_document(text, query, analyzer, width):
    for hit in ts.Index([text], analyzer=analyzer, store=True).search(query):
        found = hit.snippet(width)
        assert found.text == text[found.start : found.end]
        assert found.matches and len(found.text) <= width
        assert marked(found) == [text[first:last] for first, last in found.document_matches]
        edges = [edge for match in found.matches for edge in match]
        assert edges == sorted(set(edges)) and edges[0] >= 0 and edges[-1] <= len(found.text)
        bare = re.sub("</?mark>", "", found.html())
        assert "<" not in bare and html.unescape(bare) == found.text


@given(st.lists(st.sampled_from("abcxxx"), max_size=40), st.integers(1, 15))
def test_no_window_holds_more_weight(words, width):
    text, weights = " ".join([*words, "a"]), {"a": 1, "b": 2, "c": 4}

    def worth(stretch):
        return sum(weights.get(word, 0) for word in set(stretch.split()))

    best = max(worth(text[at : at + width]) for at in range(len(text)))
    assert worth(snippet(text, weights, width).text) == best


def test_html_escapes_matches_too():
    found = snippet(["<b>", '"&'], ["<b>"])
    assert found.html() == "<mark>&lt;b&gt;</mark> &quot;&amp;"


def test_the_best_field_or_the_given_one():
    documents = [{"title": "Apple pie", "text": "A pie of fruit", "note": None}]
    index = ts.Index(documents, fields={"title": 3, "text": 1, "note": 1}, store=True)
    assert index.search("pie")[0].snippet().field == "text"
    hit = index.search_batch(["apple pie"])[0][0]
    assert (hit.snippet().field, hit.snippet().text) == ("title", "Apple pie")
    assert marked(hit.snippet(field="text")) == ["pie"]
    assert hit.snippet(field="note").text == ""
    assert index.search("apple")[0].snippet(9, field="text").text == "A pie of"
    with pytest.raises(ValueError, match="no field 'body'"):
        hit.snippet(field="body")


def test_a_snippet_needs_stored_text_and_some_width():
    with pytest.raises(ValueError, match="store=True"):
        ts.Index(["a"]).search("a")[0].snippet()
    with pytest.raises(ValueError, match="width must be at least 1"):
        snippet("a", "a", 0)


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(["a", "b", "c", "xa", "bx", "xxxxxxxxxxxxxxxxxxa"]), max_size=80),
    st.sampled_from([" ".join, ",".join, list]),
    st.integers(1, 7),
)
def test_sections_lose_no_window_and_cut_no_word(words, join, width):
    weights = {"a": 1, "b": 2, "c": 4}
    hit = ts.Index([join([*words, "a"])], store=True).search(weights)[0]
    whole = hit.snippet(width)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snippets, "_SECTION", 1)
        patch.setattr(snippets, "_MARGIN", 0)
        found = hit.snippet(width)
    assert sum(map(weights.get, set(marked(found)))) == sum(map(weights.get, set(marked(whole))))
    true = [match.span() for match in re.finditer(r"\b[abc]\b", " ".join([*words, "a"]))]
    inside = [span for span in true if found.start <= span[0] < found.end]
    assert list(found.document_matches) == inside


@pytest.mark.parametrize(
    ("filler", "query"),
    [(FILLER, "lorem quince"), ("我喜欢" * 100, "北京")],
    ids=["spaced", "unspaced"],
)
def test_a_long_document_takes_little_memory(monkeypatch, filler, query):
    monkeypatch.setattr(snippets, "_SECTION", 4096)
    text = filler * 1000 + query + " " + filler
    hit = ts.Index([text], store=True).search(query)[0]
    tracemalloc.start()
    try:
        found = hit.snippet()
        assert tracemalloc.get_traced_memory()[1] < 10 * len(text.encode())
    finally:
        tracemalloc.stop()
    assert query[-2:] in "".join(marked(found))
