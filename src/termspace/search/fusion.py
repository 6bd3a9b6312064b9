"""One ranking from several: ours and any other ranker's."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.batches import iterate
from termspace._base.checks import MAX_WEIGHT, check_integer, check_number
from termspace.search.fused import FusedHits, Source, sources_of
from termspace.search.hits import Hits
from termspace.segments.ids import Id, Ids


class _Ranking(NamedTuple):
    ids: list[Id]
    scores: Floats | None
    sources: Sequence[Source] = ()


def fuse_ranks(
    rankings: Iterable[Any],
    k: int = 10,
    *,
    weights: Iterable[float] | None = None,
    constant: float = 60,
) -> Hits:
    """Reciprocal rank fusion: each ranking gives a document `weight / (constant + rank)`.

    A ranking is `Hits`, a list of ids or of (id, score) pairs from best to worst, or a mapping of
    id to score. Of equals, the document met first comes first.
    """
    constant = check_number("constant", constant, 0)
    read = list(_read_all(rankings))
    points = [1 / (constant + np.arange(1.0, len(each.ids) + 1)) for each in read]
    return _best(read, points, weights, k)


def fuse_scores(
    rankings: Iterable[Any],
    k: int = 10,
    *,
    weights: Iterable[float] | None = None,
    normalize: bool = True,
) -> Hits:
    """The weighted sum of scores, each ranking's being first stretched to run from 0 to 1.

    Higher scores must be better. A document gets nothing from a ranking that lacks it.
    """
    read, points = list(_read_all(rankings)), []
    for number, (_, scores, _) in enumerate(read):
        if scores is None:
            raise TypeError(f"ranking {number} has ids but no scores; fuse_ranks needs none")
        if normalize and len(scores):
            spread = np.ptp(scores)
            scores = (scores - scores.min()) / spread if spread else np.ones_like(scores)
        points.append(scores)
    return _best(read, points, weights, k)


def _read_all(rankings: Any) -> Iterator[_Ranking]:
    if isinstance(rankings, Hits):
        raise TypeError("rankings must be a list of rankings, not one Hits")
    kind = None
    for number, given in enumerate(iterate("rankings", rankings)):
        try:
            ranking = _read(given)
            if ranking.ids:
                kind = Ids.of(ranking.ids, kind).kind
            if len(set(ranking.ids)) < len(ranking.ids):
                raise ValueError(
                    f"the id {Counter(ranking.ids).most_common(1)[0][0]!r} is repeated"
                )
        except (TypeError, ValueError) as error:
            raise type(error)(f"ranking {number}: {error}") from None
        yield ranking


def _read(ranking: Any) -> _Ranking:
    if isinstance(ranking, Hits):
        return _Ranking(
            ranking.ids.tolist(), ranking.scores.astype(np.float64), sources_of(ranking)
        )
    keyed = isinstance(ranking, Mapping)
    entries = list(ranking.items() if keyed else iterate("a ranking", ranking))
    if not all(isinstance(entry, tuple | list) for entry in entries):
        return _Ranking(entries, None)
    largest = float(np.finfo(np.float32).max)
    pairs = [(id, check_number(f"the score of {id!r}", x, -largest, largest)) for id, x in entries]
    if keyed:
        pairs.sort(key=lambda pair: -pair[1])
    return _Ranking([id for id, _ in pairs], np.array([score for _, score in pairs]))


def _best(
    rankings: list[_Ranking], points: list[Floats], weights: Iterable[float] | None, k: int
) -> Hits:
    k = check_integer("k", k, 0)
    given = [1.0] * len(rankings) if weights is None else list(iterate("weights", weights))
    if len(given) != len(rankings):
        raise ValueError(f"there are {len(rankings)} rankings, but {len(given)} weights")
    earned: dict[Id, list[float]] = defaultdict(list)
    for ranking, values, weight in zip(rankings, points, given, strict=True):
        weighted = check_number("a ranking's weight", weight, 0, MAX_WEIGHT) * values
        for id, value in zip(ranking.ids, weighted.tolist(), strict=True):
            earned[id].append(value)
    # An exact sum, so that the same points in another order tie.
    totals = np.array([math.fsum(values) for values in earned.values()], np.float32)
    order = np.argsort(-totals, kind="stable")[:k]
    ids = np.array(list(earned), object if isinstance(next(iter(earned), 0), str) else np.int64)
    sources = [source for ranking in rankings for source in ranking.sources]
    return FusedHits(ids[order], totals[order], sources)
