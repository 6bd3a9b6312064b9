"""What a formula sees."""

from collections.abc import Callable
from typing import Literal, Protocol, TypeAlias

import numpy as np

from termspace._base.arrays import Floats

Formula: TypeAlias = Callable[["Terms"], Floats]
Statistic: TypeAlias = Literal["length", "distinct", "max_tf", "size"]


class Statistics(Protocol):
    """The live documents as a whole."""

    @property
    def documents(self) -> int:
        """N."""

    @property
    def tokens(self) -> float:
        """The sum of the documents' lengths."""

    @property
    def average_length(self) -> float: ...

    def mean(self, statistic: Statistic) -> float: ...

    def mean_norm(self, formula: Formula, order: int = 2) -> float:
        """The mean over the documents of `Terms.norm`."""


class Documents(Protocol):
    """Float64 arrays that describe documents or queries, one entry for each."""

    @property
    def collection(self) -> Statistics: ...

    @property
    def length(self) -> Floats:
        """Terms, counting repeats."""

    @property
    def distinct(self) -> Floats: ...

    @property
    def max_tf(self) -> Floats: ...

    @property
    def size(self) -> Floats:
        """Bytes of UTF-8."""


class Terms(Documents, Protocol):
    """One entry for each occurring term of many vectors, which are documents or queries.

    `length` and the like describe the vector that the entry belongs to.
    """

    @property
    def tf(self) -> Floats:
        """The term's count in the vector."""

    @property
    def df(self) -> Floats:
        """The number of documents that hold the term."""

    @property
    def cf(self) -> Floats:
        """The term's count in the whole collection."""

    def norm(self, formula: Formula, order: int = 2) -> Floats:
        """The L1 or L2 norm of the entry's whole vector, when `formula` weighs its terms."""

    def normalised(self, formula: Formula, order: int = 2) -> Floats:
        """The weights of `formula`, divided by that norm."""


def divide(weights: Floats, divisors: Floats) -> Floats:
    """A zero norm divides as 1."""
    if np.count_nonzero(divisors) < divisors.size:
        divisors = np.where(divisors, divisors, 1.0)
    return weights / divisors
