"""The six constraints of Fang, Tao and Zhai (2004), as edits to a document.

A document is a row of counts. Its first column is the query's term, the second is TDC's other
query term, the third is a word that an edit may add or replace, and the rest are bystanders.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Ints

TERM, COMMONER, SPARE = range(3)


class Constraint(NamedTuple):
    """It holds when the documents' scores, times `signs`, sum to more than 0 (or, to no less)."""

    statement: str
    documents: Callable[[Ints, Ints], list[Ints]]  # from rows, and a number from 1 for each
    signs: tuple[int, ...]
    strict: bool
    query_terms: int = 1


def _plus(rows: Ints, column: int, amount: Ints | int) -> Ints:
    changed = rows.copy()
    changed[:, column] += amount
    return changed


def _trades(rows: Ints, column: int, amount: Ints | int, times: int) -> list[Ints]:
    """Documents of one length, in which the query's term takes more and more from a column."""
    return [
        _plus(_plus(rows, TERM, step * amount), column, (times - step) * amount)
        for step in range(times + 1)
    ]


CONSTRAINTS = {
    "TFC1": Constraint(
        "at equal length, more occurrences of the query term score higher",
        lambda rows, amount: _trades(rows, SPARE, amount, 1),
        (-1, 1),
        strict=True,
    ),
    "TFC2": Constraint(
        "at equal length, each further occurrence gains less",
        lambda rows, amount: _trades(rows, SPARE, 1, 2),
        (-1, 2, -1),
        strict=True,
    ),
    "TDC": Constraint(
        "at equal length and equal matches, more of the rarer term scores no lower",
        lambda rows, amount: _trades(rows, COMMONER, amount, 1),
        (-1, 1),
        strict=False,
        query_terms=2,
    ),
    "LNC1": Constraint(
        "adding a word that is not in the query does not raise the score",
        lambda rows, amount: [rows, _plus(rows, SPARE, 1)],
        (1, -1),
        strict=False,
    ),
    "LNC2": Constraint(
        "a document repeated several times scores no lower",
        lambda rows, amount: [rows, rows * (1 + amount[:, np.newaxis])],
        (-1, 1),
        strict=False,
    ),
    "TF-LNC": Constraint(
        "appending occurrences of the query term raises the score",
        lambda rows, amount: [rows, _plus(rows, TERM, amount)],
        (-1, 1),
        strict=True,
    ),
}
