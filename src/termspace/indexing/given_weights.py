"""Vectors of given weights, such as SPLADE's, to the terms and lists of a segment."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Floats, Ints, Numbers
from termspace._base.batches import iterate
from termspace._base.lazy import lazy
from termspace.indexing.invert import Inversion, invert_weights
from termspace.segments.ids import kind_of


class _Vectors(NamedTuple):
    terms: Strings
    starts: Ints
    numbers: Numbers
    weights: Floats


class _Table:
    """A user's SciPy matrix. It stands for each of its rows in a stream of documents."""

    def __init__(self, matrix: Any, terms: Any = None) -> None:
        if matrix.ndim != 2:
            raise ValueError(f"a matrix of vectors has two dimensions, not {matrix.ndim}")
        if matrix.dtype.kind not in "fiub":
            raise TypeError(f"weights must be real numbers, not {matrix.dtype}")
        self.matrix, self.width = matrix.tocsr(), matrix.shape[1]
        self.names = None if terms is None else _column_names(terms, self.width)

    @lazy
    def _all_terms(self) -> Strings:
        return self.names or _numerals(np.arange(self.width))

    def read(self, first: int, count: int) -> _Vectors:
        whole = self.matrix
        starts = whole.indptr[first : first + count + 1].astype(np.int64)
        span = slice(starts[0], starts[-1])
        # Copies, since summing duplicates works in place.
        arrays = whole.data[span].astype(np.float64), whole.indices[span].copy(), starts - starts[0]
        rows = type(whole)(arrays, shape=(count, self.width))
        rows.check_format(full_check=True)
        rows.sum_duplicates()
        if self.names is None and self.width > rows.nnz:  # as under feature hashing
            used, numbers = np.unique(rows.indices, return_inverse=True)
            terms = _numerals(used)
        else:
            terms, numbers = self._all_terms, rows.indices
        return _Vectors(terms, rows.indptr.astype(np.int64), numbers.astype(np.uint32), rows.data)


def _numerals(columns: Ints) -> Strings:
    return Strings.encode(list(map(str, columns.tolist())))


def _column_names(terms: Any, width: int) -> Strings:
    names = list(iterate("terms", terms))
    if len(names) != width:
        raise ValueError(f"the matrix has {width} columns, but there are {len(names)} terms")
    for column, name in enumerate(names):
        if not isinstance(name, str):
            raise TypeError(f"the term of column {column} is {name!r}, which is not a str")
    if len(set(names)) < width:
        raise ValueError(f"the term {Counter(names).most_common(1)[0][0]!r} names several columns")
    return Strings.encode(names)


def as_documents(vectors: Any, terms: Any) -> Any:
    """What to add to an index for the user's vectors; a matrix is then read in blocks of rows."""
    if _is_sparse(vectors):
        return repeat(_Table(vectors, terms), vectors.shape[0])
    if terms is not None:
        raise TypeError("terms= names the columns of a SciPy sparse matrix; mappings need none")
    return vectors


def _is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")


def invert_vectors(vectors: list[Any], first: int) -> Inversion:
    if isinstance(vectors[0], _Table):
        read = vectors[0].read(first, len(vectors))
    elif all(_is_sparse(each) and each.shape[:-1] in ((), (1,)) for each in vectors):
        read = _read_rows(vectors)
    else:
        read = _read_mappings(vectors, first)
    terms, starts, numbers, weights = read
    allowed = (weights >= 0) & (weights <= np.finfo(np.float32).max)
    if not allowed.all():
        at = int(allowed.argmin())
        position = first + int(starts.searchsorted(at, "right")) - 1
        [term] = terms.take(numbers[at : at + 1].astype(np.int64)).tolist()
        raise ValueError(_bad_weight(position, term, weights[at].item()))
    absent = np.flatnonzero(weights.astype(np.float32) == 0)
    if len(absent):
        starts = starts - absent.searchsorted(starts)
        numbers, weights = np.delete(numbers, absent), np.delete(weights, absent)
    return invert_weights(terms, starts, numbers, weights)


def _bad_weight(position: int, term: object, weight: object) -> str:
    return f"vector {position} weighs {term!r} by {weight!r}, not a finite float32 of 0 or more"


def _read_rows(rows: list[Any]) -> _Vectors:
    from scipy.sparse import vstack

    return _Table(vstack([row.reshape((1, -1)) for row in rows], "csr")).read(0, len(rows))


def _read_mappings(vectors: list[Any], first: int) -> _Vectors:
    for position, vector in enumerate(vectors, first):
        if not isinstance(vector, Mapping):
            raise TypeError(
                f"vector {position} is {type(vector).__name__}; "
                "give mappings of term to weight, or a SciPy sparse matrix"
            )
    numbering: dict[Any, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(numbering.__getitem__, chain.from_iterable(vectors)), np.uint32)
    try:
        # Unlike NumPy, an array refuses None and "1.5".
        weights = np.frombuffer(array("d", chain.from_iterable(each.values() for each in vectors)))
    except (TypeError, OverflowError):
        _blame(vectors, first)
        raise
    names = [str(key) if kind_of(key) is int else key for key in numbering]
    if not all(isinstance(name, str) for name in names):
        _blame(vectors, first)
    if len(set(names)) < len(names):  # both 7 and "7"
        _blame(vectors, first)
        return _read_mappings([dict(_named(vector)) for vector in vectors], first)
    return _Vectors(Strings.encode(names), np.cumsum([0, *map(len, vectors)]), numbers, weights)


def _named(vector: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    return ((key if isinstance(key, str) else str(key), weight) for key, weight in vector.items())


def _blame(vectors: list[Any], first: int) -> None:
    """Go through the entries slowly, and raise an error for the first that is wrong."""
    for position, vector in enumerate(vectors, first):
        for key, weight in vector.items():
            if kind_of(key) is None:
                raise TypeError(f"vector {position} has the term {key!r}; terms are str or int")
            if kind_of(key) is int and str(key) in vector:
                raise ValueError(f"vector {position} has the term {key} both as int and as str")
            try:
                array("d", [weight])
            except TypeError:
                raise TypeError(_bad_weight(position, key, weight)) from None
            except OverflowError:
                raise ValueError(_bad_weight(position, key, weight)) from None
