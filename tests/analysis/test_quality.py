"""Retrieval quality of the terms alone, scored with SciPy."""

import csv
import json

import numpy as np
import pytest
from scipy import sparse

from termspace.analysis import Analyzer


def log_counts(analyzer, documents, queries):
    """1 + ln(tf) for the documents and for the queries, and each term's idf."""
    reader = analyzer.reader()
    numbers, ends, _ = reader.read(documents + queries)
    counts = sparse.csr_array((np.ones(len(numbers)), numbers, np.r_[0, ends]))
    counts.sum_duplicates()
    counts.data = 1 + np.log(counts.data)
    df = (counts[: len(documents)] > 0).sum(axis=0)
    idf = np.log(len(documents) / np.maximum(df, 1))
    return counts[: len(documents)], counts[len(documents) :], idf


def norms(rows):
    return np.sqrt((rows * rows).sum(axis=1))


def read_texts(path):
    records = map(json.loads, path.read_bytes().splitlines())
    return {record["_id"]: f"{record.get('title', '')} {record['text']}" for record in records}


def xquad_ndcg(folder):
    corpus, asked = read_texts(folder / "corpus.jsonl"), read_texts(folder / "queries.jsonl")
    judged = [line.split() for line in (folder / "qrels.tsv").read_text().splitlines()[1:]]
    documents, queries, idf = log_counts(
        Analyzer(), list(corpus.values()), [asked[query] for query, _, _ in judged]
    )
    pivoted = 0.25 * norms(documents).mean() + 0.75 * norms(documents)
    scores = ((queries * idf) @ documents.T).toarray() / pivoted
    ids = list(corpus)
    right = scores[np.arange(len(judged)), [ids.index(answer) for _, answer, _ in judged]]
    ranks = (scores >= right[:, None]).sum(axis=1)  # ties count against us
    return np.mean((ranks <= 10) / np.log2(ranks + 1))


def read_rows(path):
    with path.open(encoding="latin-1", newline="") as file:
        return list(csv.reader(file))[1:]


def abt_buy_accuracy(folder):
    abt, buy = read_rows(folder / "abt.csv"), read_rows(folder / "buy.csv")
    matches = set(map(tuple, read_rows(folder / "abt_buy_perfect_mapping.csv")))
    documents, queries, idf = log_counts(
        Analyzer(char_ngrams=3), [row[1] for row in buy], [row[1] for row in abt]
    )
    scores = ((queries * idf) @ (documents * idf).T).toarray() / norms(documents * idf)
    best = scores.argmax(axis=1)
    return np.mean([(row[0], buy[i][0]) in matches for row, i in zip(abt, best, strict=True)])


@pytest.mark.parametrize("language", ["en", "de", "hi", "th", "zh"])
def test_the_default_analyzer_serves_each_xquad_language(shared_data, language):
    assert xquad_ndcg(shared_data / f"xquad-{language}") >= 0.90


def test_character_trigrams_match_product_names(shared_data):
    assert abt_buy_accuracy(shared_data / "abt-buy") >= 0.885
