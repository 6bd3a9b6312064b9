"""A scikit-learn vectorizer with any of termspace's weightings."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np

from termspace._base._sorting import sort_strings
from termspace._base.arrays import Array, Floats, Ints
from termspace._base.checks import check_integer, check_number
from termspace._base.extras import needs_extra
from termspace._base.lazy import lazy
from termspace.analysis import Analyzer
from termspace.indexing.settings import Settings
from termspace.integrations.counts import Counts, Fitted, count, frequencies
from termspace.segments.forward import starts_of
from termspace.weighting import SklearnTfidf, Weighting, resolve

with needs_extra("sklearn"):
    from sklearn import get_config  # isort: skip  # first, so that an error names it
    from scipy.sparse import csr_array, csr_matrix
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted


class Vectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """Texts or token lists to a sparse matrix of their terms' weights.

    Args:
        weighting: A model or its name. The default gives `TfidfVectorizer`'s weights.
        analyzer: How text becomes terms; by default, `Analyzer()`.
        min_df: Drop terms in fewer documents than this number or, if a float, this share.
        max_df: Drop terms in more.
        max_features: Of the rest, keep only this many, the most frequent.
        dtype: `numpy.float64` or `numpy.float32`.

    A dropped or unseen term counts in no length and no norm.
    """

    def __init__(
        self,
        weighting: Weighting | str = "sklearn",
        *,
        analyzer: Analyzer | None = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        dtype: Any = np.float64,
    ) -> None:
        self.weighting = weighting
        self.analyzer = analyzer
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.dtype = dtype

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Learn the terms and their statistics. The texts themselves are not kept."""
        self._fit(X)
        return self

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> Any:
        return self._matrix(self._fit(X), "document_weights")

    def transform(self, X: Iterable[Any]) -> Any:
        """The texts' weights as documents, under the fitted statistics."""
        return self._matrix(self._known_counts(X), "document_weights")

    def transform_queries(self, X: Iterable[Any]) -> Any:
        """Their weights as queries: times the documents' transposed matrix, these give scores."""
        return self._matrix(self._known_counts(X), "query_weights")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each column's term, in ascending order."""
        check_is_fitted(self)
        return np.array(self.statistics_.terms.tolist(), object)

    @lazy
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column."""
        return {term: column for column, term in enumerate(self.get_feature_names_out())}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _fit(self, texts: Iterable[Any]) -> list[Counts]:
        settings = Settings.checked(self.analyzer, resolve(self.weighting))
        self._check_parameters()
        terms, runs = count(texts, settings.analyzer)
        df, cf = frequencies(runs, len(terms))
        used = np.flatnonzero(df)
        if not len(used):
            raise ValueError("empty vocabulary: the analyzer finds no term in these documents")
        used = used[sort_strings(terms.take(used))[0]]
        binary = isinstance(settings.weighting, SklearnTfidf) and settings.weighting.binary
        documents = sum(len(run.sizes) for run in runs)
        kept = used[self._choose(df[used], (df if binary else cf)[used], documents)]
        columns = np.full(len(terms), -1, np.int32)
        columns[kept] = np.arange(len(kept))
        _renumber(runs, columns)
        fitted = Fitted(terms.take(kept), df[kept], cf[kept], runs)
        fitted.settle(settings.weighting)
        self.__dict__.pop("vocabulary_", None)
        self.analyzer_, self.weighting_ = settings.analyzer, settings.weighting
        self.statistics_ = fitted
        return runs

    def _check_parameters(self) -> None:
        for name in ("min_df", "max_df"):
            _documents(name, getattr(self, name), 1)
        if self.max_features is not None:
            check_integer("max_features", self.max_features, 1)
        if np.dtype(self.dtype) not in (np.float32, np.float64):
            raise ValueError(f"dtype must be float32 or float64, not {np.dtype(self.dtype)}")

    def _choose(self, df: Floats, totals: Floats, documents: int) -> Ints:
        """The positions of the terms to keep."""
        low = _documents("min_df", self.min_df, documents)
        high = _documents("max_df", self.max_df, documents)
        kept = np.flatnonzero((low <= df) & (df <= high))
        if not len(kept):
            raise ValueError(
                f"no term is in at least {low:g} and at most {high:g} of the {documents} "
                "documents; lower min_df or raise max_df"
            )
        if self.max_features is None:
            return kept
        # NumPy's default sort, on this type, so that ties fall as in TfidfVectorizer.
        return np.sort(kept[np.argsort(-totals[kept].astype(self.dtype))[: self.max_features]])

    def _known_counts(self, texts: Iterable[Any]) -> list[Counts]:
        check_is_fitted(self)
        terms, runs = count(texts, self.analyzer_)
        _renumber(runs, self.statistics_.terms.find(terms).astype(np.int32))
        return runs

    def _matrix(self, runs: list[Counts], formula: str) -> Any:
        weights = self.statistics_.weigh(runs, self.weighting_, formula, self.dtype)
        nothing = np.empty(0, np.int32)
        columns = np.concatenate([nothing, *(run.terms for run in runs)])
        starts = starts_of(np.concatenate([nothing, *(np.diff(run.starts) for run in runs)]))
        if len(columns) < 2**31:
            starts = starts.astype(np.int32)  # some of scikit-learn's solvers take no other
        kind = csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix
        return kind((weights, columns, starts), shape=(len(starts) - 1, len(self.statistics_.df)))


def _documents(name: str, limit: float, documents: int) -> float:
    if isinstance(limit, Integral):
        return check_integer(name, limit, 0)
    return check_number(name, limit, 0, 1) * documents


def _renumber(runs: list[Counts], columns: Array) -> None:
    """In place, so that the two forms are never in memory together."""
    for at, run in enumerate(runs):
        runs[at] = run.renumbered(columns)
