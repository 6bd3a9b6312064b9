"""`termspace tune`."""

from typing import Any

import click

from termspace.cli import options, output, sources
from termspace.cli.commands import _judged
from termspace.evaluation import Dataset, tune
from termspace.weighting.names import describe


@click.command()
@_judged.weightings
@click.option("-m", "--measure", default="AP", help="What to maximise: AP.")
@click.option("--folds", type=click.IntRange(2), default=5, metavar="N", help="Of queries: 5.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Deals the folds.")
@_judged.depth
@click.option("--save", is_flag=True, help="Make the winner the saved index's default.")
@options.output_format
@_judged.dataset()
def command(path: str, dataset: Dataset, save: bool, format: str, **request: Any) -> None:
    """Find the best weighting for judged queries, with a cross-validated figure.

    Without -w, it searches a grid over five models.

    \b
    Examples:
      termspace tune cranfield/ --stemmer english -w lnc.ltc:slope=0.4:1:0.05
      termspace tune news.idx --queries topics --qrels qrels --save
    """
    if save and not sources.is_index(path):
        raise click.UsageError("--save needs a saved index; `termspace index` makes one.")
    if save and any("own" in describe(model) for model in request["weightings"] or ()):
        raise click.UsageError("--save takes no model of your own: an index holds no code.")
    result = tune(*dataset, **request)
    record = {
        "best": str(result.best),
        "measure": result.measure,
        "cross_validated": result.cross_validated,
        "default": str(result.baseline),
        "untuned": result.untuned,
        "p": result.p_value,
    }
    if save:
        dataset.index.weighting = result.best
        dataset.index.save()
        output.say(f"the default weighting of {path} is now {result.best}")
    _judged.write(result, {name: [value] for name, value in record.items()}, format)
