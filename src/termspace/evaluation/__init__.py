"""Choosing a weighting for a collection: measures, tuning, length bias and axioms."""

from termspace.evaluation.axioms import AxiomReport, Violation, check_axioms
from termspace.evaluation.comparison import Comparison, evaluate
from termspace.evaluation.datasets import Dataset, read_dataset
from termspace.evaluation.experiment import JudgmentWarning
from termspace.evaluation.grids import grid
from termspace.evaluation.lengths import LengthBias, length_bias
from termspace.evaluation.runs import write_run
from termspace.evaluation.tuning import Tuning, tune

__all__ = [
    "AxiomReport",
    "Comparison",
    "Dataset",
    "JudgmentWarning",
    "LengthBias",
    "Tuning",
    "Violation",
    "check_axioms",
    "evaluate",
    "grid",
    "length_bias",
    "read_dataset",
    "tune",
    "write_run",
]
