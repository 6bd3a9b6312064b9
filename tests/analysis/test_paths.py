"""The query, span and indexing paths against one plain-Python analyzer."""

import random
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st

from termspace.analysis import Analyzer
from termspace.analysis.characters import Role, classify, fold, strip_accents


def plain_words(text, joined):
    """(start, end, is_pair) of each word."""
    words = []  # [start, end, role, touches the word before]
    inside = False
    for position, character in enumerate(text):
        role, _ = classify(ord(character))
        if joined:
            role = {Role.PUNCTUATION: Role.IGNORED, Role.UNSPACED: Role.LETTER}.get(role, role)
        if role in (Role.SEPARATOR, Role.PUNCTUATION):
            inside = False
        elif inside and (role == Role.MARK or role == words[-1][2] == Role.LETTER):
            words[-1][1] = position + 1
        elif role in (Role.LETTER, Role.UNSPACED):
            words.append([position, position + 1, role, inside and role == words[-1][2]])
            inside = True
    for i, (start, end, _, touches) in enumerate(words):
        if touches:
            yield words[i - 1][0], end, True
        yield start, end, False


def plain_term(analyzer, word):
    term = strip_accents(fold(word)) if analyzer.fold_accents else fold(word)
    if term in (analyzer.stopwords or ()):
        return ""
    if analyzer.stemmer and len(term) <= 255:
        return Stemmer.Stemmer(analyzer.stemmer).stemWord(term) or term
    return term


def plain_pieces(term, low, high):
    padded = f" {term} "
    pieces = [padded[i : i + n] for n in range(low, high + 1) for i in range(len(padded) - n + 1)]
    return [piece for piece in pieces if piece != " "] or [padded]


def plain_spans(analyzer, text):
    found = []
    for start, end, is_pair in plain_words(text, analyzer.char_ngrams):
        word = "".join(c for c in text[start:end] if unicodedata.category(c)[0] != "P")
        if term := plain_term(analyzer, word):
            found.append((term, start, end, is_pair))
    if sizes := analyzer.char_ngrams:
        return [(piece, *word[1:3]) for word in found for piece in plain_pieces(word[0], *sizes)]
    low, high = analyzer.ngrams
    spans = [word[:3] for word in found] if low == 1 else []
    words = [word for word in found if not word[3]]
    for size in range(max(low, 2), high + 1):
        for run in (words[i : i + size] for i in range(len(words) - size + 1)):
            spans.append((" ".join(word[0] for word in run), run[0][1], run[-1][2]))
    return spans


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


def check_all_paths(analyzer, text):
    expected = plain_spans(analyzer, text)
    assert analyzer.spans(text) == expected
    assert analyzer(text) == [term for term, _, _ in expected]
    check_reader(analyzer, analyzer.reader(), [text])


ASCII_PIECES = [*" " * 6, *"-_.,'\0\n@[`{/:09AZazs", "the", "Running", "agreed", "agre", "abcdefgh"]
PIECES = [
    *ASCII_PIECES,
    *"éÉßİΣςǰᾼＡﬁ™²½Ⅳ。北京的がｶﾞกน้ำ๑हिКн한𠀀😀",
    *"\u0301\u0307\u0323\u0345\u00ad\u200d\ufe0f\u3099\u1112\u1161\u11ab\ud800\udc00",
]
texts = st.one_of(
    st.lists(st.sampled_from(ASCII_PIECES), max_size=80).map("".join),
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.text(st.characters(), max_size=20),
)
options = {
    "stemmer": st.sampled_from([None, "english", "porter", "russian"]),
    "stopwords": st.sampled_from([None, "english", ("的", "北京", "É", "run")]),
    "fold_accents": st.booleans(),
}
gram_sizes = st.lists(st.integers(1, 5), min_size=2, max_size=2).map(sorted)
analyzers = st.one_of(
    st.just(Analyzer()),
    st.builds(Analyzer, **options),
    st.builds(Analyzer, ngrams=gram_sizes, **options),
    st.builds(Analyzer, char_ngrams=gram_sizes, **options),
)
tokenizing = st.builds(
    Analyzer, tokenizer=st.sampled_from([str.split, list]), ngrams=gram_sizes, **options
) | st.builds(Analyzer, tokenizer=st.just(lambda text: text.split("-")), char_ngrams=gram_sizes)
SOME_ANALYZERS = [
    Analyzer(),
    Analyzer("english", "english", ngrams=3, fold_accents=True),
    Analyzer(char_ngrams=(2, 4)),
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
    assert Analyzer().spans(text) == plain_spans(Analyzer(), text)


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
    def interrupt(word):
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
