"""The same search in plain Python and float64: the tests' oracle, and the benchmark's baseline.

It shares the analyzer and the models' parameters with the engine, and none of its arithmetic.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from termspace.analysis import Analyzer
from termspace.analysis.tokens import Word
from termspace.query.values import Bool, Clause, Fuzzy, Phrase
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


Measure = Callable[[float], float]
Counts = dict[int, dict[int, float]]  # for each document, its count at each number of edits


class Unit(NamedTuple):
    """A word, a phrase, a prefix or a fuzzy word, where it counts."""

    terms: list[str]
    boost: float
    counts: Counts


Matched = tuple[set[int], list[Unit]]


@lru_cache(maxsize=1 << 16)
def _edits(a: str, b: str) -> int:
    if not a or not b:
        return len(a + b)
    least = min(_edits(a[1:], b) + 1, _edits(a, b[1:]) + 1, _edits(a[1:], b[1:]) + (a[0] != b[0]))
    is_swap = len(a) > 1 and a[:2] == b[1::-1]
    return min(least, _edits(a[2:], b[2:]) + 1) if is_swap else least


def _dampened(tf: float, base: float = math.e) -> float:
    return 1 + math.log(tf, base) if tf >= 1 else tf


def _bytes(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))


class ReferenceIndex:
    def __init__(
        self,
        documents: Iterable[Any],
        ids: Iterable[Any] | None = None,
        analyzer: Analyzer | None = None,
        fields: Mapping[str, float] | None = None,
    ) -> None:
        """A field with the weight 0 is left out of everything but the terms' df."""
        self.analyzer = analyzer or Analyzer()
        self._given, self._fields = list(documents), fields
        self.documents = [self._count(document, fields) for document in self._given]
        self.ids = list(range(len(self.documents)) if ids is None else ids)
        whole = fields and dict.fromkeys(fields, 1)
        counted = (self._count(each, whole) for each in self._given) if whole else self.documents
        self.df = Counter(term for counts, _ in counted for term in counts)
        self.cf: dict[str, float] = defaultdict(float)
        for counts, _ in self.documents:
            for term, tf in counts.items():
                self.cf[term] += tf
        self.lengths = [sum(counts.values()) for counts, _ in self.documents]
        self.tokens = sum(self.lengths)
        self._postings: dict[Weighting, dict[str, list[tuple[int, float]]]] = {}
        self._pivots: dict[tuple[Smart, str], float] = {}

    def _count(self, document: Any, fields: Mapping[str, float] | None = None) -> Counted:
        if fields:
            counts: dict[str, float] = {}
            size = 0.0
            for name, weight in fields.items():
                field = self._count_field(document.get(name) or "")
                size += weight * field.size
                for term, tf in field.counts.items() if weight else ():
                    counts[term] = counts.get(term, 0) + weight * tf
            return Counted(counts, size)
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
        if isinstance(query, Clause):
            return self._accumulate_units(query, model, measure)
        postings, vector = self.postings(model), self.query_vector(query, model)
        scores: dict[int, float] = defaultdict(float)
        for term, query_weight in vector.items():
            if measure is float:
                for number, weight in postings[term]:
                    scores[number] += query_weight * weight
            else:
                for number, weight in postings[term]:
                    scores[number] += measure(query_weight * weight)
        return self._with_offsets(scores, sum(map(measure, vector.values())), model, measure)

    def _with_offsets(
        self, scores: dict[int, float], total: float, model: Weighting, measure: Measure
    ) -> dict[int, float]:
        if isinstance(model, Dirichlet):
            for number in scores:
                penalty = math.log(model.mu / (self.lengths[number] + model.mu))
                scores[number] += total * measure(penalty)
        return scores

    def _accumulate_units(
        self, query: Clause, model: Weighting, measure: Measure
    ) -> dict[int, float]:
        matches, units = self._match(query, None, 1.0, False)
        terms = [term for unit in units for term in unit.terms]
        vector, scores, total = self.query_vector(terms, model), dict.fromkeys(matches, 0.0), 0.0
        for unit in units:
            for term in filter(vector.__contains__, unit.terms):
                weight = unit.boost * vector[term] / terms.count(term)
                total += measure(weight)
                for number, counts in unit.counts.items():
                    best = max(
                        0.5**edits
                        * self.weigh(self.documents[number], model, False, {term: tf})[term]
                        for edits, tf in counts.items()
                    )
                    scores[number] += measure(weight * best)
        return self._with_offsets(scores, total, model, measure)

    def _match(self, query: Any, field: str | None, boost: float, needs_all: bool) -> Matched:
        """For analyzers whose terms are single words. Any text must have a term."""
        if isinstance(query, str):
            words = [Phrase(word.folded) for word in self.analyzer.words(query) if word.terms]
            query = Bool(must=words) if needs_all else Bool(should=words)
        field, boost = query.field or field, boost * query.boost
        if not isinstance(query, Bool):
            of_query = self._phrase if isinstance(query, Phrase) else self._expansion
            terms, counts = of_query(query, field)
            return set(counts), [Unit(terms, boost, counts)]
        must, should, must_not = (
            [self._match(each, field, boost, needs_all) for each in clauses]
            for clauses, needs_all in (
                (query.must, True),
                (query.should, False),
                (query.must_not, False),
            )
        )
        sets = [matches for matches, _ in must or should]
        matches = set.intersection(*sets) if must else set[int]().union(*sets)
        matches = matches.difference(*(excluded for excluded, _ in must_not))
        return matches, [
            unit._replace(counts={n: each for n, each in unit.counts.items() if n in matches})
            for _, units in must + should
            for unit in units
        ]

    def _texts(self, field: str | None) -> Iterator[tuple[int, float, list[Word]]]:
        """Each text in that field, or in any: its document, its weight and its words."""
        for number, document in enumerate(self._given):
            for name, weight in (self._fields or {"": 1}).items():
                value = (document.get(name) if self._fields else document) or ""
                for text in [value] if isinstance(value, str) else value:
                    if weight and field in (None, name):
                        yield number, weight, [w for w in self.analyzer.words(text) if w.terms]

    def _phrase(self, query: Any, field: str | None) -> tuple[list[str], Counts]:
        wanted = self.analyzer.positions(query.text)
        counts: Counts = defaultdict(lambda: defaultdict(float))
        for number, weight, words in self._texts(field):
            # Each way to place it so far, as where it would start by its first and its last word.
            ways = [(0, 0)]
            for at, (term, offset) in enumerate(wanted):
                starts = [word.position - offset for word in words if term in word.terms]
                ways = [(a if at else s, s) for a, b in ways for s in starts if s >= b or not at]
            for _ in {first for first, last in ways if last - first <= query.slop}:
                counts[number][0] += weight
        return [term for term, _ in wanted], counts

    def _expansion(self, query: Any, field: str | None) -> tuple[list[str], Counts]:
        typed, terms = self.analyzer.words(query.text)[0].folded, set[str]()
        found: dict[tuple[int, int, str], float] = defaultdict(float)
        for number, weight, words in self._texts(field):
            for word in words:
                edits = _edits(typed, word.folded) if isinstance(query, Fuzzy) else 0
                if (
                    edits <= query.edits
                    if isinstance(query, Fuzzy)
                    else word.folded.startswith(typed)
                ):
                    found[number, edits, word.folded] += weight
                    terms.update(word.terms)
        counts: Counts = defaultdict(lambda: defaultdict(float))
        for (number, edits, _), count in found.items():
            counts[number][edits] = max(counts[number][edits], count)
        return sorted(terms, key=lambda term: (-self.df[term], term))[:1], counts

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

    def weigh(
        self, vector: Counted, model: Weighting, query: bool, tfs: Mapping[str, float] | None = None
    ) -> Vector:
        """The weights of its own terms, or those that other counts would have in it."""
        counts, tfs = vector.counts, tfs or vector.counts
        if not counts or isinstance(model, DotProduct):
            return dict(tfs)
        if isinstance(model, Smart):
            return self._smart(vector, model, query, tfs)
        if isinstance(model, SklearnTfidf):
            whole = self._sklearn(counts, model).values()
            norm = {"l2": math.hypot(*whole), "l1": sum(whole), None: 1.0}[model.norm]
            return {term: weight / norm for term, weight in self._sklearn(tfs, model).items()}
        if query:
            return {term: tf * self._query_idf(term, model) for term, tf in tfs.items()}
        relative_length = sum(counts.values()) * len(self.documents) / self.tokens
        return {term: self._damped(term, tf, relative_length, model) for term, tf in tfs.items()}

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
            return _dampened(_dampened(tf)) / pivoted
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
            weights[term] = 1.0 if model.binary else _dampened(tf) if model.sublinear_tf else tf
            if model.use_idf:
                weights[term] *= (
                    math.log((len(self.documents) + extra) / (self.df[term] + extra)) + 1
                )
        return weights

    def _smart(
        self, vector: Counted, model: Smart, query: bool, tfs: Mapping[str, float]
    ) -> Vector:
        letters = model.scheme[4:] if query else model.scheme[:3]
        weights = self._unnormalised(vector.counts, letters, model.log_base)
        divisor = self._measure(vector, weights, letters[2])
        slope = model.slope
        if letters[2] in "ub" or (letters[2] == "c" and slope is not None and not query):
            slope = 0.2 if slope is None else slope
            divisor = (1 - slope) * (model.pivot or self._pivot(model, letters)) + slope * divisor
        if tfs is not vector.counts:
            weights = self._unnormalised(vector.counts, letters, model.log_base, tfs)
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

    def _unnormalised(
        self,
        counts: Mapping[str, float],
        letters: str,
        base: float,
        tfs: Mapping[str, float] | None = None,
    ) -> Vector:
        if not counts:
            return {}
        n, largest = len(self.documents), max(counts.values())
        mean = sum(counts.values()) / len(counts)
        local: dict[str, Callable[[float], float]] = {
            "n": lambda tf: tf,
            "l": lambda tf: _dampened(tf, base),
            "a": lambda tf: 0.5 + 0.5 * tf / largest,
            "b": lambda tf: 1.0,
            "L": lambda tf: _dampened(tf, base) / _dampened(mean, base),
            "d": lambda tf: _dampened(_dampened(tf, base), base),
        }
        idf: dict[str, Callable[[int], float]] = {
            "n": lambda df: 1.0,
            "t": lambda df: math.log(n / df, base),
            "p": lambda df: math.log((n - df) / df, base) if n > 2 * df else 0.0,
        }
        return {
            term: local[letters[0]](tf) * idf[letters[1]](self.df[term])
            for term, tf in (tfs or counts).items()
        }
