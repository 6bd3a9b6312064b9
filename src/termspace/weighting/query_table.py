"""Query weights remembered by df and tf, so that a lone query need not run NumPy.

Most models weigh a query's term by its tf and df alone, and then perhaps normalise the whole.
Whether a model does is found by running its formula on entries that offer nothing else.
"""

from typing import Any, cast

import numpy as np

from termspace._base.arrays import Floats
from termspace.weighting.model import Weighting, checked
from termspace.weighting.terms import Formula, NotInTable, Statistics, Table, Terms

MOST_ENTRIES = 1 << 16


class _Entries(Table):
    order = 0
    before_normalising: Any = None

    def normalised(self, formula: Formula, order: int = 2) -> Floats:
        if self.order or order not in (1, 2):
            raise NotInTable("normalised")
        self.order = order
        weights = checked(formula(cast(Terms, self)), len(self.tf), formula, "the norm")
        self.before_normalising = weights
        return cast(Floats, _Untouchable())


class _Untouchable:
    """Stands for normalised weights: a formula that does anything but return it will fail."""


class QueryTable:
    def __init__(self, weighting: Weighting, collection: Statistics) -> None:
        self.weighting, self.collection = weighting, collection
        self.is_usable = True
        self.order = 0  # of the norm that divides the weights; 0 for none
        self.weights: dict[complex, float] = {}  # by df + tf j

    def extended(self, keys: list[complex]) -> dict[complex, float] | None:
        """The weights with these too, or None if the model turns out to need more."""
        pairs = np.array(keys)
        entries = _Entries(df=pairs.real.copy(), tf=pairs.imag.copy(), collection=self.collection)
        try:
            result: object = self.weighting.query_weights(cast(Terms, entries))
            if entries.order:
                result = entries.before_normalising if isinstance(result, _Untouchable) else None
            found = checked(result, len(keys), self.weighting, "query_weights")
        except Exception:  # a real fault will show again when the formula runs on the query
            self.is_usable = False
            return None
        weights, self.order = self.weights, entries.order
        weights.update(zip(keys, found.tolist(), strict=True))
        if len(weights) > MOST_ENTRIES:
            self.weights = {}
        return weights
