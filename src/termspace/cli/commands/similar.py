"""`termspace similar`."""

import click
import numpy as np

from termspace.analysis import Analyzer
from termspace.cli import options, output, sources
from termspace.cli.texts import texts_flag, texts_of
from termspace.weighting import Weighting


@click.command()
@click.argument("path", metavar="INDEX_OR_SOURCE")
@click.argument("document", metavar="ID", type=options.TEXT)
@click.option("-k", type=click.IntRange(0), default=10, metavar="N", help="Documents to give: 10.")
@click.option("--min-score", type=click.FloatRange(0, 1), help="The least cosine.")
@texts_flag
@options.output_format
@options.weighting
@options.analyzer
@options.reading
@options.threads
def command(
    path: str,
    document: str,
    k: int,
    min_score: float | None,
    texts: bool,
    format: str,
    weighting: Weighting | None,
    analyzer: Analyzer | None,
    reading: sources.ReadOptions,
    threads: int | None,
) -> None:
    """List the documents most like one of them, by cosine.

    \b
    Examples:
      termspace similar notes/ leaf.txt
      termspace similar articles.idx 42 -k 5 --show-text
    """
    index = sources.open_index(path, reading, analyzer, threads, store=texts)
    [id] = sources.typed_ids(index, [document])
    hits = index.similar(id, k, weighting=weighting, min_score=min_score)
    table = {"rank": np.arange(1, len(hits) + 1), "id": hits.ids, "score": hits.scores}
    output.write_table(table | ({"text": texts_of(index, hits.ids)} if texts else {}), format)
