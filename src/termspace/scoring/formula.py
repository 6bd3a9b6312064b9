"""What compiled code needs to weigh a built-in model's overlays."""

from collections.abc import Sequence

import numpy as np

from termspace.scoring._formula import Formula, SegmentMeasures
from termspace.weighting import Dirichlet, Weighting
from termspace.weighting.collection import Collection
from termspace.weighting.runs import Run
from termspace.weighting.shapes import Shape, declared


def compiled_formula(
    collection: Collection, weighting: Weighting, overlaid: Sequence[object]
) -> Formula | None:
    """For the segments that are `overlaid`. None if the model's NumPy formula must serve."""
    model, run, parts = declared(weighting), Run(collection, None), collection.snapshot.parts
    if model is None or collection.field_weights or parts[0].segment.is_weighted:
        return None
    if shape := model.document_shape(run):
        segments = [each and _measures(collection, at, shape) for at, each in enumerate(overlaid)]
        return Formula.of_shape(segments, shape, collection.documents)  # type: ignore[arg-type]
    if isinstance(model, Dirichlet) and collection.shared_df is None:
        return Formula.of_likelihood([SegmentMeasures(p.lists) for p in parts], model.compiled(run))
    return None


def _measures(collection: Collection, number: int, shape: Shape) -> SegmentMeasures:
    part, x, by = collection.snapshot.parts[number], None, None
    statistic = part.segment.statistic
    if isinstance(shape.x, int):
        x = collection.part_norms(Run(collection, None).named(shape.tfidf, shape.x))[number].values
    elif shape.x is not None:
        x = statistic(shape.x)
    if shape.tfidf.letter == "a":
        by = np.maximum(statistic("max_tf"), 1)
    elif shape.tfidf.letter == "L":
        length, distinct = (np.maximum(statistic(name), 1) for name in ("length", "distinct"))
        by = shape.tfidf.local_of(length / distinct)
    return SegmentMeasures(part.lists, x, by)
