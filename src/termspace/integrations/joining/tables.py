"""What a join reads from pandas and Polars frames, and the frame that it makes of their rows."""

import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable
from datetime import datetime
from itertools import count
from numbers import Number
from typing import Any

import numpy as np

from termspace._base.arrays import Ints, Scores
from termspace._base.batches import iterate
from termspace._base.missing import is_missing

_KINDS = (Number, str, datetime)


class JoinTable(ABC):
    """One side of a join. `side` is what errors call it."""

    def __init__(self, side: str, frame: Any) -> None:
        self.side, self.frame, self.names = side, frame, list(frame.columns)

    def values(self, name: Hashable) -> list[Any]:
        if (found := self.names.count(name)) != 1:
            raise ValueError(
                f"{self.side} has {found or 'no'} column{'s' if found else ''} named {name!r}; "
                f"its columns are {', '.join(map(repr, self.names))}"
            )
        return list(iterate(self.side, self.frame[name]))

    def texts(self, names: list[Hashable]) -> list[str]:
        """Each row's cells, joined by spaces. A null is an empty text."""
        return list(map(" ".join, zip(*map(self._texts_of, names), strict=True)))

    def _texts_of(self, name: Hashable) -> list[str]:
        cells = self.values(name)
        for row, cell in enumerate(cells):
            if not isinstance(cell, str):
                if not is_missing(cell):
                    raise TypeError(
                        f"row {row} of {self.side}'s column {name!r} is {type(cell).__name__}, "
                        "not text; cast the column to strings"
                    )
                cells[row] = ""
        return cells

    @abstractmethod
    def beside(
        self, rows: Ints, other: "JoinTable", others: Ints, scores: Scores, names: list[Any]
    ) -> Any:
        """These rows, the other's, and the scores. An other of -1 gives nulls.

        `names` are those of the columns that follow this table's own.
        """

    @property
    def label_names(self) -> list[Hashable]:
        """The names of its rows' labels, where they are not those of columns too."""
        return []

    def with_labels(self) -> "JoinTable":
        """With any named labels of its rows as columns."""
        return self


class PandasTable(JoinTable):
    def beside(
        self, rows: Ints, other: JoinTable, others: Ints, scores: Scores, names: list[Any]
    ) -> Any:
        import pandas as pd

        right = other.frame.reset_index(drop=True).set_axis(names[:-1], axis=1)
        if (others < 0).any():
            # Beside a null, NumPy's integers would become floats, and long ids would be rounded.
            whole = [name for name, dtype in right.dtypes.items() if dtype.kind in "iub"]
            for name in whole:
                right[name] = right[name].convert_dtypes()
        right = right.reindex(others).reset_index(drop=True)
        right[names[-1]] = scores
        left = self.frame.take(rows)
        return pd.concat([left.reset_index(drop=True), right], axis=1).set_axis(left.index)

    @property
    def label_names(self) -> list[Hashable]:
        return [name for name in self.frame.index.names if name not in (None, *self.names)]

    def with_labels(self) -> JoinTable:
        named = self.label_names
        return PandasTable(self.side, self.frame.reset_index(named)) if named else self


class PolarsTable(JoinTable):
    def beside(
        self, rows: Ints, other: JoinTable, others: Ints, scores: Scores, names: list[Any]
    ) -> Any:
        import polars as pl

        positions = pl.Series(others).replace(-1, None)
        right = [
            column.gather(positions).alias(name)
            for column, name in zip(other.frame, names[:-1], strict=True)
        ]
        return self.frame[rows].hstack([*right, pl.Series(names[-1], scores, nan_to_null=True)])


def tables_of(left: Any, right: Any) -> tuple[JoinTable, JoinTable]:
    for library, kind in (("pandas", PandasTable), ("polars", PolarsTable)):
        # A library that has not been imported cannot have made these frames.
        frame = getattr(sys.modules.get(library), "DataFrame", ())
        if isinstance(left, frame) and isinstance(right, frame):
            return kind("left", left), kind("right", right)
    given = (
        f"{type(each).__module__.partition('.')[0]}.{type(each).__name__}" for each in (left, right)
    )
    raise TypeError(
        f"left and right must both be pandas or both Polars DataFrames, not {' and '.join(given)}"
    )


def block_numbers(
    left: JoinTable, right: JoinTable, pairs: list[tuple[Hashable, Hashable]]
) -> Ints:
    """A number for each row of left and then of right, the same where these columns are equal.

    A row with a null among them has -1.
    """
    blocks = np.zeros(len(left.frame) + len(right.frame), np.int64)
    nulls = np.zeros(len(blocks), np.bool_)
    for left_name, right_name in pairs:
        sides = left.values(left_name), right.values(right_name)
        _check_comparable(left_name, right_name, *sides)
        numbers: dict[Any, int] = defaultdict(count().__next__)
        try:
            column = np.array([numbers[cell] for cells in sides for cell in cells], np.int64)
        except TypeError as error:
            raise TypeError(f"cannot block by the column {left_name!r}: {error}") from None
        nulls |= np.array(list(map(is_missing, numbers)), np.bool_)[column]
        blocks = np.unique(blocks * len(numbers) + column, return_inverse=True)[1]
    return np.where(nulls, -1, blocks)


def _check_comparable(left_name: Hashable, right_name: Hashable, *sides: list[Any]) -> None:
    """A postcode that is a number in one table and a text in the other would match nothing."""
    left, right = map(_kinds, sides)
    if left and right and not left & right:
        raise TypeError(
            f"cannot block by left's {left_name!r}, of {', '.join(sorted(left))}, and right's "
            f"{right_name!r}, of {', '.join(sorted(right))}; cast them to one type"
        )


def _kinds(cells: list[Any]) -> set[str]:
    """Types whose values can be equal, such as pandas' Timestamp and datetime, are of one kind."""
    kinds = {type(cell) for cell in cells if not is_missing(cell)}
    return {
        next((base for base in _KINDS if issubclass(kind, base)), kind).__name__ for kind in kinds
    }
