"""`termspace index`."""

from time import perf_counter

import click

from termspace.analysis import Analyzer
from termspace.cli import options, origin, output, sources
from termspace.index import Index
from termspace.index.building import DEFAULT_MEMORY
from termspace.weighting import Weighting


@click.command()
@click.argument("source")
@click.option("-o", "--output", "path", required=True, metavar="INDEX", help="The folder to write.")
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
    store: bool,
    weights: tuple[tuple[str, str], ...],
    memory: int | None,
    weighting: Weighting | None,
    analyzer: Analyzer | None,
    reading: sources.Reading,
    threads: int | None,
) -> None:
    """Index a file, a folder or standard input (-).

    An index that is already at INDEX is replaced, once the new one is whole.

    \b
    Examples:
      termspace index notes/ -o notes.idx --stemmer english
      termspace index books.csv -o books.idx --id isbn --metadata year
      termspace index books.csv -o books.idx --field title=3 --field blurb=1
    """
    start = perf_counter()
    fields, tally = _fields(weights, reading), origin.Tally()
    with sources.reading_batches(source, reading.with_fields(fields)) as batches:
        index = Index.build(
            path,
            **sources.side_by_side(tally.watch(batches), fields),
            analyzer=analyzer,
            weighting=weighting,
            fields=fields,
            store=store,
            memory=memory * 10**6 if memory else DEFAULT_MEMORY,
            threads=threads,
        )
    origin.remember(index, reading=origin.choices(reading), numbered=tally.all_numbered)
    index.save()
    documents = output.counted(len(index), "document")
    output.say(f"indexed {documents} into {path} in {perf_counter() - start:.1f} s")


def _fields(
    weights: tuple[tuple[str, str], ...], reading: sources.Reading
) -> dict[str, int] | None:
    """With any --field, each --text column is a field of weight 1."""
    for name, weight in weights:
        if not weight.isdecimal():
            raise click.UsageError(f"--field {name} needs a whole number, not {weight!r}.")
    plain = dict.fromkeys(reading.given.get("text", ()), 1)
    return plain | {name: int(weight) for name, weight in weights} if weights else None
