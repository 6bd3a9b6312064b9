"""Clustering 50,000 evenly spaced passages into 100, against scikit-learn's KMeans.

One thread and one start each, with k-means++ seeding and each library's own rule for stopping.
Ours starts from a newly built index, so its time includes deriving the vectors and the top terms.
KMeans is handed the same unit `ltc` vectors ready made, in float32 as ours are, and
runs Lloyd's algorithm. Quality is worked out here from the labels alone: the documents' mean
cosine to the centroid of their cluster.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import resized
from benchmarks.results import Row
from benchmarks.timing import seconds

DOCUMENTS = 50_000
QUICK_DOCUMENTS = 2000
CLUSTERS = 100


def mean_cosine(vectors: Any, labels: np.ndarray) -> float:
    """Unit vectors' cosines to their centroid add up to the norm of their sum."""
    membership = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    sums = membership @ vectors
    return float(np.sqrt((sums * sums).sum(axis=1)).sum() / len(labels))


def run(context: Context) -> Iterator[Row]:
    size = min(QUICK_DOCUMENTS if context.quick else DOCUMENTS, len(context.reduced))
    count = min(CLUSTERS, size // 2)
    index = ts.Index(resized(context.reduced, size), threads=1)
    found = []
    ours = seconds(lambda: found.append(index.cluster(count, restarts=1)))

    vectors = index.matrix("ltc.ltc").weights
    peer = KMeans(count, n_init=1, random_state=0)
    with threadpool_limits(1):
        theirs = seconds(peer.fit, vectors.astype(np.float32))

    job = f"Clustering {size:,} passages into {count}"
    yield Row(job, "Time", ours, {"scikit-learn": theirs}, "s", higher_is_better=False)
    yield Row(
        job,
        "Mean cosine to the centroid",
        mean_cosine(vectors, found[0].labels),
        {"scikit-learn": mean_cosine(vectors, peer.labels_)},
        "higher is better",
        compared=False,
    )
