"""The methods of `Index` that compare documents with each other, by cosine."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from termspace._base.arrays import Array, Ints, Scores
from termspace._base.checks import check_integer, check_number
from termspace._base.lazy import lazy
from termspace.index.searching import Searching
from termspace.indexing.state import State
from termspace.search.hits import Batch, Hits, IndexHits
from termspace.search.request import Options, Query, Request
from termspace.segments.ids import Id
from termspace.similarity.cosine import TOLERANCE, cosine_weighting, least_cosine
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from termspace.similarity.duplicates import Duplicates, Pairs
    from termspace.similarity.joins import Nearest


class Matches(Batch):
    """Each text's hits; and all the hits as the arrays `left`, `right` and `scores`."""

    def _column(self, name: str, dtype: type) -> Array:
        columns = [getattr(found, name) for _, found in self._chunks]
        return np.concatenate([np.empty(0, dtype), *columns])

    @lazy
    def left(self) -> Ints:
        """The position of each hit's text."""
        sizes = [np.diff(found.starts) for _, found in self._chunks]
        return np.repeat(np.arange(len(self)), np.concatenate([np.empty(0, np.int64), *sizes]))

    @lazy
    def right(self) -> Array:
        """The id of each hit's document."""
        return self._state.snapshot.ids.take(self._column("documents", np.uint32))

    @lazy
    def scores(self) -> Scores:
        return self._column("scores", np.float32)

    def __repr__(self) -> str:
        return f"<Matches of {len(self)} texts>"


class Comparing(Searching):
    def similar(self, id: Id, k: int = 10, **options: Unpack[Options]) -> Hits:
        """The k other documents nearest to this one. The options are those of `search`.

        Here and in the other comparisons, `weighting` must be a cosine; by default it is
        `SklearnTfidf(sublinear_tf=True)`.
        """
        state = self._state
        nearest = _nearest(state, k, options)
        vector, found = nearest.to_document(int(state.snapshot.numbers([id])[0]))
        return IndexHits(state, found.documents, found.scores, vector)

    def join(
        self,
        texts: Iterable[Query],
        k: int = 1,
        *,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> Matches:
        """The k documents nearest to each text. The options are those of `search`.

        Unlike in a search, a term that no document holds lowers the text's scores.
        """
        state = self._state
        chunks = _nearest(state, k, options).to_texts(
            texts, state.settings.threads_for(threads), state.settings.given_weights
        )
        return Matches(state, list(chunks))

    def near_duplicates(
        self,
        threshold: float,
        *,
        weighting: Weighting | str | None = None,
        max_pairs: int | None = None,
        threads: int | None = None,
    ) -> "Pairs":
        """Every pair of documents whose cosine is at least `threshold`, once, highest first.

        More than `max_pairs` raise `TooManyPairsError`. By default that is 100 million, or what
        half of the machine's memory holds.
        """
        from termspace.similarity.duplicates import default_max_pairs

        limit = default_max_pairs() if max_pairs is None else max_pairs
        duplicates = _duplicates(self._state, threshold, weighting, threads)
        return duplicates.pairs(min(check_integer("max_pairs", limit, 0), 2**32))

    def iter_near_duplicates(
        self,
        threshold: float,
        *,
        weighting: Weighting | str | None = None,
        threads: int | None = None,
    ) -> Iterator["Pairs"]:
        """The pairs of `near_duplicates`, unsorted, in batches of bounded size."""
        return _duplicates(self._state, threshold, weighting, threads).stream()

    def duplicate_groups(
        self,
        threshold: float,
        *,
        weighting: Weighting | str | None = None,
        threads: int | None = None,
    ) -> list[list[Any]]:
        """The ids of each set of documents that the pairs of `near_duplicates` connect.

        Groups are transitive: A and C may be unlike, if B is like both. No pairs are listed.
        """
        return _duplicates(self._state, threshold, weighting, threads).groups()


def _duplicates(
    state: State, threshold: float, weighting: Weighting | str | None, threads: int | None
) -> "Duplicates":
    from termspace.similarity.duplicates import Duplicates

    model = cosine_weighting(weighting, state.settings.given_weights)
    return Duplicates(
        state.collection, model, least_cosine(threshold), state.settings.threads_for(threads)
    )


def _nearest(state: State, k: int, options: Options) -> "Nearest":
    from termspace.similarity.joins import Nearest

    model = cosine_weighting(options.pop("weighting", None), state.settings.given_weights)
    if (min_score := options.get("min_score")) is not None:
        check_number("min_score", min_score, 0, 1)
    request = Request(state, k, **options)
    least = request.min_score - TOLERANCE
    return Nearest(state.scorers[model], state.settings.analyze, request.k, request.allowed, least)
