"""`termspace combine`."""

from pathlib import Path

import click

from termspace.cli import options, output, sources
from termspace.cli.origin import Origin
from termspace.index import Index


@click.command()
@click.argument("paths", metavar="INDEX...", nargs=-1, required=True)
@options.new_index
@click.option("--renumber", is_flag=True, help="Number default ids on from one index to the next.")
def command(paths: tuple[str, ...], path: str, overwrite: bool, renumber: bool) -> None:
    """Save several indexes as one.

    It scores as if their documents had been indexed together. Errors count the indexes from 0.

    \b
    Example:
      termspace combine 2023.idx 2024.idx -o all.idx
    """
    parts = [sources.open_saved(each) for each in paths]
    index = Index.combine(parts, renumber=renumber)
    origins = list(map(Origin.of, parts, paths))
    origin = Origin(Path(path), origins[0].reading, text_columns=origins[0].text_columns)
    for each in origins:
        origin.absorb(each)
    index.notes |= origin.notes() | {"sources": None}  # no one list of sources makes it now
    index.save(path, overwrite=overwrite)
    output.say(f"combined {output.counted(len(index), 'document')} into {path}")
