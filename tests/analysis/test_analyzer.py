import json
import pickle
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termspace.analysis import Analyzer
from termspace.errors import AnalyzerMismatchError


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("", ""),
        ("what's an apple? (red_pie)", "what s an apple red pie"),
        ("7 8 9", "7 8 9"),
        ("résumé re\u0301sume\u0301", "résumé résumé"),
        ("STRASSE Straße ＡＢＣ ﬁne", "strasse strasse abc fine"),
        ("İstanbul ΟΔΟΣ οδος", "istanbul οδοσ οδοσ"),
        ("हिन्दी किताब", "हिन्दी किताब"),
        ("a\ud800b\0c", "a b c"),
        ("Apple™ x² 1½ aⁿ I❤️you 1️⃣", "apple x2 1 a i ❤ you 1"),
        ("co\u00adop\u200derate", "cooperate"),
        ("北京。鸭", "北 北京 京 鸭"),
        ("用iPhone15拍", "用 iphone15 拍"),
        ("ｶﾞｯ ガッ", "ガ ガッ ッ ガ ガッ ッ"),
        ("葛\U000e0100城", "葛 葛城 城"),
        ("ที่นี่ ๒๕", "ที่ ที่นี่ นี่ 25"),
        (unicodedata.normalize("NFD", "한국 어"), "한 한국 국 어"),
    ],
)
def test_default_terms(text, terms):
    assert Analyzer()(text) == terms.split()


@pytest.mark.parametrize(
    ("settings", "text", "terms"),
    [
        ({"stemmer": "english"}, "Running ponies", ["run", "poni"]),
        ({"stemmer": "porter"}, "s", ["s"]),
        ({"stopwords": "english"}, "The fire system bill", ["fire", "system", "bill"]),
        ({"stopwords": iter(["STRAßE\n"])}, "strasse weg", ["weg"]),
        ({"stopwords": ["à"], "fold_accents": True}, "a À b", ["b"]),
        ({"stopwords": ["的"]}, "目的", ["目", "目的"]),
        ({"fold_accents": True}, "Việt Łódź Ελλάς ǿ", ["viet", "lodz", "ελλασ", "o"]),
        ({"fold_accents": True}, "が мой हिन्दी", ["が", "мой", "हिन्दी"]),
        ({"ngrams": 2}, "New York", ["new", "york", "new york"]),
        ({"ngrams": (2, 2), "stopwords": "english"}, "bank of Japan", ["bank japan"]),
        ({"char_ngrams": 3}, "A-b c", [" ab", "ab ", " c "]),
        ({"char_ngrams": 5}, "a", [" a "]),
        ({"char_ngrams": 1}, "ab", ["a", "b"]),
        (
            {"tokenizer": str.split, "stemmer": "english"},
            "C++ Dogs \ud800",
            ["c++", "dog", "\ud800"],
        ),
    ],
)
def test_options(settings, text, terms):
    assert Analyzer(**settings)(text) == terms


@given(st.text("aeI éİǖᾷ\u0301\u0307\u0323\u0345한\u1161\u11abがか\u3099"), st.booleans())
def test_canonically_equal_texts_give_equal_terms(text, fold_accents):
    analyzer = Analyzer(fold_accents=fold_accents)
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert analyzer(composed) == analyzer(decomposed) == analyzer(text)


@pytest.mark.parametrize("letter", "aé")
def test_a_huge_word_is_kept_whole(letter):
    assert Analyzer("french")(letter * 2**20) == [letter * 2**20]


def test_spans_slice_the_original_text():
    text = "Café 𝄞 cre\u0300me Straße"
    words = [text[start:end] for _, start, end in Analyzer().spans(text)]
    assert words == ["Café", "cre\u0300me", "Straße"]


def test_spans_of_a_tokenizer_that_changes_overlaps_and_invents_tokens():
    analyzer = Analyzer(tokenizer=lambda text: ["new", "newyork", "<x>", "NEW"])
    spans = [("new", 2, 5), ("newyork", 2, 9), ("<x>", 9, 9), ("new", 10, 13)]
    assert analyzer.spans("İ NewYork new") == spans


def test_memory_is_bounded_over_many_distinct_words():
    analyzer = Analyzer(stopwords="english")
    tracemalloc.start()
    for number in range(200_000):
        analyzer(str(number))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 12e6


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"stemmer": "klingon"}, ValueError, "english"),
        ({"stemmer": True}, TypeError, "stemmer"),
        ({"stopwords": "the"}, ValueError, "iterable of str"),
        ({"stopwords": [1]}, TypeError, "iterable of str"),
        ({"stopwords": 1}, TypeError, "iterable of str"),
        ({"ngrams": 0}, ValueError, "1 <= low"),
        ({"ngrams": (3, 2)}, ValueError, "low <= high"),
        ({"ngrams": 10**30}, ValueError, "32"),
        ({"ngrams": 2.0}, TypeError, "ngrams"),
        ({"char_ngrams": True}, TypeError, "char_ngrams"),
        ({"char_ngrams": (1, 2, 3)}, TypeError, "char_ngrams"),
        ({"char_ngrams": 3, "ngrams": 2}, ValueError, "not both"),
        ({"fold_accents": "no"}, TypeError, "True or False"),
        ({"tokenizer": "split"}, TypeError, "function"),
        ({"tokenizer": "code", "char_ngrams": 3}, ValueError, "not both"),
    ],
)
def test_bad_settings(settings, error, message):
    with pytest.raises(error, match=message):
        Analyzer(**settings)


@pytest.mark.parametrize("text", [None, b"a", ["a"]])
def test_only_text_is_analyzed(text):
    with pytest.raises(TypeError, match="must be a str"):
        Analyzer()(text)


@pytest.mark.parametrize(
    "analyzer",
    [
        Analyzer(),
        Analyzer("german", ["Für"], (2, 3), fold_accents=True),
        Analyzer(stopwords="english", char_ngrams=3),
        Analyzer(tokenizer=str.split),
        Analyzer("turkish", ["IŞIK"], tokenizer="code"),
    ],
    ids=repr,
)
def test_an_analyzer_is_a_value(analyzer):
    description = json.loads(json.dumps(analyzer.describe()))
    restored = Analyzer.restore(description, analyzer.user_tokenizer)
    copies = restored, pickle.loads(pickle.dumps(analyzer))
    assert {*copies, analyzer} == {analyzer}
    assert analyzer != Analyzer("french")
    with pytest.raises(AttributeError):
        analyzer.stemmer = "english"


@given(
    st.lists(st.text(st.characters() | st.sampled_from("İi\u0307\u0323¨ \u00ad"))), st.booleans()
)
def test_any_stop_list_survives_saving(stopwords, fold_accents):
    analyzer = Analyzer(stopwords=stopwords, fold_accents=fold_accents)
    assert Analyzer.restore(analyzer.describe()) == analyzer


@pytest.mark.parametrize(
    ("built_with", "change", "opened_with", "message"),
    [
        (None, {"revision": 99}, None, "revision 99.*upgrade"),
        (None, {}, str.split, "without a tokenizer"),
        (str.split, {}, None, "pass tokenizer= to Index.open"),
    ],
)
def test_restoring_refuses_other_terms(built_with, change, opened_with, message):
    with pytest.raises(AnalyzerMismatchError, match=message):
        Analyzer.restore(Analyzer(tokenizer=built_with).describe() | change, opened_with)


def test_malformed_descriptions():
    good = Analyzer().describe()
    broken = [None, [], {}, good | {"settings": {}}, *(good | {key: None} for key in good)]
    broken += [good | {"settings": good["settings"] | {key: 1.5}} for key in good["settings"]]
    for description in broken:
        with pytest.raises(ValueError, match="malformed"):
            Analyzer.restore(description)
