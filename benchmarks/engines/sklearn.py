"""scikit-learn's counts, weighted by BM25 and multiplied by sparse_dot_topn."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sparse_dot_topn import sp_matmul_topn

from benchmarks.engines import Engine
from benchmarks.exhaustive import bm25_matrix


class Adapter(Engine):
    label = "scikit-learn"
    distribution = "scikit-learn"

    def build(self, texts: Iterable[str]) -> None:
        self.vectorizer = CountVectorizer(analyzer=str.split, dtype=np.float32)
        self.counts = self.vectorizer.fit_transform(texts).T.tocsr()
        self.weights = bm25_matrix(self.counts)

    def save(self) -> None:
        sparse.save_npz(self.folder / "counts.npz", self.counts, compressed=False)
        terms = self.vectorizer.get_feature_names_out().tolist()
        (self.folder / "terms.json").write_text(json.dumps(terms))

    def open(self) -> Self:
        terms = json.loads((self.folder / "terms.json").read_text())
        self.vectorizer = CountVectorizer(analyzer=str.split, dtype=np.float32, vocabulary=terms)
        self.counts = sparse.load_npz(self.folder / "counts.npz")
        self.weights = bm25_matrix(self.counts)
        return self

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        return sp_matmul_topn(self.vectorizer.transform(queries), self.weights, k, sort=True)

    def ids(self, batch: Any) -> list[list[int]]:
        return [row.tolist() for row in np.split(batch.indices, batch.indptr[1:-1])]
