"""`termspace search`."""

import re
import sys
from collections.abc import Iterator
from itertools import chain, islice, tee
from operator import itemgetter
from typing import Any

import click

from termspace._batches import chunked
from termspace.analysis import Analyzer
from termspace.cli import options, sources, where
from termspace.cli.results import Results, check_shown
from termspace.errors import ReadError
from termspace.index import Index

_EXPANDED_AT_ONCE = 1024
_FOR_QUERIES_TOO = ("encoding", "quoting", "sheet")
_QUERY_FLAGS = {
    "--id": "--query-id",
    "--text": "--query-text",
    "--input-format": "--queries-format",
}
_FLAG = re.compile(rf"(?<= )(?:{'|'.join(_QUERY_FLAGS)})\b")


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
    help="snippet, text or a metadata field. Repeatable.",
)
@click.option("--explain", is_flag=True, help="Show each term's part in each score.")
@click.option("--feedback", is_flag=True, help="Expand each query from its best hits.")
@click.option(
    "--feedback-method", type=click.Choice(["rocchio", "rm3"]), help="By default, rocchio."
)
@click.option("--queries", metavar="FILE", help="Search for each query of a file, or of -.")
@click.option("--queries-format", metavar="FORMAT", help="If not told by its suffix or first line.")
@click.option("--query-id", type=options.TEXT, metavar="COLUMN", help="The column of queries' ids.")
@click.option(
    "--query-text", type=options.TEXT, metavar="COLUMN", multiple=True, help="And of their text."
)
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
    queries_format: str | None,
    query_id: str | None,
    query_text: tuple[str, ...],
    format: str,
    analyzer: Analyzer | None,
    reading: sources.Reading,
    threads: int | None,
    **request: Any,
) -> None:
    """Search a saved index, or files directly.

    A query is plain words, with no syntax.

    \b
    Examples:
      termspace search notes/ "photosynthesis in the leaf"
      termspace search books.idx whales --where 'year<1900' --show year
      termspace search books.idx --queries topics.tsv -k 1000 -w bm25 -f trec
    """
    _check_usage(path, words, queries, format, bool(show or explain))
    as_cards = format == "table" and queries is None
    if sources.is_index(path):
        _refuse_reader_options(path, reading, queries)
    if queries is None:
        pairs = iter([("1", " ".join(words))])
    else:
        layout = {key: reading.given[key] for key in _FOR_QUERIES_TOO if key in reading.given}
        pairs = _read_queries(
            queries, format=queries_format, id=query_id, text=query_text, **layout
        )
        # Begin now, so that a wrong file is reported before a source is indexed.
        pairs = chain([next(pairs)], pairs)
    fields = [each.field for each in conditions] + [n for n in show if n not in ("snippet", "text")]
    store = as_cards or not {"snippet", "text"}.isdisjoint(show)
    index = sources.open_index(path, reading.with_metadata(fields), analyzer, threads, store=store)
    request |= {
        "where": where.mapping(conditions, index._state.metadata_kinds),
        "require": " ".join(require) or None,
        "exclude": " ".join(exclude) or None,
    }
    shown = check_shown(index, show, snippet=as_cards)
    results = Results(index, shown, explain, request["weighting"])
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


def _refuse_reader_options(path: str, reading: sources.Reading, queries: str | None) -> None:
    """Ignored in silence, `--text title` would seem to search only titles."""
    if reading.given.keys() - (_FOR_QUERIES_TOO if queries else ()):
        raise click.UsageError(f"{path} is an index, so options for reading a source do not apply.")


def _read_queries(path: str, **settings: Any) -> Iterator[tuple[str, str]]:
    from termspace.readers import read_queries

    try:
        pairs = read_queries(path, **settings)
        yield next(pairs)
        yield from pairs
    except StopIteration:
        raise ValueError(f"{path}: no queries") from None
    except ReadError as error:  # readers name the options for documents
        raise ReadError(_FLAG.sub(lambda flag: _QUERY_FLAGS[flag[0]], str(error))) from error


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
