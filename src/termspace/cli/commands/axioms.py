"""`termspace axioms`."""

from typing import Any

import click

from termspace.cli import options
from termspace.cli.commands import _judged
from termspace.evaluation import Dataset, check_axioms
from termspace.evaluation.constraints import CONSTRAINTS


@click.command()
@_judged.weightings
@click.option("--trials", type=int, default=5000, metavar="N", help="For each constraint: 5000.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Of the search.")
@options.output_format
@_judged.dataset(needs_judgments=False)
def command(path: str, dataset: Dataset, format: str, **request: Any) -> None:
    """Search for documents on which a weighting breaks a retrieval constraint.

    For one weighting it prints the documents. For several it shows where each constraint holds,
    beside MAP if there are judgments.

    \b
    Examples:
      termspace axioms articles.idx -w pivoted
      termspace axioms cranfield/ -w pivoted:slope=0:0.5:0.05
      termspace axioms articles.idx -w my_model.py:MyModel
    """
    if dataset.judgments:
        request |= {"queries": dataset.queries, "judgments": dataset.judgments}
    report = check_axioms(dataset.index, **request)
    columns: dict[str, Any] = {"weighting": list(map(str, report.violations))}
    for name in CONSTRAINTS:
        found = (each[name] for each in report.violations.values())
        columns[name] = [violation.share if violation else 0.0 for violation in found]
    if report.mean_ap:
        columns["MAP"] = list(report.mean_ap.values())
    _judged.write(report, columns, format)
