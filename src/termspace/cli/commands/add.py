"""`termspace add`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

from termspace.cli import options, output, recipe, sources
from termspace.cli.arrival import Arrival
from termspace.cli.origin import Origin, flags
from termspace.errors import ReadError
from termspace.readers import Batch
from termspace.readers.facts import fitting


@click.command()
@click.argument("path", metavar="INDEX")
@click.argument("paths", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--upsert", is_flag=True, help="Replace documents that have the same ids.")
@click.option(
    "--root", metavar="FOLDER", help="That files' ids are relative to: the one that was indexed."
)
@options.reading
@options.threads
def command(
    path: str,
    paths: tuple[str, ...],
    upsert: bool,
    root: str | None,
    reading: sources.ReadOptions,
    threads: int | None,
) -> None:
    """Add documents to an index, all or none.

    The index's own analyzer, fields and metadata are used, and the --id, --text, --decimal and
    --date-format that built it. Documents without ids are numbered on from the highest number
    that the index has ever had, unless its ids are your own.

    \b
    Examples:
      termspace add articles.idx march.csv
      termspace add notes.idx notes/jobs/todo.md --upsert
    """
    index = sources.open_saved(path, threads)
    held, before = index.searcher(), len(index)
    if held.has_given_weights:
        raise ValueError(f"{path} holds given weights, so it takes no text")
    origin = Origin.of(index, path)
    own_ids = not origin.numbered
    if origin.numbered and held.next_id is None:
        origin.count(map(str, index))
    reading = reading.with_fields(index.fields)
    recalled = origin.recalled(reading)
    reading = reading.including(
        expected=held.metadata_kinds, expected_text=origin.text_columns, **recalled.given
    )
    arrival = Arrival(origin, paths, reading, index, root)

    def fitted(batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in map(arrival.named, sources.with_progress(batches)):
            if batch.numbered and upsert:
                raise batch.table.place(0).error("--upsert needs ids; name their column with --id")
            if batch.numbered and own_ids:
                raise batch.table.place(0).error(
                    "no id, but the index has ids of your own; name their column with --id"
                )
            if batch.table.facts:
                batch.metadata = fitting(batch.metadata or (), held.metadata_kinds)
            yield replace(batch, ids=sources.typed_ids(index, batch.ids))  # type: ignore[arg-type]

    with _naming(recalled), sources.reading_batches(paths, arrival.reading) as read:
        arguments = sources.side_by_side(fitted(read.batches), index.fields)
        if arrival.numbered and held.next_id is not None and held.next_id > 0:
            del arguments["ids"]
        elif held.next_id and not upsert:
            raise ValueError(
                f"{path} numbers its documents itself, and {paths[0]} has ids; "
                "use --upsert to replace those documents"
            )
        try:
            (index.upsert if upsert else index.add)(**arguments)
        except ValueError as error:
            raise ValueError(str(error).replace("; upsert ", "; --upsert ")) from error
    added = len(index) - before
    if not added:  # replacing numbered documents leaves the ids what they were
        origin.numbered = not own_ids
    if index.searcher().next_id is None:  # or else the index keeps count by itself
        index.notes |= origin.notes()
    recipe.note_addition(index)
    index.save()
    replaced = f", replaced {arrival.records - added:,}" if upsert else ""
    numbered = ", numbered on from the highest id" if arrival.numbered else ""
    output.say(
        f"added {output.counted(added, 'document')}{numbered}{replaced}; {len(index):,} in all"
    )


@contextmanager
def _naming(recalled: sources.ReadOptions) -> Iterator[None]:
    """A message may blame an option that the user did not type."""
    try:
        yield
    except ReadError as error:
        if not recalled.given:
            raise
        raise ReadError(f"{error} (the index supplied {flags(recalled)})") from error
