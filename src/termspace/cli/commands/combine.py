"""`termspace combine`."""

import click

from termspace.cli import output, sources
from termspace.index import Index


@click.command()
@click.argument("paths", metavar="INDEX...", nargs=-1, required=True)
@click.option("-o", "--output", "path", required=True, metavar="INDEX", help="The folder to write.")
@click.option("--renumber", is_flag=True, help="Number default ids on from one index to the next.")
def command(paths: tuple[str, ...], path: str, renumber: bool) -> None:
    """Save several indexes as one.

    It scores as if their documents had been indexed together. Errors count the indexes from 0.

    \b
    Example:
      termspace combine 2023.idx 2024.idx -o all.idx
    """
    index = Index.combine([sources.open_saved(each, None) for each in paths], renumber=renumber)
    index.save(path)
    output.say(f"combined {output.counted(len(index), 'document')} into {path}")
