"""The methods of `Index` that explain scores and give statistics."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from termspace._base.arrays import Scores
from termspace._base.batches import iterate
from termspace.index.searching import Searching
from termspace.scoring._queries import Queries
from termspace.search.request import Query
from termspace.segments.ids import Id
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from termspace.search.explanation import Explanation
    from termspace.search.statistics import (
        CollectionStatistics,
        DocumentStatistics,
        TermStatistics,
    )


class Inspecting(Searching):
    def explain(
        self, query: Query, id: Id, *, weighting: Weighting | str | None = None
    ) -> "Explanation":
        """What each term of the query adds to a document's score. It prints as a table."""
        from termspace.search import explanation

        state = self._state
        return explanation.explain(state.scorer(weighting), query, state.settings.analyze, id)

    def score(
        self, query: Query, ids: Iterable[Id], *, weighting: Weighting | str | None = None
    ) -> Scores:
        """The scores of these documents, in the order given, whether or not they are hits."""
        state = self._state
        scorer, numbers = state.scorer(weighting), state.snapshot.numbers(list(iterate("ids", ids)))
        return scorer.score(scorer.weigh(Queries([query], state.settings.analyze)), numbers)

    def statistics(self) -> "CollectionStatistics":
        """The sizes of the live collection."""
        from termspace.search import statistics

        return statistics.of_collection(self._state.collection)

    def term_statistics(
        self, terms: str | Iterable[str] | None = None
    ) -> dict[str, "TermStatistics"]:
        """The df and cf of the terms of a text, of a list of terms, or of every term."""
        from termspace.search import statistics

        state = self._state
        if terms is None:
            return statistics.of_terms(state.collection, None)
        given = state.settings.analyze(terms) if isinstance(terms, str) else iterate("terms", terms)
        names = list(dict.fromkeys(given))
        for name in names:
            if not isinstance(name, str):
                raise TypeError(f"a term is a str, and {name!r} is not one")
        return statistics.of_terms(state.collection, names)

    def document_statistics(self, id: Id) -> "DocumentStatistics":
        """A document's length, distinct terms, largest count and size in bytes."""
        from termspace.search import statistics

        state = self._state
        return statistics.of_document(state.collection, int(state.snapshot.numbers([id])[0]))
