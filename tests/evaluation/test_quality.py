"""Effectiveness on public collections, against figures computed without termspace."""

import re

import pytest

import termspace as ts
from termspace.evaluation import evaluate, length_bias, read_dataset

SETS = ("cranfield", "cisi", "med", "vaswani", "scifact")
# MAP of the top 1,000, computed with SciPy and pytrec_eval.
MAP = {
    "nnn.nnn": (0.0346, 0.0477, 0.0707, 0.0247, 0.0818),
    "sklearn": (0.2977, 0.2167, 0.5100, 0.2165, 0.5601),
    "lnc.ltc:log_base=10": (0.2967, 0.1827, 0.5328, 0.2033, 0.6343),
    "lnc.ltc": (0.3081, 0.2116, 0.5366, 0.2111, 0.6440),
    "Lnu.ltu": (0.3090, 0.1964, 0.5268, 0.2819, 0.6482),
    "bm25": (0.3039, 0.2111, 0.5238, 0.2806, 0.6463),
    "tfidf": (0.3130, 0.2045, 0.5340, 0.2717, 0.6453),
}
STEMMED = ts.Analyzer(stemmer="english")


@pytest.mark.parametrize("name", SETS)
def test_mean_average_precision(shared_data, name):
    # The expected figures are for plain runs of letters and digits, with 7.23 as two words.
    analyzer = ts.Analyzer(stemmer="english", tokenizer=re.compile(r"[^\W_]+").findall)
    dataset = read_dataset(shared_data / name, analyzer=analyzer)
    expected = [row[SETS.index(name)] for row in MAP.values()]
    found = evaluate(*dataset, list(MAP), measures="AP").means["AP"]
    assert found == pytest.approx(expected, abs=0.003)


def test_bm25_on_scifact_is_as_published(shared_data):
    analyzer = ts.Analyzer(stemmer="english", stopwords="english")
    result = evaluate(*read_dataset(shared_data / "scifact", analyzer=analyzer), "bm25")
    assert result.means["nDCG@10"] == pytest.approx([0.680], abs=0.01)


@pytest.mark.parametrize("language", ["en", "de", "hi", "th", "zh"])
def test_the_defaults_serve_every_xquad_language(shared_data, language):
    result = evaluate(*read_dataset(shared_data / f"xquad-{language}"), measures="nDCG@10", k=10)
    assert result.means["nDCG@10"][0] >= 0.90


def test_pivoting_narrows_the_length_bias_of_a_trec_collection(shared_data):
    dataset = read_dataset(shared_data / "vaswani/trec", analyzer=STEMMED)
    assert evaluate(*dataset, "bm25").means["AP"] == pytest.approx([MAP["bm25"][3]], abs=0.003)
    plain, pivoted = length_bias(*dataset).gaps.values()
    assert pivoted < plain / 2
