"""The query, span and indexing paths against one plain-Python analyzer."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termspace._base._strings import Strings
from termspace.analysis import Analyzer

from .plain import plain_tokens


def utf8(text):
    return text.encode("utf-8", "surrogatepass")


def check_reader(analyzer, reader, documents):
    numbers, ends, sizes = reader.read(documents)
    data, offsets = reader.vocabulary()
    assert (numbers.dtype, ends.dtype, sizes.dtype) == (np.uint32, np.int64, np.int64)
    terms = [data[start:end].tobytes() for start, end in pairwise(offsets)]
    assert len(set(terms)) == len(terms) == len(reader)
    assert len(numbers) == (ends[-1] if documents else 0)
    for document, (start, end), size in zip(documents, pairwise([0, *ends]), sizes, strict=True):
        is_text = isinstance(document, str)
        expected = analyzer(document) if is_text else document
        assert sorted(terms[n] for n in numbers[start:end]) == sorted(map(utf8, expected))
        assert size == len(utf8(document if is_text else " ".join(document)))
    for document, rows in zip(documents, traced(reader, documents), strict=True):
        is_text = isinstance(document, str)
        given = [(term, at) for at, term in enumerate(document)]
        assert rows == sorted(analyzer.positions(document) if is_text else given)


def traced(reader, documents):
    """For each document, its sorted (term, position)."""
    tokens = reader.read_tokens(documents, positions=True)
    data, offsets = reader.vocabulary()
    spelled = [str(data[a:b], "utf-8", "surrogatepass") for a, b in pairwise(offsets)]
    for start, end in pairwise([0, *tokens.ends]):
        positions = range(end - start) if tokens.positions is None else tokens.positions[start:end]
        assert list(positions) == sorted(positions)
        rows = zip(tokens.terms[start:end], positions, strict=True)
        yield sorted((spelled[term], position) for term, position in rows)


def check_all_paths(analyzer, text):
    expected = plain_tokens(analyzer, text)
    assert analyzer.spans(text) == [token[:3] for token in expected]
    assert analyzer.positions(text) == [(token.term, token.position) for token in expected]
    assert analyzer(text) == [token.term for token in expected]
    check_reader(analyzer, analyzer.reader(), [text])
    reader = analyzer.reader()
    written = reader.read_tokens([text], positions=True, words=True).written
    words, terms = (Strings(*reader.vocabulary(each.astype(np.int64))) for each in written[:2])
    assert written.ends.tolist() == [len(words)]
    assert list(zip(words.tolist(), terms.tolist(), strict=True)) == [
        (word.folded, word.terms[0]) for word in analyzer.words(text) if word.terms
    ]


ASCII_PIECES = [*" " * 6, *"-_.,'\0\n@[`{/:09AZazs", "the", "Running", "agreed", "agre", "abcdefgh"]
ASCII_PIECES += [*"++#_-.\\>I7", "::", "HTTP", "0x"]
PIECES = [
    *ASCII_PIECES,
    *"éÉßİΣςǰᾼＡﬁ™²½Ⅳ。北京的がｶﾞกน้ำ๑हिКн한𠀀😀",
    *"\u0301\u0307\u0323\u0345\u00ad\u200d\ufe0f\u3099\u1112\u1161\u11ab\ud800\udc00",
    *"\u200b\u064e\u0640\u0654کأ٣٫₂ʼ´♯ıșёة㎏🔴🏽🇩🇪ㅠ",
]
texts = st.one_of(
    st.lists(st.sampled_from(ASCII_PIECES), max_size=80).map("".join),
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.text("aB1.,+#² _-", max_size=12),
    st.lists(st.sampled_from([*"1,,.-– ٬", "22", "333", "ab", "ID"]), max_size=12).map("".join),
    st.text(st.characters(), max_size=20),
)
options = {
    "stemmer": st.sampled_from([None, "english", "porter", "russian", "turkish", "arabic"]),
    "stopwords": st.sampled_from([None, "english", ("的", "北京", "É", "run")]),
    "fold_accents": st.booleans(),
}
gram_sizes = st.lists(st.integers(1, 5), min_size=2, max_size=2).map(sorted)
analyzers = st.one_of(
    st.just(Analyzer()),
    st.builds(Analyzer, **options),
    st.builds(Analyzer, ngrams=gram_sizes, **options),
    st.builds(Analyzer, char_ngrams=gram_sizes, **options),
    st.just(Analyzer(tokenizer="code")),
    st.builds(Analyzer, tokenizer=st.just("code"), ngrams=gram_sizes, **options),
)
tokenizing = st.builds(
    Analyzer, tokenizer=st.sampled_from([str.split, list]), ngrams=gram_sizes, **options
) | st.builds(Analyzer, tokenizer=st.just(lambda text: text.split("-")), char_ngrams=gram_sizes)
SOME_ANALYZERS = [
    Analyzer(),
    Analyzer("english", "english", ngrams=3, fold_accents=True),
    Analyzer(char_ngrams=(2, 4)),
    Analyzer(tokenizer="code"),
]


def random_text(seed, pieces, count):
    return "".join(random.Random(seed).choices(pieces, k=count))


@settings(max_examples=800)
@given(analyzers, texts)
def test_all_paths_give_the_plain_terms(analyzer, text):
    check_all_paths(analyzer, text)


@settings(max_examples=200)
@given(
    analyzers | tokenizing,
    st.lists(st.lists(texts | st.lists(texts, max_size=3), max_size=4), max_size=3),
)
def test_a_reader_serves_chunk_after_chunk_of_texts_and_token_lists(analyzer, chunks):
    reader = analyzer.reader()
    for chunk in chunks:
        check_reader(analyzer, reader, chunk)


@settings(max_examples=300)
@given(analyzers, texts, texts, texts)
def test_a_text_is_found_as_a_phrase_in_any_that_holds_it(analyzer, before, phrase, after):
    held = set(analyzer.positions(f"{before} {phrase} {after}"))
    shift = sum(not word.is_compound for word in analyzer.words(before))
    assert {(term, shift + position) for term, position in analyzer.positions(phrase)} <= held


@given(analyzers | tokenizing, texts)
def test_words_have_the_terms_that_n_grams_are_made_of(analyzer, text):
    words = analyzer.words(text)
    assert all(word.terms or word.folded in {"", *(analyzer.stopwords or ())} for word in words)
    if analyzer.ngrams[0] == 1 and not analyzer.char_ngrams:
        spans = [(term, word.start, word.end) for word in words for term in word.terms]
        assert spans == analyzer.spans(text)[: len(spans)]


@given(tokenizing, texts)
def test_a_tokenizers_spans_have_its_terms_and_lie_in_the_text(analyzer, text):
    spans = analyzer.spans(text)
    assert [term for term, _, _ in spans] == analyzer(text)
    assert all(0 <= start <= end <= len(text) for _, start, end in spans)


@pytest.mark.parametrize("analyzer", SOME_ANALYZERS, ids=repr)
@pytest.mark.parametrize("pieces", [ASCII_PIECES, PIECES, "北京𠀀", "a b"])
def test_texts_longer_than_the_scanner_takes_at_once(analyzer, pieces):
    check_all_paths(analyzer, random_text(0, pieces, 6000))


def test_words_of_every_size_at_every_alignment():
    for size in range(1, 131):
        word = "x" * size
        check_all_paths(Analyzer(), f"{word} {word[1:]}y {word}")
        assert Analyzer()(" " * (128 - size) + word) == [word]


def test_every_character_of_the_basic_plane_gives_the_plain_terms():
    text = " ".join(f"{chr(code)}a{chr(code)}" for code in range(0x10000))
    assert Analyzer().spans(text) == [token[:3] for token in plain_tokens(Analyzer(), text)]


def test_reading_leaves_no_utf8_copy_in_the_strings():
    text, token = "é" * len(PIECES), "北" * len(PIECES)
    before = sys.getsizeof(text), sys.getsizeof(token)
    Analyzer("english").reader().read([text, [token]])
    assert (sys.getsizeof(text), sys.getsizeof(token)) == before


def test_threads_share_an_analyzer():
    analyzer = Analyzer("english", ngrams=2)
    with ThreadPoolExecutor(4) as pool:
        texts = [random_text(seed, PIECES, 2000) for seed in range(12)]
        list(pool.map(lambda text: check_all_paths(analyzer, text), texts))


def test_a_reader_survives_an_interrupted_chunk(monkeypatch):
    def interrupt(word, rules):
        raise KeyboardInterrupt

    analyzer = Analyzer("english")
    reader = analyzer.reader()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("termspace.analysis.refiner.fold", interrupt)
        reader.read(["running cafés"])
    check_reader(analyzer, reader, ["running cafés", np.str_("Dogs"), ("As", "", "Given")])


def test_a_reader_in_use_refuses_another_call():
    reader = Analyzer(tokenizer=lambda text: reader.read([text])).reader()
    with pytest.raises(RuntimeError, match="in use"):
        reader.read(["text"])


@pytest.mark.parametrize("bad", [None, float("nan"), b"bytes", 7, ["fine", 7], {"a": 1}])
def test_a_bad_document_is_named(bad):
    with pytest.raises(TypeError, match="document 102 "):
        Analyzer().reader().read(["a", "b", bad, "d", "e"], first=100)


@pytest.mark.parametrize("result", [None, "text", [1], [b"a"], iter(["a"])])
def test_a_bad_tokenizer_is_named(result):
    analyzer = Analyzer(tokenizer=lambda text: result)
    with pytest.raises(TypeError, match=r"list of str.*document 5"):
        analyzer.reader().read(["a"], first=5)
    with pytest.raises(TypeError, match="list of str"):
        analyzer("a")
