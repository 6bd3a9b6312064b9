"""Clustering 50,000 evenly spaced texts into 100, beside scikit-learn's KMeans and MiniBatchKMeans.

One thread and one start each, with k-means++ seeding and each library's own rule for stopping.
Ours starts from a newly opened index, so its time includes deriving the vectors and the top terms.
The peers are handed the same unit `ltc` vectors ready made, in float32 as ours are. Quality is
worked out here from the labels alone: the documents' mean cosine to the centroid of their cluster.
"""

from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans, MiniBatchKMeans
from threadpoolctl import threadpool_limits

from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.results import Row
from benchmarks.timing import race, timed

DOCUMENTS = 50_000
CLUSTERS = 100


def mean_cosine(vectors: Any, labels: np.ndarray) -> float:
    """Unit vectors' cosines to their centroid add up to the norm of their sum."""
    membership = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    sums = membership @ vectors
    return float(np.sqrt((sums * sums).sum(axis=1)).sum() / len(labels))


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    sample = corpus.sample(DOCUMENTS)
    count = min(CLUSTERS, len(sample.texts) // 2)
    vectors = sample.ours().index.matrix("ltc.ltc").weights

    def ours() -> tuple[float, float]:
        took, found = timed(sample.ours().index.cluster, count, restarts=1)
        return took, mean_cosine(vectors, found.labels)

    def theirs(kind: type) -> tuple[float, float]:
        with threadpool_limits(1):
            took, found = timed(kind(count, n_init=1, random_state=0).fit, vectors.astype("f4"))
        return took, mean_cosine(vectors, found.labels_)

    kinds = (KMeans, MiniBatchKMeans) if "sklearn" in context.peers else ()
    peers = {kind.__name__: partial(theirs, kind) for kind in kinds}
    sides = race({"termspace": ours}, peers, context.runs, itemgetter(0))
    job = f"Clustering {len(sample.texts):,} texts into {count}"
    for at, (label, unit) in enumerate([("time", "s"), ("quality", "cosine")]):
        figures = ({name: [run[at] for run in side[name]] for name in side} for side in sides)
        yield Row(job, label, unit, *figures, compared=label == "time")
