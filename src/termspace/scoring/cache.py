"""A snapshot's scorers, whose prepared terms share one limit in bytes."""

import weakref

from termspace._base.lazy import remember
from termspace.scoring.scorer import Scorer
from termspace.weighting.collection import Collection
from termspace.weighting.model import Weighting

KEPT_WEIGHTINGS = 8


class Scorers:
    """Takes no lock: a search holds its own terms, and a race at worst prepares one twice."""

    def __init__(self, collection: Collection, limit: int) -> None:
        self.collection = collection
        self.limit = limit
        self._scorers: dict[Weighting, Scorer] = {}
        self._latest: tuple[Weighting | None, Scorer | None] = None, None

    def __getitem__(self, weighting: Weighting) -> Scorer:
        latest, scorer = self._latest
        if weighting is not latest or scorer is None:  # hashing a model takes a microsecond
            scorer = self._look_up(weighting)
            self._latest = weighting, scorer
        return scorer

    def _look_up(self, weighting: Weighting) -> Scorer:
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

        def on_growth() -> None:
            if (scorers := owner()) is not None:
                scorers._keep_to_limit()

        return Scorer(self.collection, weighting, on_growth)

    @property
    def bytes(self) -> int:
        return sum([scorer.prepared.arena.bytes for scorer in list(self._scorers.values())])

    def _keep_to_limit(self) -> None:
        # Terms share slabs, so they go a weighting at a time. Preparing the common ones again
        # costs no more than filling the cache did.
        room = self.limit
        for scorer in reversed(list(self._scorers.values())):
            if scorer.prepared.arena.bytes > room:
                scorer.forget()
            room -= scorer.prepared.arena.bytes
