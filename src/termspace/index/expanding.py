"""The methods of `Index` that expand queries."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from termspace._base.arrays import Numbers
from termspace._base.batches import chunked, iterate, map_in_order
from termspace._base.checks import check_integer
from termspace.index.searching import Searching
from termspace.indexing.state import State
from termspace.scoring._queries import Queries
from termspace.search.request import Options, Query, Request
from termspace.segments.ids import Id
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from termspace.expansion.feedback import Feedback, Vector
    from termspace.expansion.synonyms import Synonyms, Table

_CHUNK_QUERIES = 128
_CHUNK_DOCUMENTS = 4096  # of feedback, whose vectors a chunk holds at once


class Expanding(Searching):
    def expand(
        self,
        query: Query,
        method: str = "rocchio",
        *,
        relevant: Iterable[Id] | None = None,
        nonrelevant: Iterable[Id] | None = None,
        documents: int = 10,
        terms: int = 50,
        weight: float | None = None,
        penalty: float = 0.15,
        **options: Unpack[Options],
    ) -> dict[str, float]:
        """The query after feedback, heaviest term first. Search with it under the same weighting.

        Args:
            method: "rocchio" or "rm3".
            relevant: Ids of documents to move towards.
            nonrelevant: Ids of documents to move away from, by Rocchio's method.
            documents: When neither is given, this many top hits are taken as relevant.
            terms: The most terms to add.
            weight: Of the relevant documents, the query's being 1. By default 1 for RM3; for
                Rocchio, 0.75 with ids and 2 without.
            penalty: The weight of the non-relevant documents.
            options: As in `search`, for finding the top hits.
        """
        from termspace.expansion.feedback import Feedback

        state, pseudo = self._state, relevant is None and nonrelevant is None
        settings = state.settings
        feedback = Feedback.checked(method, terms, weight, settings.given_weights, pseudo=pseudo)
        request = Request(state, check_integer("documents", documents, 0), **options)
        queries = Queries([query], settings.analyze)
        if pseudo:
            return _from_hits(request, feedback, queries)[0]
        judged = _judged(state, relevant, nonrelevant)
        [vector] = request.scorer.weigh(queries).vectors()
        return feedback.from_judgments(request.scorer, vector, *judged, penalty)

    def expand_batch(
        self,
        queries: Iterable[Query],
        method: str = "rocchio",
        *,
        documents: int = 10,
        terms: int = 50,
        weight: float | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> list[dict[str, float]]:
        """`expand` for each query, from its top hits, on `threads` threads."""
        from termspace.expansion.feedback import Feedback

        state = self._state
        settings = state.settings
        feedback = Feedback.checked(method, terms, weight, settings.given_weights, pseudo=True)
        request = Request(state, check_integer("documents", documents, 0), **options)
        size = max(1, min(_CHUNK_QUERIES, _CHUNK_DOCUMENTS // max(request.k, 1)))
        jobs = (
            Queries(chunk, settings.analyze, number * size)
            for number, chunk in enumerate(chunked(iterate("queries", queries), size))
        )
        threads = settings.threads_for(threads)
        chunks = map_in_order(lambda job: _from_hits(request, feedback, job), jobs, threads)
        return [vector for chunk in chunks for vector in chunk]

    def with_synonyms(
        self,
        query: Query,
        synonyms: "Table | Synonyms",
        *,
        weighting: Weighting | str | None = None,
    ) -> dict[str, float]:
        """The query's vector plus its words' synonyms, as in `{"car": {"automobile": 0.8}}`."""
        from termspace.expansion.synonyms import Synonyms, with_synonyms

        state = self._state
        table = synonyms if isinstance(synonyms, Synonyms) else Synonyms(synonyms)
        analyze = state.settings.analyze
        if state.settings.given_weights and not isinstance(query, str):
            analyze = _as_one_term
        return with_synonyms(state.scorer(weighting), query, table, analyze)


def _as_one_term(text: str) -> list[str]:
    return [text]


def _from_hits(request: Request, feedback: "Feedback", queries: Queries) -> list["Vector"]:
    hits = request.run(queries)
    return feedback.from_hits(request.scorer, queries.vectors(), hits)


def _judged(state: State, relevant: Any, nonrelevant: Any) -> tuple[Numbers, Numbers]:
    snapshot = state.snapshot
    good, bad = (
        np.unique(snapshot.numbers([] if ids is None else list(iterate(name, ids))))
        for name, ids in (("relevant", relevant), ("nonrelevant", nonrelevant))
    )
    if both := snapshot.ids.take(np.intersect1d(good, bad)).tolist():
        raise ValueError(f"the id {both[0]!r} is given as both relevant and nonrelevant")
    return good, bad
