"""`termspace check`."""

import click

from termspace.cli import output, sources


@click.command()
@click.argument("path", metavar="INDEX")
def command(path: str) -> None:
    """Verify an index, and exit with 1 if it is damaged.

    Other commands check only the parts that they use. This one also decodes all postings and
    stored texts, and checks that no two documents have one id.

    \b
    Example:
      termspace check articles.idx && echo sound
    """
    index = sources.open_saved(path)
    doubts = index.searcher().check(path)
    output.write_line(f"{path} is sound: {output.counted(len(index), 'document')}")
    for doubt in doubts:
        output.write_line(doubt)
