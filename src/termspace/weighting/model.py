"""What a ranking model is: three NumPy formulas."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, dataclass_transform

import numpy as np

from termspace._base.arrays import Floats
from termspace.weighting._sums import all_fit_float32
from termspace.weighting.terms import Documents, Terms


class Factors(NamedTuple):
    """Weights taken apart for an explanation: `local * global_ / normaliser`."""

    local: Floats | float
    global_: Floats | float = 1.0
    normaliser: Floats | float = 1.0


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Weighting(ABC):
    """A document scores the sum of `query weight x document weight` over the terms they share.

    Subclasses become frozen dataclasses, with no decorator: their annotated attributes are their
    parameters, and equal models share cached weights. A formula must weigh each entry by itself,
    since it is given entries in any grouping, and ask for the same norms each time.
    """

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):
            raise TypeError(
                f"{cls.__name__} must not define __init__: declare its parameters as annotated "
                "attributes, such as `k1: float = 1.2`, so that models can be told apart"
            )
        for side in ("query", "document"):
            # Inherited factors would explain the parent's weights, not these.
            if f"{side}_weights" in vars(cls) and f"{side}_factors" not in vars(cls):
                setattr(cls, f"{side}_factors", getattr(Weighting, f"{side}_factors"))
        dataclass(frozen=True)(cls)

    @abstractmethod
    def query_weights(self, terms: Terms) -> Floats:
        """A weight for each term of each query."""

    @abstractmethod
    def document_weights(self, terms: Terms) -> Floats:
        """A weight for each posting."""

    def document_offsets(self, documents: Documents) -> Floats | None:
        """Optionally, what each document adds to its score for each unit of query weight."""
        return None

    def query_factors(self, terms: Terms) -> Factors:
        """Optionally, the parts of `query_weights`. Only explanations use them."""
        return Factors(self.query_weights(terms))

    def document_factors(self, terms: Terms) -> Factors:
        """Optionally, the parts of `document_weights`. Only explanations use them."""
        return Factors(self.document_weights(terms))


def checked(result: object, size: int, what: object) -> Floats:
    """A formula's result, as `size` float64s. Errors call the formula `what`."""
    if not isinstance(result, np.ndarray) or result.shape != (size,):
        found = f"shape {result.shape}" if isinstance(result, np.ndarray) else type(result).__name__
        raise ValueError(f"{what} returned {found}, not an array of shape ({size},)")
    if result.dtype.kind not in "fiub":
        raise ValueError(f"{what} returned {result.dtype}, not real numbers")
    weights = np.ascontiguousarray(result, np.float64)
    if not all_fit_float32(weights):
        raise ValueError(f"{what} returned NaN, or a weight too large for float32")
    return weights
