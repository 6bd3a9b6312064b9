"""`termspace cluster`."""

import click

from termspace.analysis import Analyzer
from termspace.cli import options, output, sources
from termspace.similarity.clusters import Clusters
from termspace.weighting import Weighting


@click.command()
@click.argument("path", metavar="INDEX_OR_SOURCE")
@click.argument("n", type=click.IntRange(1))
@click.option("--labels", is_flag=True, help="List each document with its cluster.")
@click.option("--terms", type=click.IntRange(0), default=8, help="Top terms for each cluster.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Of the random starts.")
@click.option("--restarts", type=click.IntRange(1), help="Keep the best of this many starts.")
@options.weighting
@options.output_format
@options.threads
@options.analyzer
@options.reading
def command(
    path: str,
    n: int,
    labels: bool,
    terms: int,
    seed: int,
    restarts: int | None,
    weighting: Weighting | None,
    format: str,
    threads: int | None,
    analyzer: Analyzer | None,
    reading: sources.ReadOptions,
) -> None:
    """Group documents into N clusters by topic.

    Shows each cluster's size, most typical document and top terms, from the largest.

    \b
    Examples:
      termspace cluster tickets.csv 12 --stopwords english
      termspace cluster articles.idx 50 --labels --format csv > topics.csv
    """
    index = sources.open_index(path, reading, analyzer, threads)
    clusters = index.cluster(n, seed=seed, restarts=restarts, terms=terms, weighting=weighting)
    output.write_table(_documents(clusters) if labels else _summary(clusters, format), format)


def _documents(clusters: Clusters) -> output.Table:
    cosines = clusters.cosines.astype("float32")
    return {"id": clusters.ids, "cluster": clusters.labels, "cosine": cosines}


def _summary(clusters: Clusters, format: str) -> output.Table:
    as_lists = format.startswith("json")
    return {
        "cluster": list(range(len(clusters))),
        "documents": clusters.sizes,
        "typical": [clusters.members(each)[0] for each in range(len(clusters))],
        "terms": clusters.terms if as_lists else [", ".join(terms) for terms in clusters.terms],
    }
