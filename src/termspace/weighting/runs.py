"""One run of a formula, and the names under which the norms that it asks for are remembered.

A norm takes a pass over the whole index, and a formula runs again for every few terms. A `TfIdf`
is its own name. A user's function may be made anew at each run, so it is named by its place:
as the first function called `<lambda>` whose norm this model's `document_weights` asks for.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

from termspace._base.arrays import Floats
from termspace.weighting.model import Weighting, checked
from termspace.weighting.shapes import TfIdf
from termspace.weighting.terms import Formula, Statistic, divide


class Norm(NamedTuple):
    key: Hashable
    formula: Formula
    order: int


class Totals(Protocol):
    """What is known of a whole collection."""

    @property
    def documents(self) -> int: ...

    @property
    def tokens(self) -> float: ...

    def mean(self, statistic: Statistic) -> float: ...

    def mean_of(self, norm: Norm) -> float: ...


class Run:
    """The `Statistics` that one run of a formula sees."""

    def __init__(self, totals: Totals, key: Hashable) -> None:
        self.documents, self.tokens, self.mean = totals.documents, totals.tokens, totals.mean
        self.average_length = self.tokens / max(self.documents, 1)
        self._totals, self._key = totals, key
        self._asked: dict[str, int] = {}

    def named(self, formula: Formula, order: int) -> Norm:
        if order not in (1, 2):
            raise ValueError(f"a norm's order must be 1 or 2, not {order!r}")
        if isinstance(formula, TfIdf):
            return Norm((formula, order), formula, order)
        name = getattr(formula, "__qualname__", "")
        place = self._asked[name] = self._asked.get(name, 0) + 1
        return Norm((self._key, name, place, order), formula, order)

    def mean_norm(self, formula: Formula, order: int = 2) -> float:
        return self._totals.mean_of(self.named(formula, order))


class _Method(NamedTuple):
    model: Weighting
    name: str

    def __str__(self) -> str:
        return f"{self.name} of {self.model!r}"


class View(ABC):
    """Entries that formulas can be run on. Subclasses give the arrays, and `norms`."""

    totals: Totals
    collection: Run

    def run(self, formula: Any, key: Hashable) -> Any:
        outer = vars(self).get("collection")
        self.collection = Run(self.totals, key)
        try:
            return formula(self)
        finally:
            vars(self)["collection"] = outer

    def call(self, model: Weighting, method: str) -> Any:
        return self.run(getattr(model, method), _Method(model, method))

    def weigh(self, model: Weighting, method: str) -> Floats:
        """The weights that a method of the model gives these entries, checked."""
        return checked(self.call(model, method), len(self), _Method(model, method))

    def offsets(self, model: Weighting) -> Floats | None:
        what = _Method(model, "document_offsets")
        found = self.call(*what)
        return None if found is None else checked(found, len(self), what)

    def weights_in(self, norm: Norm) -> Floats:
        return checked(self.run(norm.formula, norm.key), len(self), "the formula of a norm")

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def norms(self, norm: Norm) -> Floats:
        """For each entry, the norm of its whole vector."""

    def norm(self, formula: Formula, order: int = 2) -> Floats:
        return self.norms(self.collection.named(formula, order))

    def normalised(self: Any, formula: Formula, order: int = 2) -> Floats:
        return divide(formula(self), self.norm(formula, order))
