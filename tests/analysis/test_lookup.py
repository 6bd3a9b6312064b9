"""Words as written, and terms that an earlier stemmer gave them."""

import pickle
from itertools import pairwise

import pytest
import Stemmer

from termspace.analysis import Analyzer, Word

KNOWN = {"international": ["intern"], "added": ["ad", "add"], "the": ["never"]}


def lookup(words):
    return [KNOWN.get(word, ()) for word in words]


def spelled(reader, numbers):
    data, offsets = reader.vocabulary(numbers.astype("int64"))
    return [data[start:end].tobytes().decode() for start, end in pairwise(offsets)]


def test_known_words_are_not_stemmed():
    plain = Analyzer("english", "english")
    analyzer, text = plain.with_lookup(lookup), "The INTERNATIONAL dogs added"
    assert analyzer == plain and pickle.loads(pickle.dumps(analyzer))(text) == plain(text)
    assert analyzer(text) == ["intern", "dog", "ad", "add"]
    assert analyzer.positions(text) == [("intern", 1), ("dog", 2), ("ad", 3)]
    assert analyzer.words("The added") == [
        Word("the", (), 0, 0, 3, False),
        Word("added", ("ad", "add"), 1, 4, 9, False),
    ]
    reader = analyzer.reader()
    assert spelled(reader, reader.read([text])[0]) == ["intern", "dog", "ad"]


def test_runs_of_words_are_indexed_under_first_terms_and_searched_under_all():
    analyzer = Analyzer("english", ngrams=(2, 2)).with_lookup(lookup)
    assert analyzer.positions("added dogs") == [("ad dog", 0)]
    assert analyzer("added dogs") == ["ad dog", "add dog"]
    assert analyzer.alternatives("added dogs run") == ((("ad dog",), ("add dog",)), (("dog run",),))
    assert len(Analyzer("english", ngrams=(12, 12)).with_lookup(lookup)("added " * 12)) == 256


def test_the_pieces_of_each_term_stay_together():
    analyzer = Analyzer("english", char_ngrams=3).with_lookup(lookup)
    assert analyzer.alternatives("added a") == (
        ((" ad", "ad "), (" ad", "add", "dd ")),
        ((" a ",),),
    )


def test_a_reader_lists_each_word_with_its_term_even_under_n_grams():
    reader = Analyzer("english", "english", char_ngrams=3).reader()
    reader.read(["The cafe\u0301s run"])
    reader.read(["CAFÉS running"])
    words, terms = (spelled(reader, numbers) for numbers in reader.refined())
    assert sorted(zip(words, terms, strict=True)) == [
        ("cafés", "café"),
        ("run", "run"),
        ("running", "run"),
    ]


def test_nothing_is_traced_where_it_can_be_guessed_or_is_not_wanted():
    tokens = Analyzer().reader().read_tokens(["plain café", ["a"]], positions=True)
    assert tokens.positions is tokens.written is None
    tokens = Analyzer("english", "english").reader().read_tokens(["the dogs 北京"])
    assert tokens.positions is tokens.written is None


def test_a_failing_lookup_leaves_the_analyzer_sound():
    answers = [[["intern"]], None]
    analyzer = Analyzer("english").with_lookup(lambda words: answers.pop())
    with pytest.raises(TypeError):
        analyzer("international")
    assert analyzer("international") == ["intern"]


def test_an_analyzer_outlives_its_stemmer(monkeypatch):
    saved = Analyzer("english")
    description, pickled = saved.describe(), pickle.dumps(saved)
    monkeypatch.setattr(Stemmer, "algorithms", lambda: ["german"])
    for load in (lambda: Analyzer.restore(description), lambda: pickle.loads(pickled)):
        with pytest.warns(UserWarning, match="no english stemmer"):
            analyzer = load()
        assert analyzer.with_lookup(lookup)("international dogs") == ["intern", "dogs"]
