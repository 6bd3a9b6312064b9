"""A snapshot's statistics and norms, the same to the bit however its documents are split."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from types import FunctionType, MethodType
from typing import Any, cast

import numpy as np

from termspace._arrays import Floats, Ints
from termspace._lazy import lazy, remember
from termspace.postings._joined import Joined
from termspace.postings.snapshot import Part, Postings, Snapshot
from termspace.weighting._sums import frequencies
from termspace.weighting.norms import Norms, exact_sum, segment_norms
from termspace.weighting.terms import Formula, Statistic

_KEPT_NORMS = 4  # each costs 8 bytes a document


def identity(formula: Any, depth: int = 4) -> Hashable:
    """A key under which a formula that is made anew, or unpickled, finds its earlier norms."""
    if isinstance(formula, MethodType):
        return identity(formula.__func__, depth), formula.__self__
    if isinstance(formula, FunctionType) and depth:  # a function may close over itself
        cells = tuple(identity(cell.cell_contents, depth - 1) for cell in formula.__closure__ or ())
        return formula.__code__, formula.__defaults__, cells
    return cast(Hashable, formula)


class Collection:
    """Everything that a formula may learn from beyond the entries it is given."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.documents = snapshot.documents
        self._norms: dict[Hashable, tuple[list[Norms], Joined]] = {}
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
        return self._mean((identity(formula), order), lambda: self.total_norm(formula, order))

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
        return self._all_norms(formula, order)[1]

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
