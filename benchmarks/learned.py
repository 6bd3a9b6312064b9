"""Synthetic vectors shaped like SPLADE's, and the engines that search given weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import HashingVectorizer
from sparse_dot_topn import sp_matmul_topn

VOCABULARY = 30_522
TERMS = [f"t{number}" for number in range(VOCABULARY)]
RELATED = 4


def encode(texts: Sequence[str]) -> sparse.csr_matrix:
    """A row for each text. The weights are whole numbers up to 255, so PISA rounds nothing."""
    words = HashingVectorizer(
        analyzer=str.split, n_features=VOCABULARY, norm=None, alternate_sign=False
    ).transform(texts)
    draw = np.random.default_rng(0)
    chances = 1 / (np.arange(VOCABULARY) + 10)
    related = draw.choice(VOCABULARY, VOCABULARY * RELATED, p=chances / chances.sum())
    owners = np.repeat(np.arange(VOCABULARY), RELATED)
    links = sparse.csr_matrix(
        (draw.uniform(0.1, 0.6, len(owners)), (owners, related)), (VOCABULARY,) * 2
    )
    vectors = (words + words @ links).tocsr()
    share = np.bincount(vectors.indices, minlength=VOCABULARY)[vectors.indices] / len(texts)
    weights = np.log1p(vectors.data) * np.log1p(1 / share) * draw.lognormal(0, 0.4, vectors.nnz)
    vectors.data = np.clip(np.rint(30 * weights), 1, 255)
    return vectors.astype(np.float32)


def mappings(vectors: sparse.csr_matrix) -> list[dict[str, float]]:
    names, cuts = np.array(TERMS, object)[vectors.indices], vectors.indptr[1:-1]
    rows = zip(np.split(names, cuts), np.split(vectors.data, cuts), strict=True)
    return [dict(zip(terms.tolist(), weights.tolist(), strict=True)) for terms, weights in rows]


class Product:
    """sparse_dot_topn on the ready matrix."""

    folder = Path()  # it saves nothing

    def __init__(self, vectors: sparse.csr_matrix) -> None:
        self.weights = vectors.T.tocsr()
        self.vectorizer = DictVectorizer(dtype=np.float32, sort=False).fit(
            [dict.fromkeys(TERMS, 1)]
        )

    def at_each_setting(self) -> dict[str, "Product"]:
        return {"scikit-learn": self}

    def search_batch(self, queries: Sequence[dict[str, float]], k: int) -> Any:
        rows = self.vectorizer.transform(queries)
        rows = sparse.csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape)
        return sp_matmul_topn(rows, self.weights, k, sort=True)

    def scores(self, query: dict[str, float]) -> np.ndarray:
        """Every document's score; minus infinity where it holds no query term."""
        scores = (self.vectorizer.transform([query]) @ self.weights).toarray().ravel()
        return np.where(scores > 0, scores, -np.inf)
