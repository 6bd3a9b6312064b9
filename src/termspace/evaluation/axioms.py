"""Searching for documents on which a weighting breaks a retrieval constraint."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termspace._base.checks import check_integer
from termspace._base.table import Tabular, TextTable
from termspace.evaluation.comparison import evaluate
from termspace.evaluation.constraints import CONSTRAINTS
from termspace.evaluation.experiment import Judgments, Topics, Weightings, as_models
from termspace.evaluation.trials import Cases, Trials
from termspace.index import Index
from termspace.search.searcher import Searcher
from termspace.weighting import Weighting

ROUNDING = 1e-13  # of float64, relative to the size of the scores
VISIBLE = 1e-4  # a reversal that shows in the printed scores
TRIALS = range(100, 200_001)


class Violation(NamedTuple):
    """Documents, as counts of terms, whose scores break a constraint. TFC2 takes three."""

    query: dict[str, int]  # each term with its df, the rarer first
    documents: list[dict[str, int]]
    scores: list[float]
    share: float  # of the trials that broke it

    def lines(self) -> list[str]:
        query = ", ".join(f"{term!r} (df {df:,})" for term, df in self.query.items())
        return [f"  query: {query}"] + [
            f"  {score:.7g} for " + " + ".join(f"{n} x {term!r}" for term, n in counts.items())
            for counts, score in zip(self.documents, self.scores, strict=True)
        ]


@dataclass(frozen=True, repr=False, eq=False)
class AxiomReport(Tabular):
    """For each weighting and constraint, a violation, or None if the search found none."""

    violations: dict[Weighting, dict[str, Violation | None]]
    longest: int  # no document tried was longer,
    largest_count: int  # or held a query term more often
    mean_ap: dict[Weighting, float]  # empty without judgments

    def _table(self) -> TextTable:
        limits = f"up to {self.longest:,} terms and {self.largest_count:,} of a query term"
        return self._sweep(limits) if len(self.violations) > 1 else self._details(limits)

    def _details(self, limits: str) -> TextTable:
        [(model, found)] = self.violations.items()
        rows, notes = [], [f"MAP {value:.4f}" for value in self.mean_ap.values()]
        for name, violation in found.items():
            rows.append([name, "no violation found"])
            if violation:
                rows[-1][1] = f"broken in {_percent(violation.share)} of trials"
                notes += ["", f"{name} says: {CONSTRAINTS[name].statement}", *violation.lines()]
        title = f"{model}, on documents of {limits}"
        return TextTable(title, ["constraint", "result"], rows, notes, labels=2)

    def _sweep(self, limits: str) -> TextTable:
        rows = [
            [str(model), *(_percent(each.share) if each else "-" for each in found.values())]
            + ([f"{self.mean_ap[model]:.4f}"] if self.mean_ap else [])
            for model, found in self.violations.items()
        ]
        header = ["weighting", *CONSTRAINTS] + (["MAP"] if self.mean_ap else [])
        title = f"Trials that broke each constraint, on documents of {limits}"
        return TextTable(title, header, rows, ["-: no violation found"])


def _percent(share: float) -> str:
    return "<0.1%" if share < 0.001 else f"{share:.1%}"


def check_axioms(
    index: Index | Searcher,
    weightings: Weightings | None = None,
    *,
    queries: Topics | None = None,
    judgments: Judgments | None = None,
    trials: int = 5000,
    seed: int = 0,
) -> AxiomReport:
    """Test the six constraints on random documents, scored against the index's statistics.

    The documents are made of the index's terms and are not added to it. Every weighting meets
    the same trials. Given queries and judgments, the report has each weighting's MAP too.
    """
    models = as_models(index, weightings)
    if check_integer("trials", trials, TRIALS[0]) > TRIALS[-1]:
        raise ValueError(f"trials must be at most {TRIALS[-1]:,}; for more, try another seed")
    if (queries is None) != (judgments is None):
        raise ValueError("give both queries and judgments, or neither")
    mean_ap = {}
    if queries is not None and judgments is not None:
        means = evaluate(index, queries, judgments, models, measures="AP").means["AP"]
        mean_ap = dict(zip(models, means, strict=True))
    source = Trials(index.searcher().collection, trials, check_integer("seed", seed, 0))
    violations: dict[Weighting, dict[str, Violation | None]] = {model: {} for model in models}
    for name, constraint in CONSTRAINTS.items():
        cases = source.cases(constraint)
        for model in models:
            violations[model][name] = _search(source, cases, name, model)
    return AxiomReport(violations, source.longest, source.largest_count, mean_ap)


def _search(source: Trials, cases: Cases, name: str, model: Weighting) -> Violation | None:
    """The plainest violation: a visible reversal if there is one, in few and short words."""
    constraint = CONSTRAINTS[name]
    scores, magnitudes = source.scores(model, cases)
    margins = np.array(constraint.signs) @ scores
    noise = ROUNDING * magnitudes
    broken = margins <= noise if constraint.strict else margins < -noise
    if not broken.any():
        return None
    together = np.sum(cases.documents, axis=0)
    faint = margins >= -VISIBLE * magnitudes
    case = np.lexsort((together.sum(1), np.count_nonzero(together, axis=1), faint, ~broken))[0]
    words = cases.words[case]
    return Violation(
        {source.names[word]: int(source.df[word]) for word in words[: constraint.query_terms]},
        [
            {source.names[word]: int(n) for word, n in zip(words, rows[case], strict=True) if n}
            for rows in cases.documents
        ],
        scores[:, case].tolist(),
        float(broken.mean()),
    )
