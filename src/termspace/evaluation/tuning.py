"""Choosing among weightings, with a cross-validated estimate of what the choice is worth."""

from dataclasses import dataclass

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.checks import check_integer
from termspace._base.lazy import lazy
from termspace._base.table import Tabular, TextTable
from termspace.evaluation.experiment import (
    DEPTH,
    Experiment,
    Judgments,
    Topics,
    Weightings,
    as_models,
)
from termspace.evaluation.grids import grid
from termspace.evaluation.measures import Measurer, aggregate
from termspace.evaluation.significance import format_p, p_value
from termspace.index import Index
from termspace.search.searcher import Searcher
from termspace.weighting import Weighting

DEFAULT_GRIDS = (
    "lnc.ltc:slope=0.3:1:0.1",
    "Lnu.ltu:slope=0.1:0.6:0.1",
    "bm25:k1=0.6/0.9/1.2/1.6/2.4,b=0.3/0.5/0.75/0.9",
    "pivoted:slope=0.1:0.5:0.1",
    "dirichlet:mu=50/100/250/500/1000/2000",
)


@dataclass(frozen=True, repr=False, eq=False)
class Tuning(Tabular):
    measure: str
    means: dict[Weighting, float]  # over all queries, so the largest flatters its weighting
    fold_winners: list[Weighting]  # each chosen without its fold's queries
    held_out: Floats  # each query's figure under its fold's winner
    baseline: Weighting  # the index's default
    baseline_values: Floats

    @property
    def best(self) -> Weighting:
        """The winner on all queries: the one to use."""
        return max(self.means, key=self.means.__getitem__)

    @property
    def cross_validated(self) -> float:
        """What to expect of `best` on new queries."""
        return aggregate(self.measure, self.held_out)

    @property
    def untuned(self) -> float:
        return aggregate(self.measure, self.baseline_values)

    @lazy
    def p_value(self) -> float:
        """A paired t-test of the held-out figures against the baseline's."""
        return p_value(self.held_out, self.baseline_values)

    def _table(self) -> TextTable:
        title = (
            f"Best of {len(self.means):,} weightings on {len(self.held_out):,} queries: {self.best}"
        )
        rows = [
            [f"present default, {self.baseline}", f"{self.untuned:.4f}", ""],
            [
                f"tuned, {len(self.fold_winners)}-fold cross-validated",
                f"{self.cross_validated:.4f}",
                format_p(self.p_value),
            ],
        ]
        notes = [f"The folds chose: {'; '.join(map(str, dict.fromkeys(self.fold_winners)))}"]
        if self.cross_validated <= self.untuned:
            notes.append("On held-out queries, tuning did not beat the present default.")
        return TextTable(title, ["", self.measure, "p"], rows, notes)


def tune(
    index: Index | Searcher,
    queries: Topics,
    judgments: Judgments,
    weightings: Weightings | None = None,
    *,
    measure: str = "AP",
    folds: int = 5,
    k: int = DEPTH,
    seed: int = 0,
) -> Tuning:
    """Find the best of some weightings; by default, of a grid over five models.

    Each weighting is searched once. The queries are dealt into folds at random, and each fold is
    scored under the weighting that did best on the others. The index is left as it is.
    """
    baseline = index.weighting
    if weightings is None:
        weightings = [baseline, *(model for name in DEFAULT_GRIDS for model in grid(name))]
    models, experiment = as_models(index, weightings), Experiment(index, queries, judgments)
    count = len(experiment.grades)
    if check_integer("folds", folds, 2) > count:
        raise ValueError(f"{folds} folds need at least {folds} judged queries, not {count}")
    fold_of = np.random.default_rng(check_integer("seed", seed, 0)).permutation(count) % folds
    measurer, name = Measurer(experiment, [measure], k), str(measure)
    measured = {model: measurer(model)[name] for model in dict.fromkeys([*models, baseline])}
    values = np.array([measured[model] for model in models])
    winners = np.array([values[:, fold_of != fold].mean(1).argmax() for fold in range(folds)])
    return Tuning(
        name,
        {model: aggregate(name, measured[model]) for model in models},
        [models[winner] for winner in winners],
        values[winners[fold_of], np.arange(count)],
        baseline,
        measured[baseline],
    )
