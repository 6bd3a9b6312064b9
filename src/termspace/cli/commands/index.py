"""`termspace index`."""

from pathlib import Path
from time import perf_counter

import click

from termspace.analysis import Analyzer
from termspace.cli import options, output, sources
from termspace.cli.recipe import build
from termspace.indexing.settings import DEFAULT_MEMORY
from termspace.storage.layout import MANIFEST
from termspace.weighting import Weighting


@click.command()
@click.argument("paths", metavar="SOURCE...", nargs=-1, required=True)
@options.new_index
@click.option("--store/--no-store", default=True, help="Keep texts, for snippets. On by default.")
@options.positions
@click.option(
    "--field",
    "weights",
    type=options.PAIR,
    multiple=True,
    metavar="COLUMN=WEIGHT",
    help="A column of text whose words count WEIGHT times. Repeatable.",
)
@options.memory
@options.weighting
@options.analyzer
@options.reading
@options.threads
def command(
    paths: tuple[str, ...],
    path: str,
    overwrite: bool,
    store: bool,
    positions: bool,
    weights: tuple[tuple[str, str], ...],
    memory: int | None,
    weighting: Weighting | None,
    analyzer: Analyzer | None,
    reading: sources.ReadOptions,
    threads: int | None,
) -> None:
    """Index files and folders, or standard input (-).

    A folder gives its text, Markdown, HTML, code, PDF and Word files. `termspace sync` then keeps
    the index in step with it.

    \b
    Examples:
      termspace index notes/ -o notes.idx --stemmer english
      termspace index src/ docs/ -o project.idx --exclude-files '*.min.js'
      termspace index books.csv -o books.idx --id isbn --metadata year
      termspace index books.csv -o books.idx --field title=3 --field blurb=1
    """
    start = perf_counter()
    if not overwrite and Path(path, MANIFEST).exists():  # before the source is opened
        raise FileExistsError(f"{path}: an index is already there; pass --overwrite to replace it")
    index = build(
        path,
        paths,
        reading,
        _fields(weights, reading),
        kept_notes={},
        overwrite=overwrite,
        analyzer=analyzer,
        weighting=weighting,
        store=store,
        positions=positions,
        memory=memory * 10**6 if memory else DEFAULT_MEMORY,
        threads=threads,
    )
    count = output.counted(len(index), "document")
    output.say(f"indexed {count} into {path} in {perf_counter() - start:.1f} s")


def _fields(
    weights: tuple[tuple[str, str], ...], reading: sources.ReadOptions
) -> dict[str, int] | None:
    """With any --field, each --text column is a field of weight 1."""
    for name, weight in weights:
        if not weight.isdecimal():
            raise click.UsageError(f"--field {name} needs a whole number, not {weight!r}.")
    plain = dict.fromkeys(reading.given.get("text", ()), 1)
    return plain | {name: int(weight) for name, weight in weights} if weights else None
