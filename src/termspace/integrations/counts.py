"""Texts as rows of counts, and those under a weighting, with no index between."""

from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Floats, Ints
from termspace._base.lazy import lazy
from termspace.analysis import Analyzer
from termspace.indexing.chunks import read_chunks
from termspace.postings._invert import count_terms
from termspace.segments.segment import narrow
from termspace.weighting import Weighting
from termspace.weighting._sums import spread
from termspace.weighting.runs import Norm
from termspace.weighting.terms import Statistic
from termspace.weighting.views import SLICE, VectorTerms


class Counts(NamedTuple):
    """A run of texts: text t has the terms[starts[t]:starts[t + 1]], and sizes[t] bytes."""

    starts: Ints
    terms: Array
    tf: Array
    sizes: Ints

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


def count(texts: Any, analyzer: Analyzer) -> tuple[Strings, list[Counts]]:
    """The terms by number, some of which may be in no text, and the texts' counts."""
    reader, runs = analyzer.reader(), []
    for chunk in read_chunks(texts, None, None):
        tokens, ends, sizes = reader.read(chunk.documents, chunk.first)
        starts, terms, tf = count_terms(tokens, np.append(0, ends), len(reader))
        runs.append(Counts(starts, terms, narrow(tf), sizes))
    return Strings(*reader.vocabulary()), runs


def frequencies(runs: list[Counts], terms: int) -> tuple[Floats, Floats]:
    """Each term's df and cf."""
    df, cf = np.zeros(terms), np.zeros(terms)
    for run in runs:
        np.add.at(df, run.terms, 1.0)
        np.add.at(cf, run.terms, run.tf.astype(np.float64))
    return df, cf


class Fitted:
    """The terms and `Statistics` of some training texts."""

    def __init__(self, terms: Strings, df: Floats, cf: Floats, runs: list[Counts]) -> None:
        self._strings = terms.data, terms.offsets
        self.df, self.cf = df, cf
        self.documents = sum(len(run.sizes) for run in runs)
        self.tokens = int(cf.sum())
        self._runs: list[Counts] | None = runs
        self._means: dict[Hashable, float] = {
            "length": self.tokens / self.documents,
            "distinct": float(df.sum()) / self.documents,
            "size": sum(int(run.sizes.sum()) for run in runs) / self.documents,
        }

    @property
    def terms(self) -> Strings:
        return Strings(*self._strings)

    def settle(self, model: Weighting) -> None:
        """Work out the means that the model asks for, and let the training texts go."""
        sample = next(part for run in self._runs or () for part in run.slices())
        for formula in ("document_weights", "query_weights"):
            self.weigh([sample], model, formula, np.float64)
        self._runs = None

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

    def weigh(self, runs: list[Counts], model: Weighting, formula: str, dtype: Any) -> Array:
        """Every entry's weight under the model's `document_weights` or `query_weights`."""
        view = _DocumentTerms if formula == "document_weights" else _QueryTerms
        weights, at = np.empty(sum(len(run.terms) for run in runs), dtype), 0
        for part in (part for run in runs for part in run.slices()):
            size = len(part.terms)
            weights[at : at + size] = view(self, part).weigh(model, formula)
            at += size
        return weights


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
        offsets, terms = self._fitted.terms.offsets, self._counts.terms
        widths: Floats = (offsets[terms + 1] - offsets[terms]).astype(np.float64)
        return widths


class _DocumentTerms(_QueryTerms):
    @lazy
    def size(self) -> Floats:
        return spread(self.starts, self._counts.sizes.astype(np.float64), 0, len(self.tf))
