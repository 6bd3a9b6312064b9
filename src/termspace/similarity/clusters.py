"""Clustering a collection's documents, and naming the clusters."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from termspace._base.arrays import Array, Floats, Ints
from termspace._base.checks import check_integer
from termspace.search.searcher import Searcher
from termspace.segments.forward import Rows, starts_of
from termspace.similarity.centroids import top_terms
from termspace.similarity.frames import Columnar
from termspace.similarity.kmeans import KMeans
from termspace.similarity.matrix import weighted_rows
from termspace.weighting import Weighting
from termspace.weighting._sums import frequencies, run_norms
from termspace.weighting.terms import divide

# One start is often poor on a small collection, where more are cheap.
MOST_RESTARTS = 10
RESTART_DOCUMENTS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Columnar):
    """Document `ids[i]` is in cluster `labels[i]`, at `cosines[i]` to its centroid.

    Clusters are numbered from the largest; `terms[c]` has the heaviest terms of c's centroid.
    A frame has a row for each document: `id`, `cluster`, `cosine` and the cluster's `terms`.
    """

    ids: Array
    labels: Ints
    cosines: Floats
    terms: list[list[str]]

    def __len__(self) -> int:
        return len(self.terms)

    def __repr__(self) -> str:
        return f"<{len(self):,} clusters of {len(self.ids):,} documents>"

    def _columns(self) -> dict[str, Array]:
        terms = np.array(list(map(", ".join, self.terms)), object)[self.labels]
        return {"id": self.ids, "cluster": self.labels, "cosine": self.cosines, "terms": terms}

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    def members(self, cluster: int) -> Array:
        """The ids in one cluster, the most typical first."""
        if check_integer("cluster", cluster, 0) >= len(self):
            raise ValueError(f"cluster must be under {len(self)}, not {cluster}")
        inside = np.flatnonzero(self.labels == cluster)
        return self.ids[inside[np.argsort(-self.cosines[inside], kind="stable")]]


def cluster(
    searcher: Searcher,
    n: int,
    seed: int,
    restarts: int | None,
    terms: int,
    weighting: Weighting | str | None,
    threads: int | None,
) -> Clusters:
    snapshot, size, settings = searcher.snapshot, len(searcher), searcher.settings
    threads = settings.threads_for(threads)
    n, seed = check_integer("n", n, 1), check_integer("seed", seed, 0)
    terms = check_integer("terms", terms, 0)
    if n > size:
        raise ValueError(f"cannot make {n:,} clusters of {size:,} documents")
    if restarts is None:
        restarts = min(max(RESTART_DOCUMENTS // size, 1), MOST_RESTARTS)
    restarts = check_integer("restarts", restarts, 1)

    rows = weighted_rows(searcher.collection, settings.topical_model(weighting))
    unit = rows._replace(weights=divide(rows.weights, run_norms(rows.starts, rows.weights, 2)))
    has_weight = frequencies(unit.starts, np.abs(unit.weights))[1] > 0
    placed, blank = np.flatnonzero(has_weight), np.flatnonzero(~has_weight)
    labels, cosines = np.zeros(size, np.int64), has_weight.astype(np.float64)
    if len(placed) > n:
        kmeans = KMeans(unit.take(placed) if len(blank) else unit, n)
        found, cosines[placed] = kmeans.best_of(restarts, seed, threads)
        labels[placed] = _by_size(found)
    else:
        labels[np.append(placed, blank)[:n]] = np.arange(n)

    members = np.argsort(labels, kind="stable").astype(np.uint32)
    vocabulary = snapshot.vocabulary.terms
    recipes = Rows(starts_of(np.bincount(labels)), members, np.ones(size))
    best = top_terms(recipes, unit, len(vocabulary), terms)
    names = vocabulary.take(best.terms.astype(np.int64)).tolist()
    by_cluster = [names[first:last] for first, last in pairwise(best.starts.tolist())]
    return Clusters(snapshot.ids.take(snapshot.live), labels, cosines.clip(-1, 1), by_cluster)


def _by_size(labels: Array) -> Ints:
    """The clusters renumbered from the largest; of equals, that of the earliest document."""
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[labels]
