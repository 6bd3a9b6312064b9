"""`termspace join`."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import click
import numpy as np

from termspace._base.batches import chunked
from termspace.analysis import Analyzer
from termspace.cli import options, output, sources
from termspace.cli.reports import report
from termspace.cli.texts import texts_flag, texts_of
from termspace.index import Index

_JOINED_AT_ONCE = 1 << 14


@click.command()
@click.argument("left", metavar="LEFT")
@click.argument("right", metavar="RIGHT")
@click.option("-k", type=click.IntRange(0), default=1, metavar="N", help="Matches for each: 1.")
@click.option("--min-score", type=click.FloatRange(0, 1), help="The least cosine of a match.")
@click.option("--left-id", type=options.TEXT, metavar="COLUMN", help="In place of --id, for LEFT.")
@click.option(
    "--left-text", type=options.TEXT, metavar="COLUMN", multiple=True, help="And of --text."
)
@click.option("--left-encoding", metavar="NAME", help="And of --encoding.")
@click.option("--left-format", metavar="FORMAT", help="And of --input-format.")
@texts_flag
@options.output_format
@options.weighting
@options.analyzer
@options.reading
@options.threads
def command(
    left: str,
    right: str,
    texts: bool,
    format: str,
    analyzer: Analyzer | None,
    reading: sources.ReadOptions,
    threads: int | None,
    **request: Any,
) -> None:
    """Match each record of LEFT to its nearest in RIGHT, by cosine.

    LEFT is a source, and RIGHT a source or a saved index. For names and products, use
    --char-ngrams 3 -w ltc.ltc.

    \b
    Examples:
      termspace join orders.csv catalogue.csv --text name --char-ngrams 3 --show-text
      termspace join new.csv articles.idx -k 3 --min-score 0.5 -f csv
    """
    if left == right == "-":
        raise click.UsageError("Standard input can give LEFT or RIGHT, not both.")
    if sources.is_index(left):
        raise click.UsageError(f"{left} is a saved index, which only RIGHT can be.")
    own = {name: request.pop(f"left_{name}") for name in ("id", "text", "encoding", "format")}
    documents = reading.documents(left, **{name: value for name, value in own.items() if value})
    records = chain.from_iterable(
        zip(batch.ids, batch.texts, strict=True) for batch in documents.batches()
    )
    # Read at once, so that a wrong file is reported before the other is indexed.
    first = next(records, None)
    if first is None:
        raise ValueError(f"{left}: no documents")
    for_left = [name for name in reading.given if not own.get(name)]
    index = sources.open_index(right, reading, analyzer, threads, store=texts, used=for_left)
    names = ["left", "right", "score"] + ["left_text", "right_text"] * texts
    output.write_tables(names, _tables(index, chain([first], records), texts, request), format)
    report(documents, "list_skipped" in reading.given)


def _tables(
    index: Index, records: Iterator[tuple[str, str]], texts: bool, request: dict[str, Any]
) -> Iterator[output.Table]:
    unmatched = 0
    for chunk in chunked(records, _JOINED_AT_ONCE):
        ids, given = np.array(chunk, object).T
        matches = index.join(given, **request)
        unmatched += len(chunk) - len(np.unique(matches.left))
        table = {"left": ids[matches.left], "right": matches.right, "score": matches.scores}
        yield table | {
            "left_text": given[matches.left],
            "right_text": texts_of(index, matches.right) if texts else None,
        }
    if unmatched:
        output.say(f"no match for {output.counted(unmatched, 'record')}")
