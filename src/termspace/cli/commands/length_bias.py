"""`termspace length-bias`."""

from typing import Any

import click

from termspace.cli import options
from termspace.cli.commands import _judged
from termspace.evaluation import Dataset, length_bias
from termspace.evaluation.lengths import BEFORE_AND_AFTER
from termspace.weighting import Weighting


@click.command()
@_judged.weightings
@click.option("--buckets", type=click.IntRange(1), default=10, metavar="N", help="Of length: 10.")
@click.option(
    "-k", type=click.IntRange(1), metavar="N", help="Hits for each query: as many as are relevant."
)
@click.option(
    "-o", "--plot", metavar="FILE", callback=options.local, help="Draw it, as .png, .svg or .pdf."
)
@options.output_format
@_judged.dataset()
def command(
    path: str,
    dataset: Dataset,
    weightings: list[Weighting] | None,
    plot: str | None,
    format: str,
    **request: Any,
) -> None:
    """Compare the lengths of retrieved documents with those of relevant ones.

    Without -w, it shows the cosine before and after pivoting.

    \b
    Example:
      termspace length-bias vaswani/ --stemmer english -o bias.png
    """
    result = length_bias(*dataset, weightings or BEFORE_AND_AFTER, **request)
    if plot is not None:
        result.plot(plot)
    columns = {
        "median_length": result.lengths,
        "documents": result.documents,
        "relevant": result.relevant,
        **{str(model): shares for model, shares in result.retrieved.items()},
    }
    _judged.write(result, {name: values.tolist() for name, values in columns.items()}, format)
