"""`termspace duplicates`."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import click
import numpy as np

from termspace.analysis import Analyzer
from termspace.cli import options, output, sources
from termspace.cli.texts import texts_flag, texts_of
from termspace.errors import TooManyPairsError
from termspace.index import Index
from termspace.similarity.duplicates import Pairs


@click.command()
@click.argument("path", metavar="INDEX_OR_SOURCE")
@click.option(
    "-t",
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.8,
    help="The least cosine of a pair: 0.8.",
)
@click.option("--groups", is_flag=True, help="Give the groups that the pairs connect.")
@click.option("--stream", is_flag=True, help="Write pairs as found, unsorted, however many.")
@texts_flag
@options.output_format
@options.weighting
@options.analyzer
@options.reading
@options.threads
def command(
    path: str,
    groups: bool,
    stream: bool,
    texts: bool,
    format: str,
    analyzer: Analyzer | None,
    reading: sources.ReadOptions,
    threads: int | None,
    **request: Any,
) -> None:
    """Find every pair of nearly equal documents, the most alike first.

    \b
    Examples:
      termspace duplicates notes/ --threshold 0.9
      termspace duplicates firms.csv --text name --char-ngrams 3 --groups --show-text
    """
    if groups and stream:
        raise click.UsageError("Give --groups or --stream, not both.")
    index = sources.open_index(path, reading, analyzer, threads, store=texts)
    if groups:
        output.write_table(_members(index, index.duplicate_groups(**request), texts), format)
        return
    names = ["left", "right", "score"] + ["left_text", "right_text"] * texts
    tables = (_rows(index, pairs, texts) for pairs in _pairs(index, stream, request))
    output.write_tables(names, tables, format)


def _pairs(index: Index, stream: bool, request: dict[str, Any]) -> Iterable[Pairs]:
    if stream:
        return index.iter_near_duplicates(**request)
    try:
        return [index.near_duplicates(**request)]
    except TooManyPairsError:
        raise ValueError(
            "too many pairs to sort in memory; use --stream, --groups or a higher --threshold"
        ) from None


def _rows(index: Index, pairs: Pairs, texts: bool) -> output.Table:
    table: dict[str, Any] = {"left": pairs.left, "right": pairs.right, "score": pairs.scores}
    if texts:
        table |= {f"{side}_text": texts_of(index, table[side]) for side in ("left", "right")}
    return table


def _members(index: Index, groups: list[list[Any]], texts: bool) -> output.Table:
    ids = list(chain.from_iterable(groups))
    table = {"group": np.arange(1, len(groups) + 1).repeat(list(map(len, groups))), "id": ids}
    return table | ({"text": texts_of(index, ids)} if texts else {})
