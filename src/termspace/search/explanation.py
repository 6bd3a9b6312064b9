"""A score taken apart. Its weights come from the formulas that the search ran."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.table import Tabular, TextTable
from termspace.scoring._clauses import EDIT_DISCOUNT
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Scorer
from termspace.scoring.structured import WeighedTree
from termspace.search.marks import label_of
from termspace.search.statistics import term_widths
from termspace.segments.ids import Id
from termspace.segments.snapshot import Postings
from termspace.weighting import Factors, Weighting
from termspace.weighting.collection import Collection
from termspace.weighting.views import IndexedDocuments, PostingTerms, VectorTerms


class Side(NamedTuple):
    """A term in the query or in the document: `weight = local * global_ / normaliser`."""

    tf: float
    local: float
    global_: float
    normaliser: float
    weight: float


ABSENT = Side(0.0, 0.0, 1.0, 1.0, 0.0)


class TermScore(NamedTuple):
    term: str
    df: int
    query: Side
    document: Side

    @property
    def contribution(self) -> float:
        return self.query.weight * self.document.weight


@dataclass(frozen=True, repr=False)
class Explanation(Tabular):
    """`score` is the hit's own; the contributions and `offset` sum to it, to float32's rounding."""

    id: Id
    score: float
    weighting: Weighting
    terms: tuple[TermScore, ...]  # the largest contribution first
    offset: float  # what the document earns apart from any term, as under Dirichlet
    unknown: tuple[str, ...]  # the query's terms that no document holds

    def _table(self) -> TextTable:
        header = ["term", "in", "df", "tf", "local", "global", "normaliser", "weight"]
        rows = []
        for each in self.terms:
            rows.append([each.term, "query", str(each.df), *_figures(each.query), ""])
            held = _figures(each.document) if each.document.tf else ["0", "", "", "", "0"]
            rows.append(["", "document", "", *held, f"{each.contribution + 0.0:.6g}"])
        if self.offset:
            rows.append(["(offset)", *[""] * 7, f"{self.offset:.6g}"])
        title = f"Document {self.id!r} scores {self.score:.6g} under {self.weighting}"
        notes = [f"In no document: {', '.join(self.unknown)}"] if self.unknown else []
        return TextTable(title, [*header, "contribution"], rows, notes, labels=2)


def _figures(side: Side) -> list[str]:
    return [f"{side.tf:.10g}", *(f"{value:.5g}" for value in side[1:])]


def explain(scorer: Scorer, query: Any, analyze: Callable[[str], list[str]], id: Id) -> Explanation:
    collection = scorer.collection
    numbers = collection.snapshot.numbers([id])
    given = analyze(query) if isinstance(query, str) else query
    weighed = scorer.weigh(Queries([given], analyze))
    score, vector = float(scorer.score(weighed, numbers)[0]), weighed.vectors()[0]
    names = list(vector)
    df, cf = collection.term_frequencies(names)
    terms = map(
        TermScore,
        names,
        map(int, df),
        _query_sides(scorer, given, vector, df, cf),
        _document_sides(scorer, int(numbers[0]), names, df, cf),
    )
    offsets = IndexedDocuments(collection, numbers).offsets(scorer.weighting)
    return Explanation(
        id,
        score,
        scorer.weighting,
        tuple(sorted(terms, key=lambda each: -each.contribution)),
        0.0 if offsets is None else float(offsets[0]) * sum(vector.values()),
        tuple(name for name in dict.fromkeys(map(str, given)) if name not in vector),
    )


def explain_tree(weighed: WeighedTree, id: Id) -> Explanation:
    """A row for each term of each unit. A document that does not match holds none of them."""
    scorer = weighed.scorer
    collection = scorer.collection
    numbers = collection.snapshot.numbers([id])
    number, rows, unknown = int(numbers[0]), [], []
    is_match = (apart := weighed.take_apart(number)) is not None
    score, tallied = apart or (0.0, [])
    for unit in weighed.units:
        node, terms = unit.node, unit.terms
        weights = [each for each in weighed.weights(unit) if each[0] in weighed.frequencies]
        unknown += [t for t in terms or [label_of(node)] if t not in weighed.frequencies]
        counts = [(edits, tf) for each, edits, tf in tallied if each is unit]
        if unit.is_plain and is_match:
            counts = [(0, tf) for tf in _counts(collection, number, terms).values()]
        for term, weight in weights:
            df, cf = collection.term_frequencies([term])
            choices = [
                (EDIT_DISCOUNT**edits, _weighed(scorer, number, [tf], df, cf)[0])
                for edits, tf in counts
            ]
            discount, side = max(choices, key=lambda c: c[0] * c[1].weight, default=(1.0, ABSENT))
            label = label_of(node) if len(terms) == 1 else f"{term} in {label_of(node)}"
            query = Side(1.0, discount, weight, 1.0, discount * weight)
            rows.append(TermScore(label, int(df[0]), query, side))
    offsets = IndexedDocuments(collection, numbers).offsets(scorer.weighting) if is_match else None
    return Explanation(
        id,
        score,
        scorer.weighting,
        tuple(sorted(rows, key=lambda each: -each.contribution)),
        0.0
        if offsets is None
        else float(offsets[0]) * sum(map(weighed.offset_weight, (True, False))),
        tuple(dict.fromkeys(unknown)),
    )


def _query_sides(
    scorer: Scorer, query: Any, vector: dict[str, float], df: Floats, cf: Floats
) -> list[Side]:
    if isinstance(query, Mapping) or not vector:
        return [Side(1.0, weight, 1.0, 1.0, weight) for weight in vector.values()]
    counts = Counter(query)
    tf = np.array([counts[name] for name in vector], np.float64)
    starts = np.array([0, len(tf)], np.int64)
    terms = VectorTerms(scorer.collection, starts, tf, df, cf, term_widths(list(vector)))
    return _sides(
        tf, np.array(list(vector.values())), terms.call(scorer.weighting, "query_factors")
    )


def _document_sides(
    scorer: Scorer, number: int, names: list[str], df: Floats, cf: Floats
) -> list[Side]:
    sides = dict.fromkeys(range(len(names)), ABSENT)
    if counts := _counts(scorer.collection, number, names):
        held = list(counts)
        found = _weighed(scorer, number, list(counts.values()), df[held], cf[held])
        sides.update(zip(held, found, strict=True))
    return list(sides.values())


def _weighed(
    scorer: Scorer, number: int, counts: list[float], df: Floats, cf: Floats
) -> list[Side]:
    tf, size = np.array(counts), len(counts)
    postings = Postings(np.arange(size + 1), np.full(size, number, np.uint32), tf)
    terms = PostingTerms(scorer.collection, postings, df, cf, slice(0, size))
    weights = terms.weigh(scorer.weighting, "document_weights")
    return _sides(tf, weights, terms.call(scorer.weighting, "document_factors"))


def _counts(collection: Collection, number: int, names: list[str]) -> dict[int, float]:
    """The document's count of each term that it holds, by the term's position in `names`."""
    counts = {}
    for position, name in enumerate(names):
        _, documents, values = collection.postings([name])
        at = documents.searchsorted(np.uint32(number))
        if at < len(documents) and documents[at] == number:
            counts[position] = float(values[at])
    return counts


def _sides(tf: Floats, weights: Floats, factors: Factors) -> list[Side]:
    local, global_, normaliser = (np.broadcast_to(each, tf.shape) for each in factors)
    normaliser = np.where(normaliser == 0, 1.0, normaliser)
    if not np.allclose(local * global_ / normaliser, weights, rtol=1e-9, atol=0):
        # A user's factors that do not make up the weight would mislead.
        local = weights
        global_ = normaliser = np.ones_like(tf)
    rows = np.column_stack([tf, local, global_, normaliser, weights])
    return [Side(*row) for row in rows.tolist()]
