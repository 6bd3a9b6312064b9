"""`termspace upgrade`."""

import click

from termspace.cli import options, output, sources
from termspace.index import Index
from termspace.indexing.settings import DEFAULT_MEMORY


@click.command()
@click.argument("path", metavar="INDEX")
@options.positions
@options.memory
@options.threads
def command(path: str, positions: bool, memory: int | None, threads: int | None) -> None:
    """Rebuild an index from its stored text.

    It gains today's rules for words, and what phrases, prefixes and fields need. Its ids, metadata
    and weighting stay. The old index serves until the new one is whole.

    \b
    Example:
      termspace upgrade articles.idx
    """
    sources.check_saved(path)
    budget = memory * 10**6 if memory else DEFAULT_MEMORY
    Index.upgrade(path, positions=positions, memory=budget, threads=threads)
    output.say(f"upgraded {path}")
