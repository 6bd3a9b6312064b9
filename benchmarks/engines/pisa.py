"""PISA, called below pyterrier-pisa's DataFrame wrapper, which would only cost it time."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pyterrier_pisa import PisaIndex, _pisathon

from benchmarks.engines import K1, B, Engine


class Adapter(Engine):
    label = "PISA"
    distribution = "pyterrier-pisa"
    settings = ("maxscore", "block_max_maxscore", "block_max_wand")
    setting = "maxscore"

    def __init__(
        self, folder: Path, dirichlet_mu: float | None = None, weights: bool = False
    ) -> None:
        """With `weights`, documents and queries map terms to whole numbers."""
        super().__init__(folder)
        self.mu, self.weights = dirichlet_mu, weights

    def _index(self) -> PisaIndex:
        return PisaIndex(str(self.folder), "text", stemmer="none", stops="none", threads=1)

    def build(self, texts: Iterable[str]) -> None:
        index = self._index()
        indexer = index.toks_indexer("text", scale=1) if self.weights else index
        indexer.index({"docno": str(n), "text": text} for n, text in enumerate(texts))
        self.open()  # compresses the postings and computes their bounds

    def open(self) -> Self:
        index = self._index()
        if self.weights:
            self.retriever = index.quantized()
        else:
            self.retriever = index.qld(mu=self.mu) if self.mu else index.bm25(k1=K1, b=B)
        return self

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        room = len(queries) * k
        owners, documents = np.empty(room, np.int32), np.empty(room, object)
        scores = np.empty(room, np.float32)
        found = _pisathon.retrieve(
            self.retriever._ctxt,
            self.setting,
            list(enumerate(queries)),
            k=k,
            threads=1,
            pretokenised=self.weights,
            query_weighted=int(self.weights),
            result_qidxs=owners,
            result_docnos=documents,
            result_ranks=np.empty(room, np.int32),
            result_scores=scores,
        )
        return len(queries), owners[:found], documents[:found], scores[:found]

    def ids(self, batch: Any) -> list[list[int]]:
        count, owners, documents, _ = batch
        return [documents[owners == query].astype(int).tolist() for query in range(count)]

    def files(self) -> Iterable[Path]:
        return [*self.folder.glob("bm25*"), *self.folder.glob("*lex")]
