"""`termspace delete`."""

from collections.abc import Iterable

import click

from termspace.cli import options, output, sources
from termspace.cli.origin import Origin
from termspace.errors import UnknownIdError
from termspace.index import Index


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
    try:
        index.delete(sources.typed_ids(index, named))
    except UnknownIdError as error:
        raise UnknownIdError(f"{error}{_hint(index, named)}") from error
    if origin.numbered and index.searcher().next_id is None:  # so that `add` gives no number again
        origin.count(named)
        index.notes |= origin.notes()
    index.save()
    output.say(f"deleted {output.counted(before - len(index), 'document')}; {len(index):,} left")


def _hint(index: Index, named: Iterable[str]) -> str:
    """A file's id is its path from the indexed folder, which is the end of the path typed."""
    parts = next((id for id in named if id not in index), "").split("/")
    ends = ("/".join(parts[at:]) for at in range(1, len(parts)))
    return next((f"; did you mean {end!r}?" for end in ends if end in index), "")


def _listed(file: str | None) -> list[str]:
    if file is None:
        return []
    from termspace.readers.source import open_text

    with open_text(file, "utf-8") as lines:
        return [line.removesuffix("\n") for line in lines if line.strip()]
