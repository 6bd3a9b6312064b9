"""`termspace search`."""

import sys
from collections.abc import Iterator
from itertools import chain, islice, tee
from operator import itemgetter
from typing import Any

import click

from termspace._base.batches import chunked
from termspace.analysis import Analyzer
from termspace.cli import locations, options, sources, where
from termspace.cli import queries as query_files
from termspace.cli.results import Results, check_shown
from termspace.index import Index

_EXPANDED_AT_ONCE = 1024


@click.command()
@click.argument("path", metavar="INDEX_OR_SOURCE")
@click.argument("words", metavar="[QUERY]...", nargs=-1, type=options.TEXT)
@click.option("-k", type=click.IntRange(0), default=10, metavar="N", help="Hits to give: 10.")
@click.option(
    "--where",
    "conditions",
    type=options.Parsed("condition", where.parse),
    multiple=True,
    help="Such as lang=en or 'year>=2020'. Repeatable.",
)
@click.option("--require", type=options.TEXT, multiple=True, help="Words that a hit must hold.")
@click.option("--exclude", type=options.TEXT, multiple=True, help="Words that it must not.")
@click.option("--min-score", type=float, help="The least score of a hit.")
@click.option(
    "--show",
    type=options.TEXT,
    multiple=True,
    metavar="WHAT",
    help="snippet, text, location or a metadata field. Repeatable.",
)
@click.option("--explain", is_flag=True, help="Show each term's part in each score.")
@click.option("--feedback", is_flag=True, help="Expand each query from its best hits.")
@click.option(
    "--feedback-method", type=click.Choice(["rocchio", "rm3"]), help="By default, rocchio."
)
@click.option("--queries", metavar="FILE", help="Search for each query of a file, or of -.")
@options.query_layout
@options.formats("trec")
@options.weighting
@options.analyzer
@options.reading
@options.threads
def command(
    path: str,
    words: tuple[str, ...],
    k: int,
    conditions: tuple[where.Condition, ...],
    require: tuple[str, ...],
    exclude: tuple[str, ...],
    show: tuple[str, ...],
    explain: bool,
    feedback: bool,
    feedback_method: str | None,
    queries: str | None,
    query_layout: dict[str, Any],
    format: str,
    analyzer: Analyzer | None,
    reading: sources.ReadOptions,
    threads: int | None,
    **request: Any,
) -> None:
    """Search a saved index, or files directly.

    A query is plain words, with no syntax.

    \b
    Examples:
      termspace search notes/ "photosynthesis in the leaf"
      termspace search books.idx whales --where 'year<1900' --show year
      termspace search books.idx --queries topics.tsv -k 1000 -w tfidf -f trec
    """
    _check_usage(path, words, queries, format, bool(show or explain))
    as_cards = format == "table" and queries is None
    if queries is None:
        pairs = iter([("1", " ".join(words))])
    else:
        pairs = query_files.read(queries, reading, **query_layout)
    fields = [each.field for each in conditions] + [n for n in show if n not in ("snippet", "text")]
    store = as_cards or not {"snippet", "text", "location"}.isdisjoint(show)
    used = query_files.SHARED_OPTIONS if queries else ()
    index = sources.open_index(
        path,
        reading,
        analyzer,
        threads,
        store=store,
        positions=True,
        metadata=fields,
        used=used,
        stand_in=request["weighting"],
    )
    request |= {
        "where": where.mapping(conditions, index.searcher()),
        "require": " ".join(require) or None,
        "exclude": " ".join(exclude) or None,
    }
    shown = check_shown(index, show, snippet=as_cards)
    results = Results(
        index, shown, explain, request["weighting"], locations.moved_roots(index, path)
    )
    batches = _search(
        index, pairs, k, feedback_method or ("rocchio" if feedback else None), request
    )
    if as_cards:
        results.write_cards(next(batches)[1][0])
    else:
        results.write_rows(batches, format, numbered=queries is not None or format == "trec")


def _check_usage(
    path: str, words: tuple[str, ...], queries: str | None, format: str, detailed: bool
) -> None:
    if bool(words) == (queries is not None):
        raise click.UsageError("Give either a query or --queries FILE.")
    if path == queries == "-":
        raise click.UsageError("Standard input can give the documents or the queries, not both.")
    if format == "trec" and detailed:
        raise click.UsageError("A TREC run has no column for --show or --explain.")


def _search(
    index: Index,
    pairs: Iterator[tuple[str, str]],
    k: int,
    feedback: str | None,
    request: dict[str, Any],
) -> Iterator[tuple[list[str], Any]]:
    """Runs of queries' ids, each with its batch of hits."""
    for_ids, for_texts = tee(pairs)
    ids = map(itemgetter(0), for_ids)
    queries: Iterator[Any] = map(itemgetter(1), for_texts)
    if feedback:
        # --min-score is for the final scores, which are on another scale than the first pass's.
        first_pass: dict[str, Any] = request | {"min_score": None}
        queries = chain.from_iterable(
            index.expand_batch(chunk, feedback, **first_pass)
            for chunk in chunked(queries, _EXPANDED_AT_ONCE)
        )
    # A bar would be torn by results on the same terminal.
    progress = False if sys.stdout.isatty() else None
    for batch in index.search_stream(queries, k, progress=progress, **request):
        yield list(islice(ids, len(batch))), batch
