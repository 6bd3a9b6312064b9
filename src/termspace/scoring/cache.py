"""A snapshot's scorers, whose prepared terms share one limit in bytes."""

import weakref

from termspace._lazy import remember
from termspace.scoring.scorer import Scorer
from termspace.weighting.collection import Collection
from termspace.weighting.model import Weighting

DEFAULT_CACHE_BYTES = 2 << 30
KEPT_WEIGHTINGS = 8
KEPT_AFTER_EVICTION = 0.75  # so that the sort is paid for by many insertions


class Scorers:
    """Takes no lock: a search holds its own terms, and a race at worst prepares one twice."""

    def __init__(self, collection: Collection, limit: int) -> None:
        self.collection = collection
        self.limit = limit
        self._scorers: dict[Weighting, Scorer] = {}
        self._at_most = 0

    def __getitem__(self, weighting: Weighting) -> Scorer:
        try:
            scorer = self._scorers.get(weighting)
        except TypeError as error:
            raise TypeError(f"the parameters of {weighting!r} must be hashable: {error}") from None
        return scorer or remember(
            self._scorers, weighting, lambda: self._new(weighting), KEPT_WEIGHTINGS
        )

    def _new(self, weighting: Weighting) -> Scorer:
        # Without a cycle, a superseded snapshot's terms are freed at once.
        owner = weakref.ref(self)

        def on_growth(added: int) -> None:
            if (scorers := owner()) is not None:
                scorers._grow(added)

        return Scorer(self.collection, weighting, on_growth)

    @property
    def bytes(self) -> int:
        scorers = list(self._scorers.values())
        return sum(term.bytes for scorer in scorers for term in list(scorer.terms.values()))

    def _grow(self, added: int) -> None:
        self._at_most += added
        if self._at_most <= self.limit:
            return
        self._at_most = kept = 0
        held = [
            (term, scorer.terms)
            for scorer in list(self._scorers.values())
            for term in list(scorer.terms.values())
        ]
        held.sort(key=lambda pair: pair[0].last_used, reverse=True)
        for term, terms in held:
            if kept + term.bytes <= KEPT_AFTER_EVICTION * self.limit:
                kept += term.bytes
            else:
                terms.pop(term.name, None)
        self._at_most += kept
