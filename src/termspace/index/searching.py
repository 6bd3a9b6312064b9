"""The searching methods of `Index`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Self, Unpack

from termspace._base.batches import detached
from termspace._base.checks import check_number
from termspace.indexing.state import State
from termspace.scoring._queries import Queries
from termspace.search.hits import Batch, Hits, IndexHits
from termspace.search.request import Options, Query, Request
from termspace.weighting import Weighting


class Searching:
    # A method reads this once, and so works on one snapshot whatever other threads do.
    _state: State

    @classmethod
    def _of(cls, state: State) -> Self:
        raise NotImplementedError

    def search(self, query: Query, k: int = 10, **options: Unpack[Options]) -> Hits:
        """The k best documents that hold a term of the query; of equals, the first added.

        Args:
            query: Plain text, a list of terms, or a mapping of term to final weight.
            weighting: A model or its name, in place of the index's own.
            where: Conditions on metadata, such as `{"year": {"gte": 2020}}`.
            ids: Search only these documents.
            require: Words that a hit must hold.
            exclude: Words that it must not.
            min_score: The least score of a hit.
        """
        state = self._state
        if type(query) is not str:
            query = detached(query)  # snippets will read it later
        found = Request(state, k, **options).run(Queries([query], state.settings.analyze))
        return IndexHits(state, found.documents, found.scores, query)

    def search_batch(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> Batch:
        """`search` for each query, on `threads` threads: by default the index's, or every CPU."""
        state = self._state
        return Batch(state, list(Request(state, k, **options).run_chunks(queries, threads)))

    def query_vector(
        self, query: Query, *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        """The query's terms that the index holds, with their weights. `search` takes it as is."""
        state = self._state
        return state.scorer(weighting).weigh(Queries([query], state.settings.analyze)).vectors()[0]

    def boosted_query(
        self, boosts: Mapping[str, float], *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        """The vector of these texts as one query, with each one's terms multiplied by its boost."""
        if not isinstance(boosts, Mapping):
            raise TypeError(f"boosts must map texts to numbers, not be a {type(boosts).__name__}")
        analyze, factors = self._state.settings.analyze, defaultdict(list)
        for text, boost in boosts.items():
            factor = check_number(f"the boost of {text!r}", boost)
            for term in analyze(text):
                factors[term].append(factor)
        terms = [term for term, each in factors.items() for _ in each]
        vector = self.query_vector(terms, weighting=weighting)
        return {t: weight * sum(factors[t]) / len(factors[t]) for t, weight in vector.items()}
