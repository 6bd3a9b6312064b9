"""The heaviest terms of a document, or of a weighted sum of documents."""

import numpy as np

from termspace._base.arrays import Numbers
from termspace.segments.forward import Rows
from termspace.similarity._mixing import mix
from termspace.similarity.matrix import document_vectors
from termspace.weighting import Smart, Weighting
from termspace.weighting.collection import Collection

LTC = Smart("ltc.ltc")


def top_terms(
    recipes: Rows, vectors: Rows, width: int, limit: int, kept: Rows | None = None
) -> Rows:
    """For each recipe, which weighs some of `vectors`: its `kept` terms, then the best others."""
    if kept is None:
        kept = Rows.stack([])._replace(starts=np.zeros_like(recipes.starts))
    return Rows(*mix(recipes, vectors, kept, width, min(limit, width)))


def keywords(
    collection: Collection, weighting: Weighting, number: Numbers, k: int
) -> dict[str, float]:
    [vector] = document_vectors(collection, weighting, number)
    return dict(sorted(vector.items(), key=lambda item: -item[1])[:k])
