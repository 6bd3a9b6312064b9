"""A snapshot's statistics and norms, the same to the bit however its documents are split."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import partial
from types import FunctionType, MethodType
from typing import Any, TypeVar, cast

import numpy as np

from termspace._base.arrays import Floats, Ints
from termspace._base.lazy import lazy, remember
from termspace.segments._joined import Joined
from termspace.segments.snapshot import Part, Postings, Snapshot
from termspace.weighting._sums import frequencies
from termspace.weighting.norms import Norms, exact_sum, segment_norms
from termspace.weighting.terms import Formula, Statistic

T = TypeVar("T")

_KEPT_NORMS = 8  # each costs 8 bytes a document


def identity(formula: Any, depth: int = 4) -> Hashable:
    """A key under which a formula that is made anew, or unpickled, finds its earlier norms."""
    if isinstance(formula, MethodType):
        return identity(formula.__func__, depth), formula.__self__
    if not depth:  # a function may close over itself
        return cast(Hashable, formula)
    parts: list[Any]
    if isinstance(formula, FunctionType):
        cells = [cell.cell_contents for cell in formula.__closure__ or ()]
        parts = [formula.__code__, formula.__defaults__, formula.__kwdefaults__, cells]
    elif isinstance(formula, partial):
        parts = [formula.func, formula.args, formula.keywords]
    elif isinstance(formula, np.ndarray):
        parts = [formula.dtype, formula.shape, formula.tobytes()]
    elif type(formula) in (list, tuple, dict):
        return tuple(identity(each, depth) for each in _items(formula))
    else:
        return cast(Hashable, formula)
    return tuple(identity(each, depth - 1) for each in parts)


def _items(values: Any) -> Any:
    return values.items() if isinstance(values, dict) else values


class Collection:
    """Everything that a formula may learn from beyond the entries it is given."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.documents = snapshot.documents
        self._norms: dict[Hashable, tuple[list[Norms], Joined]] = {}
        self._by_method: dict[Hashable, Any] = {}
        self._means: dict[Hashable, float] = {}

    @lazy
    def tokens(self) -> int:
        return self.snapshot.tokens

    @lazy
    def average_length(self) -> float:
        return self.tokens / max(self.documents, 1)

    def frequencies(self, terms: list[str], postings: Postings) -> tuple[Floats, Floats]:
        """The df and cf of terms, given all their postings here."""
        return frequencies(postings.starts, postings.values)

    @lazy
    def vocabulary_df(self) -> Ints:
        """The df of each term of the snapshot's vocabulary."""
        return self.snapshot.vocabulary.df

    def mean(self, statistic: Statistic) -> float:
        return self._mean(statistic, lambda: self.total(statistic))

    def mean_norm(self, formula: Formula, order: int = 2) -> float:
        return self._quickly(formula, order, self._mean_norm)

    def _mean_norm(self, formula: Formula, order: int) -> float:
        return self._mean((identity(formula), order), lambda: self.total_norm(formula, order))

    def _quickly(self, formula: Formula, order: int, find: Callable[[Formula, int], T]) -> T:
        """`identity` costs more than a rare term's weights do, and a method can do without it."""
        if type(formula) is not MethodType:
            return find(formula, order)
        key = formula, order, find.__name__
        found: T | None = self._by_method.get(key)
        return found or remember(self._by_method, key, lambda: find(formula, order), _KEPT_NORMS)

    def total(self, statistic: Statistic) -> Fraction:
        """The exact sum over the snapshot's live documents."""

        def of_part(part: Part) -> Fraction:
            values = part.segment.statistics[statistic]
            return exact_sum(values) - exact_sum(values[part.deleted])

        return sum(map(of_part, self.snapshot.parts), Fraction(0))

    def total_norm(self, formula: Formula, order: int) -> Fraction:
        by_part = zip(self.snapshot.parts, self._all_norms(formula, order)[0], strict=True)
        return sum((norms.live_sum(part) for part, norms in by_part), Fraction(0))

    def _mean(self, key: Hashable, total: Callable[[], Fraction]) -> float:
        return remember(self._means, key, lambda: float(total() / max(self.documents, 1)), 64)

    def norms(self, formula: Formula, order: int = 2) -> Joined:
        return self._quickly(formula, order, self._all_norms)[1]

    def _all_norms(self, formula: Formula, order: int) -> tuple[list[Norms], Joined]:
        key = identity(formula), order

        def of_part(number: int, part: Part) -> Norms:
            lasting = part.segment.derived.setdefault("norms", {})
            norms: Norms = lasting.get(key) or segment_norms(self, number, formula, order)
            if norms.lasting:
                remember(lasting, key, lambda: norms, _KEPT_NORMS)
            return norms

        def of_all() -> tuple[list[Norms], Joined]:
            if order not in (1, 2):
                raise ValueError(f"a norm's order must be 1 or 2, not {order!r}")
            found = [of_part(number, part) for number, part in enumerate(self.snapshot.parts)]
            return found, Joined([norms.values for norms in found], np.float64)

        return remember(self._norms, key, of_all, _KEPT_NORMS)
