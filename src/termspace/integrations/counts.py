"""Texts as rows of counts, and those under a weighting, with no index between."""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Floats, Ints, Numbers
from termspace._base.lazy import lazy
from termspace.postings._invert import count_terms
from termspace.segments.segment import narrow
from termspace.weighting import Weighting
from termspace.weighting._sums import run_norms, spread
from termspace.weighting.runs import Norm, Run
from termspace.weighting.shapes import Shape, declared
from termspace.weighting.terms import Statistic, divide
from termspace.weighting.views import SLICE, VectorTerms


class Counts(NamedTuple):
    """A run of texts: text t has the terms[starts[t]:starts[t + 1]], and sizes[t] bytes."""

    starts: Ints
    terms: Array
    tf: Array
    sizes: Ints

    @classmethod
    def of(cls, tokens: Numbers, ends: Ints, sizes: Ints, terms: int) -> "Counts":
        """From every token's number, which is under `terms`, and where each text's tokens end."""
        starts, numbers, tf = count_terms(tokens, np.append(0, ends), terms)
        return cls(starts, numbers, narrow(tf), sizes)

    def renumbered(self, numbering: Array) -> "Counts":
        """Without the terms whose new numbers are negative."""
        terms = numbering.take(self.terms)
        if terms.min(initial=0) >= 0:
            return self._replace(terms=terms)
        kept = np.flatnonzero(terms >= 0)
        return Counts(kept.searchsorted(self.starts), terms[kept], self.tf[kept], self.sizes)

    def slices(self) -> Iterator["Counts"]:
        """Runs of whole texts that fit the cache. Those with no terms at all are left out."""
        size = len(self.terms)
        cuts = self.starts.searchsorted(np.append(np.arange(0, size, 2 * SLICE), size))
        for first, last in pairwise(dict.fromkeys(cuts.tolist())):
            span = slice(self.starts[first], self.starts[last])
            starts = self.starts[first : last + 1] - span.start
            yield Counts(starts, self.terms[span], self.tf[span], self.sizes[first:last])


def widths_of(terms: list[Any]) -> Ints:
    """Each term's size in bytes."""
    return np.diff(Strings.encode(list(map(str, terms))).offsets)


def weigh(runs: list[Counts], formula: Callable[[Counts], Floats], dtype: Any) -> Array:
    """Every entry's weight, worked out a slice at a time."""
    weights, at = np.empty(sum(len(run.terms) for run in runs), dtype), 0
    for part in (part for run in runs for part in run.slices()):
        weights[at : at + len(part.terms)] = formula(part)
        at += len(part.terms)
    return weights


def with_given_idf(shape: Shape, idf: Floats | None, counts: Counts) -> Floats:
    """The weights of `SklearnTfidf`'s shape, with these values of idf."""
    weights = shape.tfidf.local_of(counts.tf.astype(np.float64))
    if idf is not None:
        weights *= idf.take(counts.terms)
    if isinstance(shape.x, int):
        return divide(weights, run_norms(counts.starts, weights, shape.x))
    return weights


def frequencies(runs: list[Counts], terms: int) -> tuple[Floats, Floats]:
    """Each term's df and cf."""
    df, cf = np.zeros(terms), np.zeros(terms)
    for run in runs:
        np.add.at(df, run.terms, 1.0)
        np.add.at(cf, run.terms, run.tf.astype(np.float64))
    return df, cf


class Fitted:
    """The `Statistics` of some training texts."""

    def __init__(self, widths: Ints, df: Floats, cf: Floats, runs: list[Counts]) -> None:
        self.widths, self.df, self.cf = widths, df, cf
        self.documents = sum(len(run.sizes) for run in runs)
        self.tokens = int(cf.sum())
        self._runs: list[Counts] | None = runs
        self._means: dict[Hashable, float] = {
            "length": self.tokens / self.documents,
            "distinct": float(df.sum()) / self.documents,
            "size": sum(int(run.sizes.sum()) for run in runs) / self.documents,
        }

    def settle(self, model: Weighting) -> None:
        """Work out the means that the model asks for, and let the training texts go."""
        for sample in islice((part for run in self._runs or () for part in run.slices()), 1):
            for formula in ("document_weights", "query_weights"):
                self.weights(model, formula, sample)
        self._runs = None

    def idf(self, model: Weighting) -> Floats | None:
        """Each term's, if the model is built in and has one: the documents', else the queries'."""
        if (built_in := declared(model)) is None:
            return None
        run = Run(self, None)
        for shape in (built_in.document_shape(run), built_in.query_shape(run)):
            if shape and shape.tfidf.idf:
                return shape.tfidf.idf_of(self.documents, self.df)
        return None

    def mean(self, statistic: Statistic) -> float:
        return self._mean(statistic, lambda terms: getattr(terms, statistic))

    def mean_of(self, norm: Norm) -> float:
        return self._mean(norm.key, lambda terms: terms.norms(norm))

    def _mean(self, key: Hashable, of_entries: Callable[[VectorTerms], Floats]) -> float:
        if key not in self._means:
            if self._runs is None:
                raise ValueError("the weighting asks for a mean that it did not ask for in fit")
            total = 0.0
            for part in (part for run in self._runs for part in run.slices()):
                firsts = part.starts[:-1][np.diff(part.starts) > 0]
                total += float(of_entries(_DocumentTerms(self, part))[firsts].sum())
            self._means[key] = total / self.documents
        return self._means[key]

    def weights(self, model: Weighting, formula: str, counts: Counts) -> Floats:
        """The entries' weights under the model's `document_weights` or `query_weights`."""
        view = _DocumentTerms if formula == "document_weights" else _QueryTerms
        return view(self, counts).weigh(model, formula)


class _QueryTerms(VectorTerms):
    def __init__(self, fitted: Fitted, counts: Counts) -> None:
        self.totals = self._fitted = fitted
        self._counts = counts
        self.starts, self.tf = counts.starts, counts.tf.astype(np.float64)

    @lazy
    def df(self) -> Floats:
        return self._fitted.df.take(self._counts.terms)

    @lazy
    def cf(self) -> Floats:
        return self._fitted.cf.take(self._counts.terms)

    @lazy
    def widths(self) -> Floats:
        return self._fitted.widths.take(self._counts.terms).astype(np.float64)


class _DocumentTerms(_QueryTerms):
    @lazy
    def size(self) -> Floats:
        return spread(self.starts, self._counts.sizes.astype(np.float64), 0, len(self.tf))
