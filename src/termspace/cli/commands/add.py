"""`termspace add`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

from termspace.cli import options, origin, output, sources
from termspace.errors import ReadError
from termspace.index import Index
from termspace.readers import Batch


@click.command()
@click.argument("path", metavar="INDEX")
@click.argument("source")
@click.option("--upsert", is_flag=True, help="Replace documents that have the same ids.")
@options.reading
@options.threads
def command(
    path: str, source: str, upsert: bool, reading: sources.Reading, threads: int | None
) -> None:
    """Add documents to an index, all or none.

    The index's own analyzer, fields and metadata are used, and the --id, --text, --decimal and
    --date-format that built it. Documents without ids are numbered on from the index's highest
    number, unless its ids are your own.

    \b
    Examples:
      termspace add articles.idx march.csv
      termspace add articles.idx corrections.jsonl --upsert
    """
    index = sources.open_saved(path, threads)
    state, before = index._state, len(index)
    if state.settings.given_weights:
        raise ValueError(f"{path} holds given weights, so it takes no text")
    reading = reading.with_fields(index.fields)
    recalled, tally = origin.recalled(index, reading), origin.Tally()
    reading = reading.including(expected=state.metadata_kinds, **recalled.given)
    with _naming(recalled), sources.reading_batches(source, reading) as batches:
        fitted = _Fitted(index, upsert)
        arguments = sources.side_by_side(
            fitted.batches(sources.with_progress(tally.watch(batches))), index.fields
        )
        if tally.numbered and state.next_id is not None and state.next_id > 0:
            del arguments["ids"]
        elif state.next_id and not upsert:
            raise ValueError(
                f"{path} numbers its documents itself, and {source} has ids; "
                "use --upsert to replace those documents"
            )
        try:
            (index.upsert if upsert else index.add)(**arguments)
        except ValueError as error:
            raise ValueError(str(error).replace("; upsert ", "; --upsert ")) from error
    added = len(index) - before
    if added:
        origin.remember(index, numbered=tally.all_numbered and not fitted.own_ids)
    index.save()
    replaced = f", replaced {tally.records - added:,}" if upsert else ""
    numbered = ", numbered on from the highest id" if tally.numbered else ""
    output.say(
        f"added {output.counted(added, 'document')}{numbered}{replaced}; {len(index):,} in all"
    )


@contextmanager
def _naming(recalled: sources.Reading) -> Iterator[None]:
    """A message may blame an option that the user did not type."""
    try:
        yield
    except ReadError as error:
        if not recalled.given:
            raise
        raise ReadError(f"{error} (the index supplied {origin.flags(recalled)})") from error


class _Fitted:
    """A source's ids, made to suit the index."""

    def __init__(self, index: Index, upsert: bool) -> None:
        self.index, self.upsert = index, upsert
        self.own_ids = origin.has_own_ids(index)
        self._highest: dict[str, int] | None = None

    def batches(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            if batch.numbered and self.upsert:
                raise batch.table.place(0).error("--upsert needs ids; name their column with --id")
            if batch.numbered and self.own_ids:
                raise batch.table.place(0).error(
                    "no id, but the index has ids of your own; name their column with --id"
                )
            ids = self._numbered_on(batch.ids) if batch.numbered else batch.ids
            yield replace(batch, ids=sources.typed_ids(self.index, ids))  # type: ignore[arg-type]

    def _numbered_on(self, ids: Iterable[str]) -> list[str]:
        if self._highest is None:
            self._highest = {}
            for prefix, number in _numbers(map(str, self.index)):
                self._highest[prefix] = max(number, self._highest.get(prefix, 0))
        return [f"{prefix}{self._highest.get(prefix, 0) + n}" for prefix, n in _numbers(ids)]


def _numbers(ids: Iterable[str]) -> Iterator[tuple[str, int]]:
    """The prefix and number of each id like those that readers make: `7` or `part.csv:7`."""
    for id in ids:
        file, colon, number = id.rpartition(":")
        if number.isdecimal() and len(number) < 100:
            yield file + colon, int(number)
