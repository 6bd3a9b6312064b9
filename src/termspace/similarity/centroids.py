"""The heaviest terms of a document, or of a weighted sum of documents."""

import numpy as np

from termspace._base.checks import check_integer
from termspace.search.searcher import Searcher
from termspace.segments.forward import Rows
from termspace.segments.ids import Id
from termspace.similarity._mixing import mix
from termspace.similarity.matrix import document_vectors
from termspace.weighting import Weighting


def top_terms(
    recipes: Rows, vectors: Rows, width: int, limit: int, kept: Rows | None = None
) -> Rows:
    """For each recipe, which weighs some of `vectors`: its `kept` terms, then the best others."""
    if kept is None:
        kept = Rows.stack([])._replace(starts=np.zeros_like(recipes.starts))
    return Rows(*mix(recipes, vectors, kept, width, min(limit, width)))


def keywords(
    searcher: Searcher, id: Id, k: int, weighting: Weighting | str | None
) -> dict[str, float]:
    numbers, k = searcher.snapshot.numbers([id]), check_integer("k", k, 0)
    model = searcher.settings.topical_model(weighting)
    [vector] = document_vectors(searcher.collection, model, numbers)
    return dict(sorted(vector.items(), key=lambda item: -item[1])[:k])
