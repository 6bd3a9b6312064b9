"""`termspace sync`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from termspace.cli import locations, options, output, sources
from termspace.cli.origin import Origin
from termspace.cli.recipe import Recipe, build
from termspace.cli.reports import report
from termspace.errors import ReadError
from termspace.index import Index
from termspace.readers import Batch, Documents
from termspace.readers.facts import digest, stamp_of
from termspace.readers.listing import Listing

_AGAIN = "`termspace index --overwrite` builds it afresh"
_OTHER_SOURCES = "`sync --source` names the sources anew"


@click.command()
@click.argument("path", metavar="INDEX")
@click.option(
    "--source",
    "named",
    multiple=True,
    metavar="SOURCE",
    help="The sources from now on, in place of all the old ones. Repeatable.",
)
@click.option("--list-skipped", is_flag=True, help="Name each file that is skipped.")
@options.threads
def command(path: str, named: tuple[str, ...], list_skipped: bool, threads: int | None) -> None:
    """Bring an index into step with the files that built it.

    It adds, replaces and deletes documents, all in one commit, and reads only the files that have
    changed. Files of records, such as CSV, are all read again if any has changed. A source that
    is missing or empty is an error, and nothing is deleted.

    \b
    Examples:
      termspace index notes/ papers/ -o all.idx
      termspace sync all.idx
      termspace sync all.idx --source notes/ --source library/
    """
    index = sources.open_saved(path, threads)
    recipe = Recipe.of(index)
    if recipe is None:
        raise ValueError(f"{path} does not know of files that built it; {_AGAIN}")
    origin, before = Origin.of(index, path), dict(index.notes)
    held = _held_files(index, recipe, origin) if recipe.digest is None else {}
    now = recipe.of_other(named) if named else _found(recipe, origin, held)
    paths = list(map(locations.nearby, now.sources()))
    reading = sources.ReadOptions(recipe.options)
    documents = reading.with_fields(index.fields).documents(paths, check_ids=False)
    listings = _listings(documents, paths, now, path)
    if recipe.digest is not None:
        if not named and recipe.digest == digest(listings):
            return output.say(f"no changes; {len(index):,} in all")
        reading = reading.including(list_skipped=True) if list_skipped else reading
        return _rebuild(index, path, recipe, paths, reading, threads)
    if now.root != recipe.root:  # each document names its root
        held = dict.fromkeys(held)
    if named:
        held = dict.fromkeys(_added_files(index, now)) | held
    if not named and (copy := _copy_beside(now, origin, held)):
        output.say(
            f"note: following {now.root}, not its copy {copy} beside the index; {_OTHER_SOURCES}"
        )
    elif now != recipe or origin.places_of(now.root) != [Path(now.root).resolve()] * 2:
        origin.move_root(recipe.root, Path(now.root))
        index.notes = before | origin.notes() | now.notes()
    read, gone = _update(index, documents, listings, held, now.root)
    if read or gone or index.notes != before:
        index.save()
    report(documents, list_skipped)
    added = len(read - held.keys())
    changes = f"added {added:,}, replaced {len(read) - added:,}, deleted {len(gone):,}"
    output.say(f"{changes if read or gone else 'no changes'}; {len(index):,} in all")
    return None


def _held_files(index: Index, recipe: Recipe, origin: Origin) -> dict[str, int | None]:
    """The stamp of each document that is a file of the sources. Others are not ours to touch."""
    searcher, held = index.searcher(), {}
    roots = {recipe.root, *map(str, origin.places_of(recipe.root))}
    for id in searcher:
        facts = searcher.metadata(id)
        if facts.get("root") in roots and "stamp" in facts and _is_inside(id, recipe.paths):
            held[id] = facts["stamp"]
    return held


def _is_inside(name: str, paths: list[str]) -> bool:
    return any(path in (".", name) or name.startswith(f"{path}/") for path in paths)


def _added_files(index: Index, recipe: Recipe) -> list[str]:
    """The documents whose files lie in the sources, whatever their ids are relative to."""
    searcher, inside = index.searcher(), [Path(each).as_posix() for each in recipe.sources()]
    files = ((id, locations.file_of(searcher.metadata(id), {})) for id in searcher)
    return [id for id, file in files if file and _is_inside(file.as_posix(), inside)]


def _found(recipe: Recipe, origin: Origin, held: dict[str, int | None]) -> Recipe:
    if all(map(os.path.exists, recipe.sources())):
        return recipe
    return replace(recipe, root=_copy_beside(recipe, origin, held) or recipe.root)


def _copy_beside(recipe: Recipe, origin: Origin, held: dict[str, int | None]) -> str | None:
    """The root may have come along with the index, but another folder must not pass for it."""
    own = os.path.realpath(recipe.root)
    for place in map(str, origin.places_of(recipe.root)):
        files = (os.path.join(place, name) for name in held)
        if place != own and 2 * sum(map(os.path.isfile, files)) > len(held):
            return place
    return None


def _listings(documents: Documents, paths: list[str], recipe: Recipe, path: str) -> list[Listing]:
    for source in paths:
        if not os.path.exists(source):
            raise ValueError(f"{source} is missing, so {path} is left as it was; {_OTHER_SOURCES}")
    try:
        listings = documents.listings()
    except ReadError as error:
        raise ReadError(f"{error}; {_OTHER_SOURCES}") from error
    for listing, held_pages in zip(listings, recipe.pages, strict=True):
        if listing.files and listing.holds_pages != held_pages:
            now = "pages" if listing.holds_pages else "records"
            raise ValueError(f"{listing.source} would now be read as {now}; {_AGAIN}")
    return listings


def _update(
    index: Index,
    documents: Documents,
    listings: list[Listing],
    held: dict[str, int | None],
    root: str,
) -> tuple[set[str], set[str]]:
    """Change the index in memory. Gives the ids that were read, and those that were deleted."""
    stamps = {file.name: stamp_of(file.path) for listing in listings for file in listing.files}
    same = {name for name, stamp in stamps.items() if stamp is not None and stamp == held.get(name)}
    changed = [
        each._replace(files=[f for f in each.files if f.name not in same]) for each in listings
    ]
    read: set[str] = set()

    def noted(batch: Batch) -> Batch:
        for row, id in enumerate(batch.ids):
            if id not in held and id in index:
                raise batch.table.place(row).error(
                    f"its id {id!r} is that of a document added from elsewhere; delete that first"
                )
        read.update(batch.ids)
        return batch

    batches: Iterator[Batch] = map(noted, sources.with_progress(documents.batches(changed)))
    columns = sources.side_by_side(batches, index.fields)
    if read:
        index.upsert(**columns)
    present = same | read
    for listing in listings:
        name = Path(listing.source).absolute().relative_to(root).as_posix()
        if os.path.isdir(listing.source):
            is_emptied = not any(_is_inside(id, [name]) for id in present)
        else:
            was_changed = held.get(name) is not None and name not in same
            is_emptied = was_changed and not (name in read and os.path.getsize(listing.source))
        if is_emptied:
            report(documents)
            raise ValueError(f"{listing.source} has no documents now, so nothing was changed")
    if not present:
        report(documents)
        raise ValueError("the sources have no documents now, so nothing was changed")
    if gone := held.keys() - present:
        index.delete(gone)
    return read, gone


def _rebuild(
    index: Index,
    path: str,
    recipe: Recipe,
    paths: list[str],
    reading: sources.ReadOptions,
    threads: int | None,
) -> None:
    if recipe.documents != len(index):
        raise ValueError(
            f"{path} has had documents added or deleted, which a sync would undo; {_AGAIN}"
        )
    if index.searcher().own_weighting:
        raise ValueError(f"{path} has a weighting of your own, which a sync would lose; {_AGAIN}")
    settings = {
        "analyzer": index.analyzer,
        "weighting": index.weighting,
        "store": index.store,
        "positions": index.positions,
    }
    kept = index.notes
    built = build(
        path, paths, reading, index.fields, kept, overwrite=True, threads=threads, **settings
    )
    return output.say(f"read the sources again; {len(built):,} in all, {len(index):,} before")
