"""`fuzzy_join`: its arguments, and the steps from two frames to one."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from termspace._base.arrays import Ints
from termspace._base.checks import check_integer, check_number
from termspace.analysis import Analyzer
from termspace.index import Index
from termspace.integrations.joining import one_to_one as matching
from termspace.integrations.joining.neighbours import (
    Links,
    Multiplied,
    Neighbours,
    Searched,
    groups_of,
)
from termspace.integrations.joining.tables import JoinTable, block_numbers, tables_of
from termspace.similarity.cosine import cosine_weighting
from termspace.weighting import Weighting

Frame = TypeVar("Frame")
Columns: TypeAlias = Hashable | Sequence[Hashable] | Mapping[Any, Hashable]


def fuzzy_join(
    left: Frame,
    right: Frame,
    on: Columns,
    *,
    block: Columns | None = None,
    one_to_one: bool = False,
    k: int = 1,
    min_score: float = 0.0,
    how: Literal["inner", "left"] = "inner",
    analyzer: Analyzer | None = None,
    weighting: Weighting | str | None = None,
    suffix: str = "_right",
    score: str = "score",
    threads: int | None = None,
) -> Frame:
    """Each row of a pandas or Polars frame, beside the row of another with the nearest text.

    Args:
        on: The column of texts; a list of them, which are read as one text; or a mapping from
            left's names to right's.
        block: Columns, given likewise, in which two rows must be equal. A null equals nothing.
        one_to_one: Use no row twice: take the best pair, then the best of the rest, and so on.
        k: The most matches for each left row.
        min_score: The least cosine of a match, from 0 to 1.
        how: "left" also keeps the left rows that have no match, beside nulls.
        analyzer: By default, `Analyzer(char_ngrams=3)`.
        weighting: A cosine, as in `Index.join`. Its idf counts the rows of both tables.
        suffix: Added to the name of a right column that left also has.
        score: The name of the last column, which holds the cosines.
    """
    ours, theirs = tables_of(left, right)
    theirs = theirs.with_labels()
    k, min_score = check_integer("k", k, 1), check_number("min_score", min_score, 0, 1)
    if not isinstance(one_to_one, bool | np.bool_):
        raise TypeError(f"one_to_one must be True or False, not {one_to_one!r}")
    if one_to_one and k > 1:
        raise ValueError(f"one_to_one gives a row one match, so k must be 1, not {k}")
    if how not in ("inner", "left"):
        raise ValueError(f'how must be "inner" or "left", not {how!r}')
    if not (compared := _column_pairs(on)):
        raise ValueError("on must name at least one column")
    names = _new_names(ours, theirs, suffix, score)
    blocks = block_numbers(ours, theirs, [] if block is None else _column_pairs(block))
    left_names, right_names = map(list, zip(*compared, strict=True))
    texts = ours.texts(left_names) + theirs.texts(right_names)

    vectors, size = _vectors(texts, analyzer, weighting, threads), len(ours.frame)
    found = _links(vectors, blocks, size, None if one_to_one else k, min_score, threads)
    links = _in_order(list(found), size if how == "left" else 0)
    joined: Frame = ours.beside(links.left, theirs, links.right, links.scores, names)
    return joined


def _column_pairs(columns: Any) -> list[tuple[Hashable, Hashable]]:
    if isinstance(columns, Mapping):
        return list(columns.items())
    return [(name, name) for name in (columns if isinstance(columns, list | tuple) else [columns])]


def _new_names(left: JoinTable, right: JoinTable, suffix: str, score: str) -> list[Any]:
    """Those of the result's columns that follow left's."""
    taken = {*left.names, *left.label_names}
    names = [*(f"{name}{suffix}" if name in taken else name for name in right.names), score]
    for name, uses in Counter([*taken, *names]).items():
        if uses > 1:
            remedy = "give another score=" if name == score else "give another suffix="
            raise ValueError(f"two columns would be named {name!r}; rename one, or {remedy}")
    return names


def _vectors(
    texts: list[str],
    analyzer: Analyzer | None,
    weighting: Weighting | str | None,
    threads: int | None,
) -> Any:
    analyzer = Analyzer(char_ngrams=3) if analyzer is None else analyzer
    index = Index(analyzer=analyzer, positions=False, threads=threads)
    model = cosine_weighting(weighting, index.searcher().settings)
    index.add(texts)
    vectors = index.matrix(model).weights
    vectors.eliminate_zeros()  # rows that share only terms of no weight do not match
    return vectors


def _links(
    vectors: Any, blocks: Ints, size: int, k: int | None, min_score: float, threads: int | None
) -> Iterator[Links]:
    """Each group's links. The first `size` rows are left's. With no `k`, they are one to one."""
    for group in groups_of(blocks[:size], blocks[size:]):
        asking, asked = group.left, group.right + size
        # One to one, each row that goes without must first try all its neighbours. Scores are the
        # same from either side, so the side with fewer rows asks.
        if swapped := k is None and group.is_large and len(asking) > len(asked):
            asking, asked = asked, asking
        neighbours: Neighbours
        if group.is_large:
            neighbours = Searched(vectors[asking], vectors[asked], min_score, threads)
        else:
            rows = np.append(asking, asked)
            neighbours = Multiplied(vectors[rows], blocks[rows], len(asking), min_score)
        if k is None:
            links = matching.one_to_one(neighbours, len(asking), len(asked))
        else:
            found = neighbours.nearest(np.arange(len(asking)), k)
            links = Links.concatenate([each._replace(left=rows[each.left]) for rows, each in found])
        left, right = (links.right, links.left) if swapped else (links.left, links.right)
        yield Links(group.left[left], group.right[right], links.scores)


def _in_order(parts: list[Links], kept_rows: int) -> Links:
    """By left row, with a link to -1 for each of the first `kept_rows` that has no other."""
    links = Links.concatenate(parts)
    alone = np.setdiff1d(np.arange(kept_rows), links.left)
    nulls = Links(alone, np.full(len(alone), -1), np.full(len(alone), np.nan, np.float32))
    links = Links.concatenate([links, nulls])
    return links.take(np.argsort(links.left, kind="stable"))
