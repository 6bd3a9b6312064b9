"""The same search in plain Python and float64: the tests' oracle, and the benchmark's baseline.

It shares the analyzer and the models' parameters with the engine, and none of its arithmetic.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any, NamedTuple

from termspace.analysis import Analyzer
from termspace.weighting import (
    BM25,
    DEFAULT,
    Dirichlet,
    DotProduct,
    Pivoted,
    SklearnTfidf,
    Smart,
    Weighting,
    resolve,
)
from termspace.weighting.shapes import declared

Vector = dict[str, float]


class Counted(NamedTuple):
    counts: Mapping[str, float]
    size: float


class Scored(NamedTuple):
    id: Any
    score: float
    magnitude: float  # the sum of the absolute contributions, which bounds rounding error


def _bytes(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))


class ReferenceIndex:
    def __init__(
        self,
        documents: Iterable[Any],
        ids: Iterable[Any] | None = None,
        analyzer: Analyzer | None = None,
        fields: Mapping[str, int] | None = None,
    ) -> None:
        self.analyzer = analyzer or Analyzer()
        self.documents = [self._count(document, fields) for document in documents]
        self.ids = list(range(len(self.documents)) if ids is None else ids)
        self.df: Counter[str] = Counter()
        self.cf: dict[str, float] = defaultdict(float)
        for counts, _ in self.documents:
            for term, tf in counts.items():
                self.df[term] += 1
                self.cf[term] += tf
        self.lengths = [sum(counts.values()) for counts, _ in self.documents]
        self.tokens = sum(self.lengths)
        self._postings: dict[Weighting, dict[str, list[tuple[int, float]]]] = {}
        self._pivots: dict[tuple[Smart, str], float] = {}

    def _count(self, document: Any, fields: Mapping[str, int] | None = None) -> Counted:
        if fields:
            counted = [
                self._count_field(document.get(name) or "")
                for name, weight in fields.items()
                for _ in range(weight)
            ]
            counts = sum((Counter(each.counts) for each in counted), Counter[str]())
            return Counted(counts, sum(each.size for each in counted))
        if isinstance(document, str):
            return Counted(Counter(self.analyzer(document)), _bytes(document))
        if isinstance(document, Mapping):
            return Counted(document, 0)
        return Counted(Counter(document), _bytes(" ".join(document)))

    def _count_field(self, value: str | list[str]) -> Counted:
        texts = [value] if isinstance(value, str) else value
        terms = (term for text in texts for term in self.analyzer(text))
        return Counted(Counter(terms), _bytes(" ".join(texts)))

    def search(
        self, query: Any, k: int = 10, *, weighting: Weighting | str = DEFAULT
    ) -> list[tuple[Any, float]]:
        scores = self._accumulate(query, resolve(weighting), float)
        best = heapq.nsmallest(k, scores.items(), key=lambda item: (-item[1], item[0]))
        return [(self.ids[number], score) for number, score in best]

    def rank(
        self, query: Any, weighting: Weighting | str = DEFAULT, ids: Container[Any] | None = None
    ) -> list[Scored]:
        """Every match among `ids`, best first."""
        model = resolve(weighting)
        scores, magnitudes = (self._accumulate(query, model, each) for each in (float, abs))
        return [
            Scored(self.ids[number], scores[number], magnitudes[number])
            for number in sorted(scores, key=lambda number: (-scores[number], number))
            if ids is None or self.ids[number] in ids
        ]

    def _accumulate(
        self, query: Any, model: Weighting, measure: Callable[[float], float]
    ) -> dict[int, float]:
        postings, vector = self.postings(model), self.query_vector(query, model)
        scores: dict[int, float] = defaultdict(float)
        for term, query_weight in vector.items():
            if measure is float:
                for number, weight in postings[term]:
                    scores[number] += query_weight * weight
            else:
                for number, weight in postings[term]:
                    scores[number] += measure(query_weight * weight)
        if isinstance(model, Dirichlet):
            total = sum(map(measure, vector.values()))
            for number in scores:
                penalty = math.log(model.mu / (self.lengths[number] + model.mu))
                scores[number] += total * measure(penalty)
        return scores

    def postings(self, model: Weighting) -> dict[str, list[tuple[int, float]]]:
        if model not in self._postings:
            if not declared(model):
                raise TypeError(f"the reference has formulas for built-in models, not {model!r}")
            postings = self._postings[model] = defaultdict(list)
            for number, document in enumerate(self.documents):
                for term, weight in self.weigh(document, model, query=False).items():
                    postings[term].append((number, weight))
        return self._postings[model]

    def query_vector(self, query: Any, model: Weighting) -> Vector:
        known = {term: tf for term, tf in self._count(query).counts.items() if term in self.df}
        if isinstance(query, Mapping):
            return known
        size = sum(tf * (_bytes(term) + 1) for term, tf in known.items()) - 1
        return self.weigh(Counted(known, size), model, query=True)

    def weigh(self, vector: Counted, model: Weighting, query: bool) -> Vector:
        counts = vector.counts
        if not counts or isinstance(model, DotProduct):
            return dict(counts)
        if isinstance(model, Smart):
            return self._smart(vector, model, query)
        if isinstance(model, SklearnTfidf):
            return self._sklearn(counts, model)
        if query:
            return {term: tf * self._query_idf(term, model) for term, tf in counts.items()}
        relative_length = sum(counts.values()) * len(self.documents) / self.tokens
        return {term: self._damped(term, tf, relative_length, model) for term, tf in counts.items()}

    def _query_idf(self, term: str, model: Weighting) -> float:
        n, df = len(self.documents), self.df[term]
        if isinstance(model, Dirichlet):
            return 1.0
        match model.variant if isinstance(model, BM25) else None:
            case "lucene" | "bm25l":
                return math.log(1 + (n - df + 0.5) / (df + 0.5))
            case "robertson":
                return max(0.0, math.log((n - df + 0.5) / (df + 0.5)))
            case "atire":
                return math.log(n / df)
        return math.log((n + 1) / df)

    def _damped(self, term: str, tf: float, relative_length: float, model: Weighting) -> float:
        if isinstance(model, Dirichlet):
            return math.log(1 + tf / (model.mu * self.cf[term] / self.tokens))
        if isinstance(model, Pivoted):
            pivoted = 1 - model.slope + model.slope * relative_length
            return (1 + math.log(1 + math.log(tf))) / pivoted
        assert isinstance(model, BM25)
        k1, factor = model.k1, 1 - model.b + model.b * relative_length
        match model.variant:
            case "atire":
                return (k1 + 1) * tf / (tf + k1 * factor)
            case "bm25+":
                delta = 1.0 if model.delta is None else model.delta
                return (k1 + 1) * tf / (tf + k1 * factor) + delta
            case "bm25l":
                delta = 0.5 if model.delta is None else model.delta
                return (k1 + 1) * (tf / factor + delta) / (k1 + tf / factor + delta)
        return tf / (tf + k1 * factor)

    def _sklearn(self, counts: Mapping[str, float], model: SklearnTfidf) -> Vector:
        weights, extra = {}, int(model.smooth_idf)
        for term, tf in counts.items():
            weights[term] = 1.0 if model.binary else 1 + math.log(tf) if model.sublinear_tf else tf
            if model.use_idf:
                weights[term] *= (
                    math.log((len(self.documents) + extra) / (self.df[term] + extra)) + 1
                )
        norm = {"l2": math.hypot(*weights.values()), "l1": sum(weights.values()), None: 1.0}
        return {term: weight / norm[model.norm] for term, weight in weights.items()}

    def _smart(self, vector: Counted, model: Smart, query: bool) -> Vector:
        letters = model.scheme[4:] if query else model.scheme[:3]
        weights = self._unnormalised(vector.counts, letters, model.log_base)
        divisor = self._measure(vector, weights, letters[2])
        slope = model.slope
        if letters[2] in "ub" or (letters[2] == "c" and slope is not None and not query):
            slope = 0.2 if slope is None else slope
            divisor = (1 - slope) * (model.pivot or self._pivot(model, letters)) + slope * divisor
        return {term: weight / (divisor or 1) for term, weight in weights.items()}

    def _pivot(self, model: Smart, letters: str) -> float:
        if (model, letters) not in self._pivots:
            self._pivots[model, letters] = math.fsum(
                self._measure(
                    each, self._unnormalised(each.counts, letters, model.log_base), letters[2]
                )
                for each in self.documents
            ) / len(self.documents)
        return self._pivots[model, letters]

    @staticmethod
    def _measure(vector: Counted, weights: Vector, norm: str) -> float:
        if norm == "c":
            return math.hypot(*weights.values())
        return {"n": 1.0, "u": len(weights), "b": vector.size}[norm]

    def _unnormalised(self, counts: Mapping[str, float], letters: str, base: float) -> Vector:
        if not counts:
            return {}
        n, largest = len(self.documents), max(counts.values())
        mean = sum(counts.values()) / len(counts)
        local: dict[str, Callable[[float], float]] = {
            "n": lambda tf: tf,
            "l": lambda tf: 1 + math.log(tf, base),
            "a": lambda tf: 0.5 + 0.5 * tf / largest,
            "b": lambda tf: 1.0,
            "L": lambda tf: (1 + math.log(tf, base)) / (1 + math.log(mean, base)),
            "d": lambda tf: 1 + math.log(1 + math.log(tf, base), base),
        }
        idf: dict[str, Callable[[int], float]] = {
            "n": lambda df: 1.0,
            "t": lambda df: math.log(n / df, base),
            "p": lambda df: math.log((n - df) / df, base) if n > 2 * df else 0.0,
        }
        return {
            term: local[letters[0]](tf) * idf[letters[1]](self.df[term])
            for term, tf in counts.items()
        }
