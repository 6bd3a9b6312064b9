"""`termspace search`."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, tee
from operator import itemgetter
from typing import Any

import click

import termspace
from termspace._base.batches import chunked
from termspace.analysis import Analyzer
from termspace.cli import locations, options, output, sources, where
from termspace.cli import queries as query_files
from termspace.cli.results import Results, check_shown, write_counts
from termspace.index import Index
from termspace.query.kinds import is_plain
from termspace.search.hits import ListedBatch

_EXPANDED_AT_ONCE = 1024
_WITH_FIELDS = "an index built with fields, as by `termspace index --field title=3 --field text=1`"


def _field_weight(text: str) -> tuple[str, float]:
    name, weight = options.pair(text)
    return name, float(weight)


def _complete_field(context: click.Context, option: click.Parameter, start: str) -> list[str]:
    names = ["snippet", "text", "location"] if option.name == "show" else []
    # While an option lacks its value, click leaves the arguments unparsed.
    path = context.params.get("path") or next(iter(context.args), "")
    with suppress(ValueError, OSError):
        names += sources.open_saved(path).searcher().metadata_kinds
    return [name for name in names if name.startswith(start) and name.isidentifier()]


_field_option = partial(click.option, metavar="FIELD", shell_complete=_complete_field)


@click.command()
@click.argument("path", metavar="INDEX_OR_SOURCE")
@click.argument("words", metavar="[QUERY]...", nargs=-1, type=options.TEXT)
@click.option("-k", type=click.IntRange(0), default=10, metavar="N", help="Hits to give: 10.")
@click.option(
    "--where",
    "conditions",
    type=options.Parsed("condition", where.parse),
    multiple=True,
    help="Such as lang=en, 'year>=2020' or path^=notes/. Repeatable.",
)
@click.option("--require", type=options.TEXT, multiple=True, help="Words that a hit must hold.")
@click.option("--exclude", type=options.TEXT, multiple=True, help="Words that it must not.")
@click.option("--min-score", type=float, help="The least score of a hit.")
@click.option(
    "--syntax/--plain",
    default=None,
    help="Whether quotes, +, - and the rest have a meaning. By default they do, but not in a file.",
)
@click.option("--all", "needs_all", is_flag=True, help="A hit must hold every word.")
@click.option("--prefix", is_flag=True, help="Complete the last word.")
@click.option("--typos", is_flag=True, help="Allow one or two edits in longer words.")
@click.option("--proximity", is_flag=True, help="Reward words that stand together.")
@click.option(
    "--field",
    "field_weights",
    type=options.Parsed("weight", _field_weight),
    multiple=True,
    metavar="NAME=WEIGHT",
    help="Another weight for a text field of the index; 0 leaves it out. Repeatable.",
)
@click.option("--offset", type=click.IntRange(0), metavar="N", help="Hits to pass over.")
@_field_option("--sort", multiple=True, help="Or -FIELD, to descend. Repeatable.")
@_field_option("--group-by", help="Keep the best hits of each of its values.")
@click.option("--per-group", type=click.IntRange(1), metavar="N", help="How many of those: 1.")
@click.option("--count", is_flag=True, help="Give the number of matches, in place of hits.")
@_field_option("--facet", "facets", multiple=True, help="Count the matches by its values.")
@_field_option(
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
    syntax: bool | None,
    needs_all: bool,
    prefix: bool,
    typos: bool,
    field_weights: tuple[tuple[str, float], ...],
    offset: int | None,
    sort: tuple[str, ...],
    group_by: str | None,
    per_group: int | None,
    count: bool,
    facets: tuple[str, ...],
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

    A query may have "phrases", +required and -excluded words, AND, OR, NOT, brackets, field:word,
    pre* and typo~.

    \b
    Examples:
      termspace search notes/ "photosynthesis in the leaf"
      termspace search books.idx whales --where 'year<1900' --show year
      termspace search books.idx --queries topics.tsv -k 1000 -w tfidf -f trec
    """
    method = feedback_method or ("rocchio" if feedback else None)
    lists_all = bool(conditions or sort or group_by or count or facets) and not (method or explain)
    _check_usage(path, words, queries, lists_all)
    if format == "trec" and (show or explain or count or facets):
        raise click.UsageError(
            "A TREC run has no column for --show, --explain, --count or --facet."
        )
    if count and facets:
        raise click.UsageError("Give either --count or --facet.")
    if (needs_all or prefix or typos or syntax) and (syntax is False or method):
        raise click.UsageError(
            "--all, --prefix, --typos and --syntax go with neither --plain nor --feedback."
        )
    as_cards = format == "table" and queries is None
    if queries is None:
        pairs = iter([("1", " ".join(words))])
    else:
        pairs = query_files.read(queries, reading, **query_layout)
    fields = [each.field for each in conditions] + [n for n in show if n not in ("snippet", "text")]
    fields += [*facets, *(name.removeprefix("-") for name in sort), *filter(None, [group_by])]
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
    if field_weights and not index.fields:
        raise ValueError(f"--field needs {_WITH_FIELDS}")
    if words[1:] and not sources.is_index(path) and os.path.exists(words[0]):
        output.say(f"note: {words[0]} is taken as a word; to search several sources, index them")
    request |= {
        "where": where.mapping(conditions, index.searcher()),
        "fields": dict(field_weights) or None,
        "require": " ".join(require) or None,
        "exclude": " ".join(exclude) or None,
    }
    kinds = index.searcher().metadata_kinds
    layout: dict[str, Any] = {
        "offset": offset,
        "sort": [
            "-" * n.startswith("-") + where.field_named(n.removeprefix("-"), kinds) for n in sort
        ],
        "group_by": group_by and where.field_named(group_by, kinds),
        "per_group": per_group,
        "facets": [where.field_named(name, kinds) for name in facets],
    }
    layout = {name: value for name, value in layout.items() if value}
    k = 0 if count or facets else k
    read: Callable[[str], Any] = str
    if needs_all or prefix or typos:
        match: Any = "all" if needs_all else "any"
        read = partial(termspace.parse, match=match, prefix=prefix, typos=typos)
    elif not (queries or method) if syntax is None else syntax:
        read = partial(_parsed, index.analyzer)
    if read is not str:
        _note_false_fields(index, " ".join(words))
    if words or queries:
        typed = ((id, read(text)) for id, text in pairs)
        batches = _search(index, typed, k, method, request, layout)
    else:
        batches = iter([(["1"], ListedBatch([index.search(None, k, **request, **layout)]))])
    if count or facets:
        write_counts(batches, format, by_value=bool(facets), numbered=queries is not None)
        return
    scoring = {name: request[name] for name in ("weighting", "fields", "proximity")}
    shown = check_shown(index, show, snippet=as_cards)
    results = Results(index, shown, explain, scoring, locations.moved_roots(index, path))
    if queries is not None:
        results.write_rows(batches, format, numbered=True)
        return
    ids, batch = next(batches)
    if not as_cards:
        results.write_rows(iter([(ids, batch)]), format, numbered=format == "trec")
    elif batch[0]:
        results.write_cards(batch[0])
    if k and not batch[0]:
        offer = "" if offset else _offer(index, " ".join(words), read, request)
        if as_cards or offer:  # an empty table speaks for itself
            output.say(f"no hits past the first {offset:,}" if offset else f"no hits{offer}")


def _parsed(analyzer: Analyzer, typed: str) -> Any:
    """Most queries are only words, and then the parser need not be imported."""
    return typed if is_plain(typed, analyzer) else termspace.parse(typed)


def _note_false_fields(index: Index, typed: str) -> None:
    """Unless it is a text field, `name:value` is two words, though it looks like a filter."""
    if ":" not in typed:
        return
    for name in dict.fromkeys(re.findall(r"(\w+):[^\s:]", typed)):
        if name in (index.fields or ()):
            continue
        if name in index.searcher().metadata_kinds:
            output.say(f"note: {name}: is taken as a word; filter with --where {name}=VALUE")
        elif name in ("title", "text") and not index.fields:
            output.say(f"note: {name}: is taken as a word, since it needs {_WITH_FIELDS}")


def _offer(index: Index, typed: str, read: Callable[[str], Any], request: dict[str, Any]) -> str:
    try:
        mended = index.suggest(typed, **{n: request[n] for n in ("where", "require", "exclude")})
    except ValueError:  # the index keeps no whole words
        return ""
    helps = mended != typed and index.count(read(mended), **request)
    return f"; did you mean {mended!r}?" if helps else ""


def _check_usage(path: str, words: tuple[str, ...], queries: str | None, lists_all: bool) -> None:
    if bool(words) == (queries is not None) and (words or not lists_all):
        raise click.UsageError("Give either a query or --queries FILE.")
    if path == queries == "-":
        raise click.UsageError("Standard input can give the documents or the queries, not both.")


def _search(
    index: Index,
    pairs: Iterator[tuple[str, Any]],
    k: int,
    feedback: str | None,
    request: dict[str, Any],
    layout: dict[str, Any],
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
    for batch in index.search_stream(queries, k, progress=progress, **request, **layout):
        yield list(islice(ids, len(batch))), batch
