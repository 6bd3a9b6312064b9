"""Some texts, and each engine's index of them, made on first use."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

import termspace as ts
from benchmarks import exhaustive
from benchmarks.context import Context
from benchmarks.engines import Engine, adapter
from benchmarks.engines.termspace import WEIGHTINGS, Adapter, new_index
from benchmarks.texts import WORD, spaced

CHECKED_QUERIES = 5


@cache
def _plain(term: str) -> str:
    """A spelling that every peer's tokenizer leaves whole."""
    if WORD.fullmatch(term):
        return term
    return "x" + hashlib.blake2b(term.encode(), digest_size=6).hexdigest()


@dataclass
class Collection:
    """With an `analyzer`, the peers are handed its terms, so that all search the same lists."""

    context: Context
    source: str  # identifies the corpus that the texts come from
    make_texts: Callable[[], list[str]]
    analyzer: ts.Analyzer | None = None
    make_index: Callable[..., ts.Index] = new_index  # another may give the index a history
    _saved: dict[str, Path] = field(default_factory=dict, init=False)
    _peers: dict[str, Engine] = field(default_factory=dict, init=False)

    @cached_property
    def texts(self) -> list[str]:
        return self.make_texts()

    def terms(self, text: str) -> str:
        """A text or a query as the peers are given it."""
        return " ".join(map(_plain, self.analyzer(text))) if self.analyzer else text

    @cached_property
    def key(self) -> str:
        sample = "\n".join(map(self.terms, spaced(self.texts, 500)))
        return f"{self.source}-{len(self.texts)}-{hashlib.sha256(sample.encode()).hexdigest()[:8]}"

    def ours(self, own: str = "BM25", **options: Any) -> Adapter:
        """A newly opened index whose own weighting is `own`. Its code may change between runs,
        so it is never kept in the work folder."""
        if own not in self._saved:
            analyzer = self.analyzer or ts.Analyzer()
            index = self.make_index(self.texts, analyzer=analyzer, weighting=WEIGHTINGS[own])
            self._saved[own] = self.context.new_folder()
            index.save(self._saved[own] / "index")
            # Imports stay off the clock. What this opening caches goes with it.
            Adapter(self._saved[own]).open().search_batch(self.texts[:2], 10)
        return Adapter(self._saved[own], **options).open()

    def under_each(self, measure: Callable[..., Any], *arguments: Any) -> dict[str, Callable]:
        """For each weighting, a trial that gives `measure` a newly opened index."""

        def trial(own: str) -> Any:
            return measure(self.ours(own), *arguments)

        return {own: partial(trial, own) for own in WEIGHTINGS}

    def peer(self, name: str) -> Engine:
        if name not in self._peers:
            texts = partial(map, self.terms, self.texts)
            self._peers[name] = self.context.kept(self.key, adapter(name), texts)
        return self._peers[name]

    def peers(self, without: str = "") -> list[Engine]:
        return [self.peer(name) for name in self.context.peers if name != without]

    @cached_property
    def exhaustive(self) -> exhaustive.Exhaustive:
        counter = self.peer("sklearn")
        return exhaustive.Exhaustive(counter.counts, counter.vectorizer)

    @cached_property
    def _ids(self) -> np.ndarray:
        return np.array(self.ours().index.ids)

    def check(self, own: str, queries: Sequence[str], k: int, answers: Sequence[list]) -> None:
        """The runs' answers must agree to the bit, and the first few with the exhaustive scorer."""
        bits = {b"".join(array.tobytes() for hits in each for array in hits) for each in answers}
        if len(bits) > 1:
            raise AssertionError(f"two runs gave different results under {own}, k={k}")
        for query, (ids, scores) in zip(queries[:CHECKED_QUERIES], answers[0], strict=False):
            truth = self.exhaustive.scores(self.terms(query), own)
            if not exhaustive.is_exact(np.searchsorted(self._ids, ids), scores, truth, k):
                raise AssertionError(f"wrong results for {query!r} under {own}, k={k}")
