"""An exhaustive scorer in SciPy that shares no code with termspace, to check results against.

Matrices have a row for each term and a column for each document.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.engines import K1, B

SLOPE = 0.75
TOLERANCE = 1e-5


def bm25_matrix(counts: csr_matrix) -> csr_matrix:
    """Lucene's BM25 weights, idf included, in the precision of the counts."""
    tf, df = counts.data, np.diff(counts.indptr)
    lengths = np.asarray(counts.sum(axis=0)).ravel()
    damping = K1 * (1 - B + B * lengths / lengths.mean())
    idf = np.log((counts.shape[1] + 1) / (df + 0.5)).astype(tf.dtype)
    weights = np.repeat(idf, df) * tf / (tf + damping[counts.indices])
    return csr_matrix((weights, counts.indices, counts.indptr), counts.shape)


def pivoted_lnc_matrix(counts: csr_matrix) -> csr_matrix:
    weights = 1 + np.log(counts.data)
    norms = np.sqrt(np.bincount(counts.indices, weights**2, counts.shape[1]))
    divisors = (1 - SLOPE) * norms.mean() + SLOPE * norms
    weights /= divisors[counts.indices]
    return csr_matrix((weights, counts.indices, counts.indptr), counts.shape)


class Exhaustive:
    """Scores every document in float64, under "BM25" or the "tfidf" weighting."""

    def __init__(self, counts: csr_matrix, vectorizer: Any) -> None:
        counts = counts.astype(np.float64)
        self.vectorizer = vectorizer
        self.idf = np.log(counts.shape[1] / np.diff(counts.indptr))
        self.matrices = {"BM25": bm25_matrix(counts), "tfidf": pivoted_lnc_matrix(counts)}

    def scores(self, query: str, weighting: str) -> np.ndarray:
        """Every document's score; minus infinity where it holds no query term."""
        row = self.vectorizer.transform([query])
        weights = row.data.astype(np.float64)
        if weighting == "tfidf":
            weights = (1 + np.log(weights)) * self.idf[row.indices]
            weights /= np.linalg.norm(weights) or 1
        postings = self.matrices[weighting][row.indices]
        matched = np.zeros(postings.shape[1], bool)
        matched[postings.indices] = True
        return np.where(matched, postings.T @ weights, -np.inf)


def top_scores(truth: np.ndarray, k: int) -> np.ndarray:
    matches = truth[truth > -np.inf]
    if len(matches) > k:
        matches = np.partition(matches, -k)[-k:]
    return np.sort(matches)[::-1]


def is_exact(ids: np.ndarray, scores: np.ndarray, truth: np.ndarray, k: int) -> bool:
    """Are these the k best scores, in order, and does each belong to its document?"""
    best = top_scores(truth, k)
    return (
        len(ids) == len(set(ids.tolist())) == len(best)
        and np.allclose(scores, best, rtol=TOLERANCE, atol=0)
        and np.allclose(scores, truth[ids], rtol=TOLERANCE, atol=0)
    )


def overlap(ids: Sequence[int], truth: np.ndarray, k: int) -> float:
    """The share of the true top k that was found, counting any document tied with the last."""
    best = top_scores(truth, k)
    if not len(best):
        return float(not len(ids))
    return np.count_nonzero(truth[list(ids)] >= best[-1] * (1 - TOLERANCE)) / len(best)
