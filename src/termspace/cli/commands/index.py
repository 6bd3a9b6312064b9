"""`termspace index`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from termspace.analysis import Analyzer
from termspace.cli import options, output, sources
from termspace.cli.arrival import Arrival
from termspace.cli.origin import Origin, choices
from termspace.index import Index
from termspace.indexing.building import DEFAULT_MEMORY
from termspace.readers import Batch
from termspace.storage.layout import MANIFEST
from termspace.weighting import Weighting


@click.command()
@click.argument("source")
@options.new_index
@click.option("--store/--no-store", default=True, help="Keep texts, for snippets. On by default.")
@click.option(
    "--field",
    "weights",
    type=options.PAIR,
    multiple=True,
    metavar="COLUMN=WEIGHT",
    help="A column of text whose words count WEIGHT times. Repeatable.",
)
@click.option(
    "--memory", type=click.IntRange(128), metavar="MB", help="For the build to use: 1000."
)
@options.weighting
@options.analyzer
@options.reading
@options.threads
def command(
    source: str,
    path: str,
    overwrite: bool,
    store: bool,
    weights: tuple[tuple[str, str], ...],
    memory: int | None,
    weighting: Weighting | None,
    analyzer: Analyzer | None,
    reading: sources.Reading,
    threads: int | None,
) -> None:
    """Index a file, a folder or standard input (-).

    \b
    Examples:
      termspace index notes/ -o notes.idx --stemmer english
      termspace index books.csv -o books.idx --id isbn --metadata year
      termspace index books.csv -o books.idx --field title=3 --field blurb=1
    """
    start = perf_counter()
    if not overwrite and Path(path, MANIFEST).exists():  # before the source is opened
        raise FileExistsError(f"{path}: an index is already there; pass --overwrite to replace it")
    fields, notes = _fields(weights, reading), dict[str, Any]()
    origin = Origin(Path(path), choices(reading))

    def noted(batches: Iterable[Batch]) -> Iterator[Batch]:
        yield from map(Arrival(origin, source, reading).named, batches)
        origin.text_columns = documents.columns.text or None
        notes.update(origin.notes())

    with sources.reading_batches(source, reading.with_fields(fields)) as (documents, batches):
        index = Index.build(
            path,
            **sources.side_by_side(noted(batches), fields),
            overwrite=overwrite,
            notes=notes,
            analyzer=analyzer,
            weighting=weighting,
            fields=fields,
            store=store,
            memory=memory * 10**6 if memory else DEFAULT_MEMORY,
            threads=threads,
        )
    count = output.counted(len(index), "document")
    output.say(f"indexed {count} into {path} in {perf_counter() - start:.1f} s")


def _fields(
    weights: tuple[tuple[str, str], ...], reading: sources.Reading
) -> dict[str, int] | None:
    """With any --field, each --text column is a field of weight 1."""
    for name, weight in weights:
        if not weight.isdecimal():
            raise click.UsageError(f"--field {name} needs a whole number, not {weight!r}.")
    plain = dict.fromkeys(reading.given.get("text", ()), 1)
    return plain | {name: int(weight) for name, weight in weights} if weights else None
