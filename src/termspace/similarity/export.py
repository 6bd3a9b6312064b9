"""The document-term matrix for SciPy."""

from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Array
from termspace._base.extras import needs_extra
from termspace.similarity.matrix import weighted_rows
from termspace.weighting import Weighting
from termspace.weighting.collection import Collection


class Matrix(NamedTuple):
    """`weights[i, j]`, in a SciPy CSR array, is the weight of `terms[j]` in document `ids[i]`."""

    weights: Any
    terms: list[str]
    ids: Array


def matrix(collection: Collection, weighting: Weighting) -> Matrix:
    with needs_extra("scipy"):
        from scipy.sparse import csr_array

    snapshot = collection.snapshot
    starts, terms, weights = weighted_rows(collection, weighting)
    live = snapshot.vocabulary.df > 0
    dtype = np.int32 if max(len(terms), len(live)) < 2**31 else np.int64
    columns = (np.cumsum(live) - 1).astype(dtype)[terms]
    names = snapshot.vocabulary.terms.take(np.flatnonzero(live)).tolist()
    shape = snapshot.documents, len(names)
    table = csr_array((weights, columns, starts.astype(dtype)), shape=shape)
    return Matrix(table, names, snapshot.ids.take(snapshot.live))
