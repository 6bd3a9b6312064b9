"""scikit-learn's TfidfVectorizer, compiled, with any of termspace's weightings and analyzers."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from numbers import Integral
from typing import Any, NoReturn, Self, cast

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Floats, Ints
from termspace._base.checks import check_integer, check_number
from termspace._base.extras import needs_extra
from termspace.analysis import Analyzer
from termspace.integrations.counts import (
    Counts,
    Fitted,
    frequencies,
    weigh,
    widths_of,
    with_given_idf,
)
from termspace.integrations.features import (
    Terms,
    as_list,
    columns_of,
    count_features,
    in_order_of_terms,
    stems_met,
    terms_at,
)
from termspace.segments.forward import starts_of
from termspace.weighting import SklearnTfidf, Weighting, resolve
from termspace.weighting.shapes import Shape

with needs_extra("sklearn"):
    from sklearn import get_config  # isort: skip  # first, so that an error names it
    from scipy.sparse import csr_array, csr_matrix
    from sklearn.base import TransformerMixin
    from sklearn.exceptions import NotFittedError
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.validation import check_is_fitted

_PLAIN = SklearnTfidf()
_SKLEARN_CHECKS = TfidfVectorizer().get_params().keys() - {"min_df", "max_df"}


class _CheckedError(Exception):
    pass


class _Checker(TfidfVectorizer):  # type: ignore[misc]
    """Its `fit` stops once the parameters are checked, for which there is no public method."""

    def build_analyzer(self) -> NoReturn:
        raise _CheckedError


_Checker.__name__ = "Vectorizer"  # in its errors


class Vectorizer(TransformerMixin, TfidfVectorizer, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """A `TfidfVectorizer`, with the same parameters, attributes and matrices, and two additions.

    Args:
        weighting: A model or its name. Any but "sklearn" takes the place of `binary`, `norm`,
            `use_idf`, `smooth_idf` and `sublinear_tf`.
        analyzer: May also be an `Analyzer`. None stands for `Analyzer()`.

    A dropped or unseen term counts in no length and no norm.
    """

    vocabulary_: dict[Any, int]
    weighting_: Weighting
    statistics_: Fitted | None  # scikit-learn's weighting needs only the idf
    analyzer_: Analyzer | None  # None where scikit-learn's parameters find the terms
    _idf: Floats | None
    _stems: dict[str, str]

    def __init__(
        self,
        weighting: Weighting | str = "sklearn",
        *,
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        strip_accents: str | Callable[[str], str] | None = None,
        lowercase: bool = True,
        preprocessor: Callable[[Any], Any] | None = None,
        tokenizer: Callable[[Any], Iterable[Any]] | None = None,
        analyzer: str | Analyzer | Callable[[Any], Iterable[Any]] | None = "word",
        stop_words: str | list[str] | None = None,
        token_pattern: str | None = r"(?u)\b\w\w+\b",
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Mapping[Any, int] | Iterable[Any] | None = None,
        binary: bool = False,
        dtype: Any = np.float64,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
    ) -> None:
        given = dict(locals())
        self.weighting = given.pop("weighting")
        del given["self"], given["__class__"]
        super().__init__(**given)

    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the terms and their statistics. The texts themselves are not kept."""
        self._fit(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Any:
        return self._matrix(self._fit(raw_documents), "document_weights")

    def transform(self, raw_documents: Iterable[Any]) -> Any:
        """The texts' weights as documents, under the fitted statistics."""
        return self._matrix(self._known_counts(raw_documents), "document_weights")

    def transform_queries(self, raw_documents: Iterable[Any]) -> Any:
        """Their weights as queries: times the documents' transposed matrix, these give scores."""
        return self._matrix(self._known_counts(raw_documents), "query_weights")

    @property
    def idf_(self) -> Floats:
        """Each column's idf. Under scikit-learn's weighting it can be set."""
        check_is_fitted(self)
        if self._idf is None:
            raise AttributeError(f"the weighting {self.weighting_} has no idf_")
        return self._idf

    @idf_.setter
    def idf_(self, values: Any) -> None:
        model = self._model()
        idf: Floats = np.asarray(values, self._float_type())
        if type(model) is not SklearnTfidf or not model.use_idf:
            raise ValueError(f"idf_ cannot be set under the weighting {model}")
        self._check_parameters()
        if hasattr(self, "vocabulary_") and idf.shape != (len(self.vocabulary_),):
            raise ValueError(f"idf_ needs {len(self.vocabulary_)} values, one for each term")
        if not self.__sklearn_is_fitted__():
            self.analyzer_, self._stems = self._own_analyzer(), {}
        self.weighting_, self.statistics_, self._idf = model, None, idf

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weighting_")

    def _fit(self, documents: Iterable[Any]) -> list[Counts]:
        self._check_parameters()
        model = self._model()
        analyzer = self._own_analyzer()
        reader = None if analyzer is None else analyzer.reader()
        terms, runs = count_features(self, reader, documents)
        if self.fixed_vocabulary_:
            if not runs:
                raise ValueError("there are no documents to fit")
            names = self.get_feature_names_out().tolist()
            all_text = all(isinstance(name, str) for name in names)
            self._features = self.vocabulary_, Strings.encode(names) if all_text else names
            _renumber(runs, self._columns_of(terms))
            df, cf = frequencies(runs, len(self.vocabulary_))
        else:
            df, cf = frequencies(runs, len(terms))
            kept = self._choose(terms, df, df if _is_binary(model) else cf, runs)
            columns = np.full(len(terms), -1, np.int32)
            columns[kept] = np.arange(len(kept))
            _renumber(runs, columns)
            df, cf = df[kept], cf[kept]
            features = terms_at(terms, kept)
            self.vocabulary_ = dict(zip(as_list(features), range(len(kept)), strict=True))
            self._features = self.vocabulary_, features
        self._learn(model, df, cf, runs)
        self.analyzer_ = analyzer
        self._stems = stems_met(reader) if reader and analyzer and analyzer.stemmer else {}
        return runs

    def _learn(self, model: Weighting, df: Floats, cf: Floats, runs: list[Counts]) -> None:
        statistics: Fitted | None = None
        if type(model) is SklearnTfidf:
            documents, tfidf = sum(len(run.sizes) for run in runs), _shape_of(model).tfidf
            idf = tfidf.idf_of(documents, df) if model.use_idf else None
        else:
            statistics = Fitted(widths_of(as_list(self._features[1])), df, cf, runs)
            statistics.settle(model)
            idf = statistics.idf(model)
        self._idf = None if idf is None else idf.astype(self._float_type())
        self.weighting_, self.statistics_ = model, statistics

    def _check_parameters(self) -> None:
        """With scikit-learn's own errors and warnings. This also takes up a given vocabulary."""
        given = {name: getattr(self, name) for name in _SKLEARN_CHECKS}
        if self.analyzer is None:
            given["analyzer"] = str.split  # it is checked as any function is
        checker = _Checker(**given)
        with suppress(_CheckedError):
            checker.fit([])
        for name in ("min_df", "max_df"):
            _documents(name, getattr(self, name), 1)
        self.fixed_vocabulary_ = checker.fixed_vocabulary_
        if self.fixed_vocabulary_:
            self.vocabulary_ = checker.vocabulary_

    def _model(self) -> Weighting:
        model = resolve(self.weighting)
        given = {name: getattr(self, name) for name in asdict(_PLAIN)}
        if model == _PLAIN:
            return SklearnTfidf(**given)
        if unused := [name for name, value in given.items() if value != getattr(_PLAIN, name)]:
            message = f"{', '.join(unused)} will not be used, since the weighting is {model}"
            warnings.warn(message, stacklevel=4)
        return model

    def _own_analyzer(self) -> Analyzer | None:
        analyzer = Analyzer() if self.analyzer is None else self.analyzer
        return analyzer if isinstance(analyzer, Analyzer) else None

    def _fitted_analyzer(self) -> Analyzer | None:
        """It gives a training word the term that it had, whatever PyStemmer is installed now."""
        analyzer, stems = self.analyzer_, self._stems
        if analyzer is None or not stems:
            return analyzer
        return analyzer.with_lookup(
            lambda words: [(stems[w],) if w in stems else () for w in words]
        )

    def _float_type(self) -> type:
        return np.float32 if np.dtype(self.dtype) == np.float32 else np.float64

    def _choose(self, terms: Terms, df: Floats, totals: Floats, runs: list[Counts]) -> Ints:
        """The numbers of the terms to keep, in the order of their columns."""
        if not df.any():
            raise ValueError("empty vocabulary: the analyzer finds no term in these documents")
        documents = sum(len(run.sizes) for run in runs)
        low = _documents("min_df", self.min_df, documents)
        high = _documents("max_df", self.max_df, documents)
        kept = in_order_of_terms(terms, np.flatnonzero((max(low, 1) <= df) & (df <= high)))
        if not len(kept):
            raise ValueError(
                f"no term is in at least {low:g} and at most {high:g} of the {documents} "
                "documents; lower min_df or raise max_df"
            )
        if self.max_features is None:
            return kept
        # NumPy's default sort, on this type, so that ties fall as in TfidfVectorizer.
        commonest = np.argsort(-totals[kept].astype(self._float_type()))
        return kept[np.sort(commonest[: self.max_features])]

    def _columns_of(self, terms: Terms) -> Array:
        fitted, features = getattr(self, "_features", (None, []))
        # Users may put a vocabulary of their own in the fitted one's place.
        is_current = fitted is self.vocabulary_ and len(fitted) == len(features)
        return columns_of(terms, self.vocabulary_, features if is_current else [])

    def _known_counts(self, documents: Iterable[Any]) -> list[Counts]:
        check_is_fitted(self)
        if not getattr(self, "vocabulary_", None):
            raise NotFittedError("this Vectorizer has no vocabulary; fit it, or give it one")
        analyzer = self._fitted_analyzer()
        reader = None if analyzer is None else analyzer.reader()
        terms, runs = count_features(self, reader, documents)
        columns = self._columns_of(terms)
        # A given vocabulary may hold terms with a df of 0, which most models cannot weigh.
        if self.statistics_ is not None:
            columns[self.statistics_.df[columns] == 0] = -1
        elif self._idf is not None:
            columns[np.isinf(self._idf[columns])] = -1
        _renumber(runs, columns)
        return runs

    def _matrix(self, runs: list[Counts], side: str) -> Any:
        if self.statistics_ is None:
            formula = partial(with_given_idf, _shape_of(self.weighting_), self._idf)
        else:
            formula = partial(self.statistics_.weights, self.weighting_, side)
        weights, nothing = weigh(runs, formula, self._float_type()), np.empty(0, np.int32)
        columns = np.concatenate([nothing, *(run.terms for run in runs)])
        starts = starts_of(np.concatenate([nothing, *(np.diff(run.starts) for run in runs)]))
        if len(columns) < 2**31:
            starts = starts.astype(np.int32)  # some of scikit-learn's solvers take no other
        kind = csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix
        return kind((weights, columns, starts), shape=(len(starts) - 1, len(self.vocabulary_)))


def _shape_of(model: Weighting) -> Shape:
    """That of a `SklearnTfidf`, which depends on no statistics."""
    return cast(SklearnTfidf, model).query_shape(cast(Any, None))


def _is_binary(model: Weighting) -> bool:
    return isinstance(model, SklearnTfidf) and model.binary


def _documents(name: str, limit: float, documents: int) -> float:
    if isinstance(limit, Integral):
        return check_integer(name, limit, 0)
    return check_number(name, limit, 0, 1) * documents


def _renumber(runs: list[Counts], columns: Array) -> None:
    """In place, so that the two forms are never in memory together."""
    for at, run in enumerate(runs):
        runs[at] = run.renumbered(columns)
