"""`termspace evaluate`."""

import re
import warnings
from pathlib import Path
from typing import Any

import click

from termspace.cli import options, output
from termspace.cli.commands import _judged
from termspace.evaluation import Comparison, Dataset, JudgmentWarning, evaluate, write_run
from termspace.evaluation.comparison import MEASURES
from termspace.evaluation.experiment import Experiment
from termspace.evaluation.significance import TESTS
from termspace.search.hits import Hits


@click.command()
@_judged.weightings
@click.option(
    "-m",
    "--measure",
    "measures",
    multiple=True,
    default=MEASURES,
    help="A name from ir_measures, such as nDCG@10. Repeatable.",
)
@_judged.depth
@click.option("--test", type=click.Choice(list(TESTS)), default="t", help="Of significance.")
@click.option(
    "--runs", metavar="FOLDER", callback=options.local, help="Write each weighting's TREC run here."
)
@options.output_format
@_judged.dataset()
def command(path: str, dataset: Dataset, runs: str | None, format: str, **request: Any) -> None:
    """Measure weightings on judged queries, and test each against the first.

    \b
    Examples:
      termspace evaluate scifact/ --stemmer english -w bm25 -w tfidf
      termspace evaluate news.idx --queries topics --qrels qrels -m AP --runs runs/
    """
    result = evaluate(*dataset, **request)
    columns: dict[str, Any] = {"weighting": list(map(str, result.weightings))}
    for name, means in result.means.items():
        columns |= {name: means, f"p({name})": result.p_values[name]}
    if runs is not None:
        _write_runs(Path(runs), dataset, result, request["k"])
    _judged.write(result, columns, format)


def _write_runs(folder: Path, dataset: Dataset, result: Comparison, k: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore", category=JudgmentWarning):  # given once already
        experiment = Experiment(*dataset)
    ids, positions = experiment.searcher.numbering.ids, range(len(result.query_ids))
    for number, model in enumerate(result.weightings, 1):
        # Numbered, since lnc and Lnc are one name to some file systems.
        tag = f"{number}-" + re.sub(r"[^\w.+=]+", "_", str(model))[:100]
        found = experiment.search(model, k, positions)
        batch = (Hits(ids(numbers), scores) for _, numbers, scores in found)
        write_run(folder / f"{tag}.run", result.query_ids, batch, tag)
    output.say(f"wrote {output.counted(len(result.weightings), 'run')} to {folder}")
