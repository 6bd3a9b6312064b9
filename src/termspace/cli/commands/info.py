"""`termspace info`."""

from pathlib import Path

import click

from termspace.cli import options, output, sources
from termspace.cli.recipe import Recipe


@click.command()
@click.argument("path", metavar="INDEX")
@options.output_format
def command(path: str, format: str) -> None:
    """Show what an index holds, and how it was built.

    \b
    Example:
      termspace info articles.idx --format json
    """
    index = sources.open_saved(path)
    searcher = index.searcher()
    own = searcher.own_weighting  # set if another stands in for it
    recipe = Recipe.of(index)
    facts = index.statistics()._asdict() | {
        "ids": searcher.id_type and searcher.id_type.__name__,
        "analyzer": repr(index.analyzer),
        "weighting": f"your own {own}" if own else repr(index.weighting),
        "fields": index.fields,
        "metadata": searcher.metadata_kinds or None,
        "sources": recipe and recipe.sources(),
        "stored_texts": index.store,
        "positions": index.positions,
        "segments": searcher.segment_count,
        "deleted": searcher.numbering.limit - len(index),
        "bytes": sum(file.stat().st_size for file in Path(path).iterdir() if file.is_file()),
    }
    output.write_record(facts, format)
