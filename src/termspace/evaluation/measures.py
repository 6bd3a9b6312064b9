"""Rankings to figures for each query, by ir_measures."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from termspace._base.arrays import Floats, Numbers, Scores
from termspace._base.checks import check_integer
from termspace._base.extras import needs_extra
from termspace.evaluation.experiment import Experiment
from termspace.weighting import Weighting

# What follows a ranking's last judged document cannot change these.
_BLIND_TO_THE_TAIL = {"AP", "nDCG", "P", "R", "RR", "Rprec", "Bpref", "Success"}
_SHALLOW = 40


def _parse(name: Any) -> Any:
    with needs_extra("evaluation"):
        import ir_measures

    try:
        measure: Any = name if isinstance(name, ir_measures.Measure) else _named(name)
        measure.validate_params()
    except (SyntaxError, ValueError, AssertionError, KeyError, TypeError) as error:
        raise ValueError(
            f"unknown measure {name!r}: use a name from ir_measures, "
            "such as AP, nDCG@10, P@5, R@100, RR or Bpref"
        ) from error
    for parameter in ("cutoff", "rel"):
        if not 1 <= measure.params.get(parameter, 1) < 2**31:
            raise ValueError(f"the {parameter} of {name!r} must be from 1 to {2**31 - 1}")
    return measure


def _named(name: str) -> Any:
    """`Measure(key=value)@cutoff`. The library's own parser fails on Python 3.14."""
    from ir_measures.measures import registry

    node, at, parameters = ast.parse(name, mode="eval").body, None, {}
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        at, node = ast.literal_eval(node.right), node.left
    if isinstance(node, ast.Call) and not node.args:
        parameters = {str(each.arg): ast.literal_eval(each.value) for each in node.keywords}
        node = node.func
    measure: Any = registry[ast.unparse(node)]
    return measure(**parameters) if at is None else measure(**parameters) @ at


def aggregate(name: str, values: Floats) -> float:
    """One figure for all queries, as the measure defines it: a mean, or for counts a total."""
    aggregator = _parse(name).aggregator()
    for value in values.tolist():
        aggregator.add(value)
    return float(aggregator.result())


def is_total(name: str) -> bool:
    return aggregate(name, np.ones(2)) == 2


def _for_c(ids: Iterable[object]) -> list[str]:
    """trec_eval is C: it takes neither a NUL nor a lone surrogate."""
    return [text if text.isprintable() else f"\x01{text!a}" for text in map(str, ids)]


def _untied(ids: list[object], scores: Scores) -> dict[str, float]:
    """Scores that spell out trec_eval's order, in which the greatest of tied ids comes first.

    ir_measures leaves some measures, such as RR@10, to code that breaks ties another way.
    """
    rising = sorted(zip(scores.tolist(), map(str, ids), strict=True))
    return {id: float(place) for place, id in enumerate(_for_c(id for _, id in rising), 1)}


class Measurer:
    """Gives the figures that trec_eval gives for the run's file, so it too orders ties by id."""

    def __init__(self, experiment: Experiment, measures: Iterable[Any], k: int) -> None:
        self._measures = {str(name): _parse(name) for name in measures}
        if not self._measures:
            raise ValueError("give at least one measure")
        import ir_measures

        parsed = set(self._measures.values())
        deepest = max(measure.params.get("cutoff", 1) for measure in parsed)
        if check_integer("k", k, 1) < min(deepest, len(experiment.searcher)):
            raise ValueError(f"a measure at {deepest} needs k of at least that, not {k}")
        self._experiment, self._k = experiment, k
        self._trims = k > _SHALLOW and {measure.NAME for measure in parsed} <= _BLIND_TO_THE_TAIL
        self._deep = {at for at, judged in enumerate(experiment.judged) if len(judged) >= _SHALLOW}
        self._flags = np.zeros(experiment.searcher.numbering.limit, np.bool_)
        # Every negative grade means the same to trec_eval, but it can crash on those under -1.
        qrels = {
            str(query): {
                id: max(grade, -1)
                for id, grade in zip(_for_c(grades), grades.values(), strict=True)
            }
            for query, grades in enumerate(experiment.grades.values())
        }
        self._evaluator = ir_measures.evaluator(parsed, qrels)

    def __call__(self, weighting: Weighting) -> dict[str, Floats]:
        """For each measure, a figure for each judged query."""
        count = len(self._experiment.grades)
        values = {measure: np.zeros(count) for measure in self._measures.values()}
        for metric in self._evaluator.iter_calc(self._run(weighting)):
            values[metric.measure][int(metric.query_id)] = metric.value
        return {name: values[measure] for name, measure in self._measures.items()}

    def _run(self, weighting: Weighting) -> dict[str, dict[str, float]]:
        ids, run = self._experiment.searcher.numbering.ids, {}
        for query, documents, scores in self._rankings(weighting):
            if len(documents):
                run[str(query)] = _untied(ids(documents).tolist(), scores)
        return run

    def _rankings(self, weighting: Weighting) -> Iterator[tuple[int, Numbers, Scores]]:
        """As much of each ranking as can matter: a shallow search often finds all that is judged.

        A query that needed a deep search once goes straight there under later weightings.
        """
        experiment, queries = self._experiment, range(len(self._experiment.judged))
        if not self._trims:
            yield from experiment.search(weighting, self._k, queries)
            return
        shallow = [query for query in queries if query not in self._deep]
        for query, documents, scores in experiment.search(weighting, _SHALLOW, shallow):
            end, complete = self._last_judged(query, documents, scores)
            if len(documents) < _SHALLOW or (complete and end < _SHALLOW):
                yield query, documents[:end], scores[:end]
            else:
                self._deep.add(query)
        for query, documents, scores in experiment.search(weighting, self._k, self._deep):
            end, _ = self._last_judged(query, documents, scores)
            yield query, documents[:end], scores[:end]

    def _last_judged(self, query: int, documents: Numbers, scores: Scores) -> tuple[int, bool]:
        """Where the last judged hit and those tied with it end; and whether all judged are hits."""
        judged = self._experiment.judged[query]
        self._flags[judged] = True
        found = scores[self._flags.take(documents)]
        self._flags[judged] = False
        end = int(np.count_nonzero(scores >= found[-1])) if len(found) else 0
        return end, len(found) == len(judged)
