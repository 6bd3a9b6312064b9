"""`termspace delete`."""

import click

from termspace.cli import options, output, sources
from termspace.cli.origin import Origin


@click.command()
@click.argument("path", metavar="INDEX")
@click.argument("ids", nargs=-1, type=options.TEXT)
@click.option("--from", "file", metavar="FILE", help="Ids, one to a line; - is standard input.")
@options.threads
def command(path: str, ids: tuple[str, ...], file: str | None, threads: int | None) -> None:
    """Delete documents from an index, all or none.

    Their data stays in the folder's files until `termspace compact`.

    \b
    Examples:
      termspace delete articles.idx 17 42
      termspace delete articles.idx --from withdrawn.txt
    """
    if not ids and file is None:
        raise click.UsageError("Give the ids to delete, or --from FILE.")
    index = sources.open_saved(path, threads)
    before = len(index)
    named, origin = dict.fromkeys([*ids, *_listed(file)]), Origin.of(index, path)
    index.delete(sources.typed_ids(index, named))
    if origin.numbered and index.searcher().next_id is None:  # so that `add` gives no number again
        origin.count(named)
        index.notes |= origin.notes()
    index.save()
    output.say(f"deleted {output.counted(before - len(index), 'document')}; {len(index):,} left")


def _listed(file: str | None) -> list[str]:
    if file is None:
        return []
    from termspace.readers.source import open_text

    with open_text(file, "utf-8") as lines:
        return [line.removesuffix("\n") for line in lines if line.strip()]
