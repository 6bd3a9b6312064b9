"""`termspace compact`."""

import click

from termspace.cli import options, output, sources


@click.command()
@click.argument("path", metavar="INDEX")
@options.threads
def command(path: str, threads: int | None) -> None:
    """Purge an index's folder of deleted documents.

    It merges segments, and removes what deleted or replaced documents and unfinished builds left
    behind. Results stay the same.

    \b
    Example:
      termspace delete articles.idx 17 && termspace compact articles.idx
    """
    index = sources.open_saved(path, threads)
    index.compact()
    index.save()
    output.say(f"compacted {path}: {output.counted(len(index), 'document')}")
