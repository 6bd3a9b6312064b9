"""Rankings to figures for each query, by ir_measures."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from termspace._arrays import Floats, Ints, Numbers, Scores
from termspace._extras import needs_extra
from termspace.evaluation.experiment import Experiment
from termspace.weighting import Weighting

# What follows a ranking's last judged document cannot change these.
_BLIND_TO_THE_TAIL = {"AP", "nDCG", "P", "R", "RR", "Rprec", "Bpref", "Success"}


def _parse(name: Any) -> Any:
    with needs_extra("evaluation"):
        import ir_measures

    try:
        measure: Any = ir_measures.parse_measure(name)
        measure.validate_params()
    except (NameError, ValueError, AssertionError, KeyError) as error:
        raise ValueError(
            f"unknown measure {name!r}: use a name from ir_measures, "
            "such as AP, nDCG@10, P@5, R@100, RR or Bpref"
        ) from error
    for parameter in ("cutoff", "rel"):
        if not 1 <= measure.params.get(parameter, 1) < 2**31:
            raise ValueError(f"the {parameter} of {name!r} must be from 1 to {2**31 - 1}")
    return measure


def _for_c(id: object) -> str:
    """trec_eval is C: it takes neither a NUL nor a lone surrogate."""
    text = str(id)
    return text if text.isprintable() else f"\x01{text!a}"


class Measurer:
    """Gives the figures that trec_eval gives for the run's file, so it too orders ties by id."""

    def __init__(self, experiment: Experiment, measures: Iterable[Any], k: int) -> None:
        self._measures = {str(name): _parse(name) for name in measures}
        if not self._measures:
            raise ValueError("give at least one measure")
        import ir_measures

        parsed = set(self._measures.values())
        deepest = max(measure.params.get("cutoff", 1) for measure in parsed)
        if k < min(deepest, experiment.state.snapshot.documents):
            raise ValueError(f"a measure at {deepest} needs k of at least that, not {k}")
        self._experiment, self._k = experiment, k
        self._trims = {measure.NAME for measure in parsed} <= _BLIND_TO_THE_TAIL
        # Every negative grade means the same to trec_eval, but it can crash on those under -1.
        qrels = {
            str(query): {_for_c(id): max(grade, -1) for id, grade in grades.items()}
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
        experiment, run = self._experiment, {}
        snapshot = experiment.state.snapshot
        flags = np.zeros(snapshot.span, np.bool_)

        def useful(documents: Numbers, scores: Scores, judged: Ints) -> int:
            """The hits down to the last judged one, and those tied with it."""
            flags[judged] = True
            found = scores[flags.take(documents)]
            flags[judged] = False
            return int(np.count_nonzero(scores >= found[-1])) if len(found) else 0

        for first, (starts, documents, scores) in experiment.search(weighting, self._k):
            bounds = starts.tolist()
            for query, (start, end) in enumerate(pairwise(bounds), first):
                if self._trims:
                    judged = experiment.judged[query]
                    end = start + useful(documents[start:end], scores[start:end], judged)
                if end > start:
                    ids = map(_for_c, snapshot.ids.take(documents[start:end]).tolist())
                    run[str(query)] = dict(zip(ids, scores[start:end].tolist(), strict=True))
        return run
