"""What a segment's levels mean.

They bound each posting's *height*, `local(tf) / D`, under the shape that the index's weighting had
when the segment was written. A weight rises with its height. So the levels still serve once the
average length has drifted, or under another k1, if they are stretched by the most that any height
has grown.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Array, Scores
from termspace._base.checks import check_number
from termspace.segments.segment import STATISTICS, Draft, Segment, blaming
from termspace.weighting.shapes import Shape, TfIdf

# Past this, the bounds of an average document are so loose that it is quicker to make new ones.
MOST_SLACK = 1.35
ROUNDED_UP = 1 + 2.0**-20  # more than float32 loses in a height
_SLICE = 1 << 14  # temporary arrays stay in the cache


def can_be_saved(shape: Shape) -> bool:
    """Whether a posting's height depends on nothing but its count and one saved measure."""
    return shape.tfidf.reads_tf_alone and not shape.tfidf.idf


class Basis(NamedTuple):
    tfidf: TfIdf
    x: Any  # as in `Shape`
    a: float
    b: float
    # Among the documents that have terms.
    least_x: float = 1.0
    mean_x: float = 1.0
    most_x: float = 1.0
    norm_total: Fraction | None = None  # if x is a norm

    @staticmethod
    def fitted(shape: Shape, x: Array, norm_total: Fraction | None) -> "Basis":
        least = mean = most = 1.0
        if len(x):
            least, most = float(np.minimum.reduce(x)), float(np.maximum.reduce(x))
            mean = max(float(np.add.reduce(x, dtype=np.float64)) / len(x), least)
        a, b = float(shape.a), float(shape.b)
        return Basis(shape.tfidf, shape.x, a, b, least, mean, most, norm_total)

    def scales(self, x: Array) -> Scores:
        """Each document's 1 / D."""
        scales = np.empty(len(x), np.float32)
        for some in (slice(first, first + _SLICE) for first in range(0, len(x), _SLICE)):
            divisors = self.a + self.b * x[some].astype(np.float64)
            divisors[divisors == 0] = 1
            scales[some] = ROUNDED_UP / np.maximum(divisors, 1e-38)
        return scales

    def stretch(self, shape: Shape, most_slack: float | None = None) -> float | None:
        """The factor by which levels bound heights under this shape; None if they cannot serve.

        If only the collection has changed, they serve however loose: overlays would have to be
        made again after each further change. That moves one of `a` and `b`; a parameter moves both.
        """
        if (shape.tfidf, shape.x) != (self.tfidf, self.x):
            return None
        if (shape.a, shape.b) == (self.a, self.b):
            return 1.0
        if not min(self.a + self.b * self.least_x, shape.a + shape.b * self.least_x) > 0:
            return None
        # The ratio of two straight lines is at its highest at one end.
        least, mean, most = (
            (self.a + self.b * x) / (shape.a + shape.b * x)
            for x in (self.least_x, self.mean_x, self.most_x)
        )
        stretch = max(least, most) * ROUNDED_UP
        if most_slack is None:
            most_slack = math.inf if shape.a == self.a or shape.b == self.b else MOST_SLACK
        return stretch if stretch <= most_slack * mean else None

    def facts(self) -> dict[str, Any]:
        total = self.norm_total
        return self._asdict() | {
            "tfidf": [self.tfidf.letter, self.tfidf.log_base],
            "norm_total": None if total is None else total.as_integer_ratio(),
        }

    @staticmethod
    def of(segment: Segment) -> "Basis | None":
        if "basis" not in segment.derived and not isinstance(segment, Draft):
            with blaming(segment.bundle.path):
                segment.derived["basis"] = _from_facts(**segment.bundle.facts["basis"])
        return segment.derived.get("basis")


def _from_facts(tfidf: Any, x: Any, norm_total: Any, **numbers: Any) -> Basis:
    letter, log_base = tfidf
    if letter not in ("n", "l", "b", "d") or x not in (*STATISTICS, 1, 2, None):
        raise ValueError("its levels are of no known shape")
    if not all(type(each) is float and 0 <= each < math.inf for each in numbers.values()):
        raise ValueError("its levels' basis is out of range")
    if norm_total is not None and not (min(norm_total) >= 0 < norm_total[1]):
        raise ValueError("its norms' total is out of range")
    formula = TfIdf(letter, None, check_number("log_base", log_base, 1, above=True))
    basis = Basis(formula, x, **numbers, norm_total=norm_total and Fraction(*norm_total))
    if not basis.least_x <= min(basis.mean_x, basis.most_x):
        raise ValueError("its levels' basis is out of order")
    return basis
